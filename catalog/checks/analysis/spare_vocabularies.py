"""Compares the vocabulary files that tokenizer.json takes the place of with tokenizer.json."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from catalog.core.documents import SentencePiece, VocabJson, VocabTxt
from catalog.core.vocabulary import TOKEN_END, Vocabulary
from catalog.core.vocabulary_cache import once_per_vocabulary
from catalog.loaders.added_tokens import Claim, is_control
from catalog.loaders.facts import ModelFacts

# How far XLM-R and mBART, CamemBERT and Pegasus move the ordinary pieces.
_FAIRSEQ_OFFSETS = (1, 4, 103)
_CONTROL_PIECES = 3


class SpareVocabulary(NamedTuple):
    file: str
    tokens: Vocabulary
    may_shift: bool
    """Whether a class may give its pieces other ids on purpose."""

    def claim(self, token: str, token_id: int) -> Claim:
        return Claim(token, token_id, self.file, None, spare=True)


class Moved(NamedTuple):
    """The first token that two vocabularies number differently, and how many there are."""

    token: str
    base_id: int
    other_id: int
    total: int


def spare_vocabularies(model: ModelFacts) -> Iterator[SpareVocabulary]:
    saved, class_ = model.folder.tokenizer_json, model.choice.named
    if not saved or model.tokenizer.vocabulary_source != saved.name:
        return
    for file in model.files.files:
        match file.document:
            case VocabJson(vocabulary=Vocabulary() as tokens) | VocabTxt(lines=tokens):
                yield SpareVocabulary(file.name, tokens, may_shift=False)
            case SentencePiece(pieces=tokens) if _numbers_by_pieces(model, file.usual_name):
                may_shift = class_ is None or class_.backend == "generic" or class_.shifts_ids
                yield SpareVocabulary(file.name, tokens, may_shift)


def added_against(model: ModelFacts, spare: SpareVocabulary) -> Iterator[tuple[Claim, Claim]]:
    """Yield each added token of tokenizer.json with the file's entry for its text or its id."""
    base, saved = model.tokenizer.vocabulary, model.folder.tokenizer_json
    if not (base and saved) or (offset := _offset(base, spare.tokens, spare.may_shift)) is None:
        return
    for token in saved.document.added_tokens:
        # A class that shifts the pieces puts its own control tokens first.
        if token.id is None or (offset and token.id < offset + _CONTROL_PIECES):
            continue
        added = Claim(token.content, token.id, saved.name, "added_tokens", spare=False)
        if (own_id := spare.tokens.id_of(token.content)) is None:
            entries = spare.tokens.tokens_at(token.id - offset)
            yield from ((added, spare.claim(entry, token.id)) for entry in entries)
        elif own_id + offset != token.id and token.content not in base:
            yield added, spare.claim(token.content, own_id + offset)


@once_per_vocabulary
def _offset(base: Vocabulary, other: Vocabulary, may_shift: bool) -> int | None:
    """Return how far tokenizer.json moves the file's ids, or None if it numbers them anew."""
    if base.starts_with(other) or other.starts_with(base):
        return 0
    if may_shift and (shift := _shift_of_all_pieces(base, other)):
        return shift
    ids = base.id_by_token
    counts = Counter(ids[token] - token_id for token, token_id in other.items() if token in ids)
    offset = max((0, *_FAIRSEQ_OFFSETS) if may_shift else (0,), key=counts.__getitem__)
    return offset if 2 * counts[offset] > counts.total() else None


def _shift_of_all_pieces(base: Vocabulary, other: Vocabulary) -> int | None:
    """Return the offset if a class has just moved the pieces in a row. It unpacks no tokens."""
    if base.packed_ids or other.packed_ids or other.size <= 2 * _CONTROL_PIECES:
        return None
    *first, rest = other.text.split(TOKEN_END, _CONTROL_PIECES)
    if not all(is_control(piece.decode()) for piece in first):
        return None
    for offset in _FAIRSEQ_OFFSETS:
        if base.text.split(TOKEN_END, offset + _CONTROL_PIECES)[-1].startswith(rest):
            return offset
    return None


def _numbers_by_pieces(model: ModelFacts, name: str) -> bool:
    """Return whether the class takes its ids from SentencePiece. Marian's, for one, does not."""
    class_ = model.choice.named
    if class_ is None or class_.backend == "generic":
        return not model.custom_code and not name.endswith(".spm")
    return class_.reads == "sentencepiece"


@once_per_vocabulary
def moved_tokens(base: Vocabulary, other: Vocabulary, may_shift: bool) -> Moved | None:
    if base.starts_with(other) or other.starts_with(base):
        return None
    if may_shift and _shift_of_all_pieces(base, other):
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
    return Moved(token, base.id_by_token[token], other_id, len(moved))
