"""Two files give one token different ids.

Compares the base vocabulary, the added tokens of tokenizer.json, `added_tokens_decoder` and
added_tokens.json. It is a warning if loading ignores the file that disagrees: added_tokens.json
beside an `added_tokens_decoder`, or an older vocabulary file or a SentencePiece model beside
tokenizer.json. It is a warning too if both versions of transformers end up with the ids of
tokenizer.json, unless the other file swaps special tokens such as pad and eos; and with custom
code, which may number tokens its own way. A token may be repeated with the same id, or be missing
from a file. The fixed offset between SentencePiece's numbers and the ids of classes such as XLM-R,
mBART and CamemBERT is not a conflict.

Why it matters: The same text is encoded differently by different libraries and versions.

Fix: Load the tokenizer that the model was trained with, and save all its files again. `--fix
--unsafe-fixes` edits only added_tokens.json, and only if no other file is wrong: it gets the ids of
the other files.
"""

from collections.abc import Iterator
from itertools import starmap

from catalog.checks.advice.fixes import advice, fix_by
from catalog.checks.advice.obstacles import who_reads_spare
from catalog.checks.analysis.spare_vocabularies import (
    added_against,
    moved_tokens,
    spare_vocabularies,
)
from catalog.checks.causes import token_causes
from catalog.checks.rule import rule
from catalog.core.edits import SetValue
from catalog.core.model import Diagnostic
from catalog.core.text import counted
from catalog.core.wording import evidence, joined, shown
from catalog.loaders.added_tokens import Claim
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import BOTH


@rule("error", fixable="unsafe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    by_file: dict[str, list[tuple[Claim, Claim]]] = {}
    for trusted, other in _disagreements(model):
        by_file.setdefault(other.file, []).append((trusted, other))
    for clashes in by_file.values():
        wrong = {(other.token, other.id) for _, other in clashes}
        alike = [f for f, its in by_file.items() if any(o[:2] in wrong for _, o in its)]
        yield _finding(model, clashes, len(clashes), alike)
    yield from _stale_vocabularies(model)


def _disagreements(model: ModelFacts) -> Iterator[tuple[Claim, Claim]]:
    """Yield the first claim for a token together with each later one that differs from it."""
    disputed = model.written.disputed
    if not disputed:
        return
    in_base = starmap(model.written.base_claim, model.written.base_ids_in_dispute.items())
    first: dict[str, Claim] = {}
    for claim in sorted([*in_base, *model.written.claims()], key=lambda claim: claim.spare):
        if claim.token in disputed and first.setdefault(claim.token, claim).id != claim.id:
            yield first[claim.token], claim


def _stale_vocabularies(model: ModelFacts) -> Iterator[Diagnostic]:
    base = model.tokenizer.vocabulary
    for spare in spare_vocabularies(model):
        if base and (moved := moved_tokens(base, spare.tokens, spare.may_shift)):
            loaded = model.written.base_claim(moved.token, moved.base_id)
            clashes = [(loaded, spare.claim(moved.token, moved.other_id))]
            yield _finding(model, clashes, moved.total, [spare.file])
        elif clashes := [(a, b) for a, b in added_against(model, spare) if a.token == b.token]:
            yield _finding(model, clashes, len(clashes), [spare.file])


def _is_overruled(model: ModelFacts, clashes: list[tuple[Claim, Claim]]) -> bool:
    """Return whether every loader ends up with the ids of tokenizer.json."""
    saved = model.folder.tokenizer_json
    if not saved or model.loaders.using_tokenizer_json != BOTH:
        return False
    ids = {token.content: token.id for token in saved.document.added_tokens}
    return all(
        right.file == saved.name != wrong.file
        and right.id == model.id_of(right.token) == ids.get(right.token, right.id)
        for right, wrong in clashes
    )


def _swaps_roles(model: ModelFacts, clashes: list[tuple[Claim, Claim]]) -> bool:
    """Return whether a file gives one role's token the id of another role's."""
    role_ids = {role.id for role in model.roles.values()}
    return any(right.id in role_ids and wrong.id in role_ids for right, wrong in clashes)


def _finding(
    model: ModelFacts, clashes: list[tuple[Claim, Claim]], count: int, files: list[str]
) -> Diagnostic:
    """Report one file's wrong ids. All of `files` have them, so all must be corrected together."""
    trusted, other = clashes[0]
    more = f", and ids also differ for {counted(count - 1, 'more token')}" if count > 1 else ""
    is_overruled = _is_overruled(model, clashes)
    is_harmless = is_overruled and not _swaps_roles(model, clashes)
    if other.spare:
        harm = who_reads_spare(model, other.file)
    elif is_overruled:
        harm = f"transformers and tokenizers follow {trusted.file}, but other programs may not."
    elif model.custom_code:
        harm = "The tokenizer's own code decides which id the model gets."
    else:
        harm = "Which id the model gets depends on the loader."
    if any([added.file] == files and added.key is None for added in model.written.lists):
        edits = [SetValue(claim.file, (claim.token,), right.id) for right, claim in clashes]
        before = f"if the model was trained with the ids in {trusted.file}, "
        fix = fix_by(model, edits, None if model.custom_code else "unsafe", before=before)
    elif count == 1:
        fix = advice(f"make {trusted.id} the only id of {shown(other.token)} in {joined(files)}")
    else:
        fix = advice(
            f"save {joined(files)} again from the tokenizer that the model was trained with"
        )
    ids = f"id {other.id} in {other.file} but {trusted.id}"
    if other.file == trusted.file:
        ids = f"both id {other.id} and id {trusted.id}"
    return Diagnostic(
        file=other.file,
        key=other.key,
        message=f"The token {shown(other.token)} has {ids} in {trusted.file}{more}. {harm}",
        evidence=evidence([(a.token, a.id, b.id) for a, b in clashes], count),
        causes=token_causes(a.token for a, _ in clashes if a.token in model.written.disputed),
        severity="warning" if other.spare or is_harmless or model.custom_code else "error",
        **fix,
    )
