"""The ids of the added tokens do not start right after the vocabulary, or have a gap.

Takes the added tokens of all files together, and fires when an id between the end of the vocabulary
and the last added token has no token. It is a warning if AutoTokenizer keeps the ids in the files
anyway, as its pure-Python classes do. Added tokens with ids inside the vocabulary, entries out of
order, unused embedding rows after the last token and tokenizers with custom code are fine. A
vocabulary file that the class never reads is not counted.

Why it matters: Loading numbers the added tokens one after another, so those past the gap get the
embedding rows of other tokens. Old versions of transformers refuse the folder.

Fix: Fill the gap with placeholder tokens, or restore the vocabulary that the ids were for.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.causes import Report, Symptoms
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.text import counted
from catalog.core.wording import evidence, shown
from catalog.loaders.added_tokens import Claim
from catalog.loaders.facts import ModelFacts


@rule("error", needs=("files", "loading"), follows=("token-id-conflict",))
def check(model: ModelFacts) -> Iterator[Report]:
    base = model.written.base
    may_hide_tokens = model.tokenizer.vocab_size is None and not model.has_unfilled_gaps
    if base is None or may_hide_tokens or model.written.base_is_stray:
        return
    end = base.end
    taken = {token_id for _, token_id in model.written.pairs if token_id >= end}
    if not taken or max(taken) - end < len(taken) or model.custom_code:
        return
    taken |= _made_by_the_class(model)
    gap_start = next(id_ for id_ in range(end, end + len(taken) + 1) if id_ not in taken)
    gap_end = min((token_id for token_id in taken if token_id > gap_start), default=0) - 1
    beyond = [claim for claim in model.written.claims() if claim.id > gap_start]
    describe = partial(_finding, model, end, gap_start, gap_end)
    yield Symptoms(beyond, lambda claim: [Cause("token", claim.token)], describe)


def _finding(
    model: ModelFacts, end: int, gap_start: int, gap_end: int, beyond: list[Claim]
) -> Iterator[Diagnostic]:
    first = min(beyond, key=lambda claim: claim.id)
    gap = f"id {gap_start}" if gap_end == gap_start else f"ids {gap_start} to {gap_end}"
    moved = [claim for claim in beyond if model.id_of(claim.token) not in (claim.id, None)]
    if moved:
        first = min(moved, key=lambda claim: claim.id)
        count = counted(len({claim.token for claim in moved}), "token")
        harm = (
            f"Loading closes the gap and moves {count} to the wrong embedding row: "
            f"{shown(first.token)} goes from {first.id} to {model.id_of(first.token)}."
        )
    else:
        harm = f"Loaders that close the gap move {shown(first.token)} away from id {first.id}."
    yield Diagnostic(
        file=first.file,
        key=first.key,
        message=(
            f"Without its added tokens, the vocabulary ends at id {end - 1}, and no added token "
            f"has {gap}. {harm}"
        ),
        fix=f"add placeholder tokens for {gap} to {first.file}, or restore the right vocabulary",
        evidence=evidence(gap_start, gap_end, sorted({claim[:2] for claim in beyond})),
        severity="error" if moved else "warning",
    )


def _made_by_the_class(model: ModelFacts) -> set[int]:
    """Return the ids of tokens that no file lists, such as language codes."""
    return {
        listed.id
        for listed in model.tokenizer.listed
        if listed.token not in model.written.contents and listed.token not in model.appended
    }
