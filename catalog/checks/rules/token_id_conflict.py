"""Two files give one token different ids.

Compares the base vocabulary, the added tokens of tokenizer.json, `added_tokens_decoder` and
added_tokens.json. It is a warning if loading ignores the file that disagrees: added_tokens.json
beside an `added_tokens_decoder`, or an older vocabulary file or a SentencePiece model beside
tokenizer.json. It is also a warning with custom code, which may number tokens its own way. A token
may be repeated with the same id, or be missing from a file. The fixed offset between
SentencePiece's numbers and the ids of classes such as XLM-R, mBART and CamemBERT is no conflict.

Why it matters: The same text is encoded differently by different libraries and versions.

Fix: Load the tokenizer that the model was trained with, and save all its files again. Only
added_tokens.json is edited, if it alone is wrong: it gets the ids of the other files.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import starmap

from catalog.checks.advice.fixes import advice, fix_by
from catalog.checks.causes import token_causes
from catalog.checks.rule import rule
from catalog.core.documents import SentencePiece, VocabJson, VocabTxt
from catalog.core.edits import SetValue
from catalog.core.model import Diagnostic
from catalog.core.text import counted
from catalog.core.vocabulary import Vocabulary
from catalog.core.vocabulary_cache import once_per_vocabulary
from catalog.core.wording import evidence, joined, shown
from catalog.loaders.added_tokens import Claim, is_control
from catalog.loaders.facts import ModelFacts

_Moved = tuple[str, int, int, int]
"""The first token that two vocabularies number differently, its ids, and how many there are."""
# How far XLM-R and mBART, CamemBERT and Pegasus move the ordinary pieces.
_FAIRSEQ_OFFSETS = (1, 4, 103)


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
    """Each claim that differs from the first made for its token, with that first one."""
    disputed = model.written.disputed
    if not disputed:
        return
    in_base = starmap(model.written.base_claim, model.written.base_ids_in_dispute.items())
    first: dict[str, Claim] = {}
    for claim in sorted([*in_base, *model.written.claims()], key=lambda claim: claim.spare):
        if claim.token in disputed and first.setdefault(claim.token, claim).id != claim.id:
            yield first[claim.token], claim


def _stale_vocabularies(model: ModelFacts) -> Iterator[Diagnostic]:
    """Vocabulary files that tokenizer.json has taken the place of, and no longer agrees with."""
    base = model.tokenizer.vocabulary
    if not base or not model.folder.tokenizer_json:
        return
    if model.tokenizer.vocabulary_source != model.folder.tokenizer_json.name:
        return
    for file in model.files.files:
        match file.document:
            case VocabJson(vocabulary=Vocabulary() as other) | VocabTxt(lines=other):
                may_shift = False
            case SentencePiece(pieces=other) if _numbers_by_pieces(model, file.usual_name):
                class_ = model.choice.named
                may_shift = class_ is None or class_.backend == "generic" or class_.shifts_ids
            case _:
                continue
        if other != base and (moved := _moved_tokens(base, other, may_shift)):
            token, base_id, other_id, count = moved
            stale = Claim(token, other_id, file.name, None, spare=True)
            yield _finding(
                model, [(model.written.base_claim(token, base_id), stale)], count, [file.name]
            )


def _numbers_by_pieces(model: ModelFacts, name: str) -> bool:
    """Marian and M2M100, for two, only cut text with SentencePiece, and number it themselves."""
    class_ = model.choice.named
    if class_ is None or class_.backend == "generic":
        return not model.custom_code and not name.endswith(".spm")
    return class_.reads == "sentencepiece"


@once_per_vocabulary
def _moved_tokens(base: Vocabulary, other: Vocabulary, may_shift: bool) -> _Moved | None:
    if base.starts_with(other) or other.starts_with(base):
        return None
    base_id = base.id_by_token.get
    moved = [(token, id_) for token, id_ in other.items() if base_id(token, id_) != id_]
    if may_shift and moved:
        offsets = Counter(base.id_by_token[token] - id_ for token, id_ in moved)
        offset = max(_FAIRSEQ_OFFSETS, key=offsets.__getitem__)
        pieces = [(t, id_) for t, id_ in other.items() if not is_control(t)]
        if 2 * offsets[offset] > len(pieces):
            moved = [(t, id_) for t, id_ in pieces if base_id(t, id_ + offset) != id_ + offset]
    if not moved:
        return None
    token, other_id = moved[0]
    return token, base.id_by_token[token], other_id, len(moved)


def _finding(
    model: ModelFacts, clashes: list[tuple[Claim, Claim]], count: int, files: list[str]
) -> Diagnostic:
    """`files` have the same wrong ids. Correcting only one would make them disagree too."""
    trusted, other = clashes[0]
    more = f", and the ids of {counted(count - 1, 'more token')} differ" if count > 1 else ""
    if other.spare:
        harm = f"AutoTokenizer ignores {other.file}, but other loaders read it."
    elif model.custom_code:
        harm = "The tokenizer's own code decides which id the model gets."
    else:
        harm = "Which id the model gets depends on the loader."
    if any([added.file] == files and added.key is None for added in model.written.lists):
        edits = [SetValue(claim.file, (claim.token,), right.id) for right, claim in clashes]
        before = f"if the model was trained as {trusted.file} has it, "
        fix = fix_by(model, edits, None if model.custom_code else "unsafe", before=before)
    elif count == 1:
        fix = advice(f"give {shown(other.token)} only the id {trusted.id} in {joined(files)}")
    else:
        fix = advice(
            f"save {joined(files)} again from the tokenizer that the model was trained with"
        )
    return Diagnostic(
        file=other.file,
        key=other.key,
        message=(
            f"{shown(other.token)} has id {other.id} in {other.file} but {trusted.id} in "
            f"{trusted.file}{more}. {harm}"
        ),
        evidence=evidence([(a.token, a.id, b.id) for a, b in clashes], count),
        causes=token_causes(a.token for a, _ in clashes if a.token in model.written.disputed),
        severity="warning" if other.spare or model.custom_code else "error",
        **fix,
    )
