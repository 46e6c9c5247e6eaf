"""The `model` of a tokenizer.json: its vocabulary, its merges and a few settings."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, get_args

import msgspec
from xxhash import xxh3_64_hexdigest

from catalog.core.decoding import DecodeCache, RawBytes
from catalog.core.documents import Algorithm
from catalog.core.repairs import Repair, Repairs
from catalog.core.spelling import spell_bytes
from catalog.core.vocabulary import Merges, Vocabulary, are_pairs, pack_text
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.guards import check_tokens
from catalog.formats.json.shapes import expect_list, expect_vocabulary, member, wrong_shape
from catalog.formats.json.strict import load, load_as, load_each, members
from catalog.formats.parsers.parts.id_map import read_id_map
from catalog.formats.parsers.parts.pieces import scores_digest

_NULL = msgspec.Raw(b"null")
_SPELT_SPACE = spell_bytes(b" ")


class TokenizerModel(NamedTuple):
    algorithm: Algorithm
    vocabulary: Vocabulary
    merges: Merges | None
    settings: dict[str, Any]
    scores: str | None


class _ScoredPiece(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    text: str
    score: float


class _Piece(msgspec.Struct, array_like=True, gc=False):
    """Any entry of a Unigram vocabulary. A score that is no number does not hide its piece."""

    text: str
    score: msgspec.Raw = _NULL


def read_tokenizer_model(raw: RawBytes, cache: DecodeCache, repairs: Repairs) -> TokenizerModel:
    found = decode_once(cache, "tokenizer.json model", [raw], partial(_decode, raw, cache), repairs)
    assert found.vocabulary is not None
    algorithm, settings, scores = found.facts
    return TokenizerModel(algorithm, found.vocabulary, found.merges, settings, scores)


def _decode(raw: RawBytes, cache: DecodeCache, repairs: Repairs) -> Parsed:
    raws = members(raw, "model", repairs)
    raw_vocab, raw_merges = raws.pop("vocab", _NULL), raws.pop("merges", _NULL)
    settings = load_each(raws, repairs)
    pieces: Sequence[_ScoredPiece | _Piece] | None = load_as(raw_vocab, list[_ScoredPiece])
    if pieces is None and (pieces := load_as(raw_vocab, list[_Piece])) is not None:
        repairs.append(Repair.BAD_SCORES)
    if pieces is None:
        vocabulary = read_id_map(raw_vocab, cache, repairs) or _numbered_tokens(raw_vocab, repairs)
    else:
        check_tokens(len(pieces))
        vocabulary = Vocabulary.from_list([piece.text for piece in pieces])
    # The merges are cached apart, because releases of the library write other settings beside them.
    decode = partial(_decode_merges, raw_merges)
    merges = decode_once(cache, "tokenizer.json merges", [raw_merges], decode, repairs).merges
    algorithm = _algorithm(settings, has_merges=merges is not None, is_list=pieces is not None)
    return Parsed(vocabulary, merges, [algorithm, settings, _scores(pieces) if pieces else None])


def _scores(pieces: Sequence[Any]) -> str:
    """Digest every score, even a repeated piece's, since the lowest sets the unknown token's."""
    scores = [piece.score for piece in pieces]
    try:
        return scores_digest(map(float, scores))
    except ValueError:
        return xxh3_64_hexdigest(b",".join(scores))


def _algorithm(settings: dict[str, Any], has_merges: bool, is_list: bool) -> str:
    if (declared := settings.get("type")) is not None:
        if declared not in get_args(Algorithm):
            raise wrong_shape("model.type", "BPE, Unigram, WordPiece or WordLevel", declared)
        return str(declared)
    if has_merges:
        return "BPE"
    if is_list:
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in settings else "WordLevel"


def _numbered_tokens(raw: msgspec.Raw, repairs: Repairs) -> Vocabulary:
    vocab = load(raw, repairs)
    if isinstance(vocab, dict):
        return expect_vocabulary(vocab, "model.vocab", repairs)
    for index, entry in enumerate(vocab if isinstance(vocab, list) else ()):
        if not (isinstance(entry, list) and entry and isinstance(entry[0], str)):
            raise wrong_shape(member("model.vocab", index), "a piece and its score", entry)
    raise wrong_shape("model.vocab", "an object or a list", vocab)


def _decode_merges(raw: msgspec.Raw, repairs: Repairs) -> Parsed:
    return Parsed(merges=_merges(raw, repairs))


def _merges(raw: msgspec.Raw, repairs: Repairs) -> Merges | None:
    rules = load_as(raw, list[str])
    if rules is None and (pairs := load_as(raw, list[tuple[str, str]])) is not None:
        check_tokens(len(pairs), "merges")
        text = pack_text(list(map(" ".join, pairs)))
        if are_pairs(text):
            return Merges.from_text(text)
    if rules is None:
        written = load(raw, repairs)
        if written is None:
            return None
        if written == {}:
            repairs.append(Repair.MERGES_AS_OBJECT)
        entries = [] if written == {} else expect_list(written, "model.merges")
        rules = [_rule(entry, index) for index, entry in enumerate(entries)]
    check_tokens(len(rules), "merges")
    return Merges.from_rules(rules)


def _rule(entry: object, index: int) -> str:
    match entry:
        case [str(left), str(right)]:
            # A space within a half is spelt as GGUF files spell it, so that rules stay distinct.
            return f"{left.replace(' ', _SPELT_SPACE)} {right.replace(' ', _SPELT_SPACE)}"
        case str():
            return entry
        case _:
            raise wrong_shape(member("model.merges", index), "a pair of tokens", entry)
