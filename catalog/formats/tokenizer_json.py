"""tokenizer.json, versions 1.0 and 2.0. A `model` that was seen before is only skipped over."""

from functools import partial
from typing import Any, get_args

import msgspec

from catalog.domain.decoding import DecodeCache
from catalog.domain.documents import Algorithm, FileProblem, TokenizerJson, WrittenToken
from catalog.domain.spelling import spell_bytes
from catalog.domain.vocabulary import Merges, Vocabulary
from catalog.formats.configs import ROLE_SUFFIX
from catalog.formats.encoding import Repairs
from catalog.formats.guards import check_tokens
from catalog.formats.json_strict import load_each, members, plain, read_json
from catalog.formats.notes import Found, decode_once
from catalog.formats.shapes import (
    as_id,
    as_list,
    as_object,
    as_token,
    as_vocabulary,
    member,
    wrong_shape,
)

_ADDED = "added_tokens"
_SPELT_SPACE = spell_bytes(b" ")


def read_tokenizer_json(data: bytes, cache: DecodeCache) -> TokenizerJson:
    return read_json(data, partial(_parse, cache))


def _parse(cache: DecodeCache, data: bytes, repairs: Repairs) -> TokenizerJson:
    raws = members(data, None, repairs)
    if "model" not in raws:
        raise FileProblem("model: the key is missing, so the file holds no vocabulary")
    raw_model = raws.pop("model")
    decode = partial(_decode_model, raw_model)
    model = decode_once(cache, "tokenizer.json model", [raw_model], decode, repairs)
    assert model.vocabulary is not None
    values = load_each(raws, repairs)
    added_tokens = _added_tokens(values.pop(_ADDED, None), repairs)
    return TokenizerJson(
        values=plain(values | {"model": model.facts["settings"]}, repairs),
        algorithm=model.facts["algorithm"],
        vocabulary=model.vocabulary,
        merges=model.merges,
        added_tokens=added_tokens,
        roles=_roles(values.get("role_to_token"), repairs),
    )


def _decode_model(raw: msgspec.Raw, repairs: Repairs) -> Found:
    settings = load_each(members(raw, "model", repairs), repairs)
    vocab, merges = settings.pop("vocab", None), settings.pop("merges", None)
    return Found(
        _vocabulary(vocab, repairs),
        None if merges is None else _merges(as_list(merges, "model.merges")),
        {"settings": settings, "algorithm": _algorithm(settings, vocab, merges)},
    )


def _algorithm(settings: dict[str, Any], vocab: object, merges: object) -> str:
    if (declared := settings.get("type")) is not None:
        if declared not in get_args(Algorithm):
            raise wrong_shape("model.type", "BPE, Unigram, WordPiece or WordLevel", declared)
        return str(declared)
    if merges is not None:
        return "BPE"
    if isinstance(vocab, list):
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in settings else "WordLevel"


def _vocabulary(vocab: object, repairs: Repairs) -> Vocabulary:
    if isinstance(vocab, dict):
        return as_vocabulary(vocab, "model.vocab", repairs)
    if not isinstance(vocab, list):
        raise wrong_shape("model.vocab", "an object or a list", vocab)
    check_tokens(len(vocab))
    for index, entry in enumerate(vocab):
        if type(entry) is not list or not entry or type(entry[0]) is not str:
            raise wrong_shape(member("model.vocab", index), "a piece and its score", entry)
    return Vocabulary.from_list([entry[0] for entry in vocab])


def _merges(written: list[Any]) -> Merges:
    check_tokens(len(written), "merges")
    if set(map(type, written)) == {str}:
        return Merges.from_rules(written)
    return Merges.from_rules(map(_rule, written, range(len(written))))


def _rule(entry: object, index: int) -> str:
    match entry:
        case [str(left), str(right)]:
            # A space within a half is spelt as GGUF files spell it, so that rules stay distinct.
            return f"{left.replace(' ', _SPELT_SPACE)} {right.replace(' ', _SPELT_SPACE)}"
        case str():
            return entry
        case _:
            raise wrong_shape(member("model.merges", index), "a pair of tokens", entry)


def _added_tokens(value: object, repairs: Repairs) -> tuple[WrittenToken, ...]:
    entries = [] if value is None else as_list(value, _ADDED)
    check_tokens(len(entries))
    return tuple(
        _added_token(entry, member(_ADDED, index), repairs) for index, entry in enumerate(entries)
    )


def _added_token(value: object, key: str, repairs: Repairs) -> WrittenToken:
    entry = as_object(value, key)
    return as_token(entry, key, repairs, as_id(entry.get("id"), f"{key}.id", repairs))


def _roles(value: object, repairs: Repairs) -> dict[str, str]:
    key = "role_to_token"
    return {
        name.removesuffix(ROLE_SUFFIX): as_token(token, member(key, name), repairs).content
        for name, token in ({} if value is None else as_object(value, key)).items()
        if token is not None
    }
