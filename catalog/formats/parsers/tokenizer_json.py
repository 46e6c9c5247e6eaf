"""tokenizer.json, versions 1.0 and 2.0. A `model` that was seen before is not decoded again."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec

from catalog.core import limits
from catalog.core.decoding import DecodeCache
from catalog.core.documents import FileProblem, TokenizerJson, WrittenToken
from catalog.core.repairs import Repair, Repairs
from catalog.formats.guards import check_tokens
from catalog.formats.json.keys import is_most_of
from catalog.formats.json.shapes import expect_id, expect_list, expect_object, expect_token, member
from catalog.formats.json.strict import load_each, members, plain, read_json
from catalog.formats.parsers.configs import ROLE_SUFFIX
from catalog.formats.parsers.parts.tokenizer_model import TokenizerModel, read_tokenizer_model
from catalog.formats.registry import OpenFile, parser

_Parts = tuple[dict[str, msgspec.Raw], TokenizerModel]
_ADDED = "added_tokens"
_MODEL_KEY = re.compile(rb'"model": ?(?=\{)')
_CLOSING = re.compile(rb"\}([ \t\r\n]*\}[ \t\r\n]*)\Z")
_CLOSING_BYTES = 32
_PIPELINE_KEYS = frozenset(
    {
        *("version", "truncation", "padding", "added_tokens", "normalizer", "pre_tokenizer"),
        *("post_processor", "decoder", "model", "role_to_token"),
    }
)
_PIPELINE_SIGN = re.compile(
    r'"(?:pre_tokenizer"\s*:|(?:added_tokens|merges)"\s*:\s*\[|vocab"\s*:\s*[{[])'
)


def looks_like_tokenizer_json(keys: Mapping[str, Any], text: str) -> bool:
    # The first value can be so long that no other key is seen, so the text is searched too.
    return is_most_of(keys, _PIPELINE_KEYS) and bool(_PIPELINE_SIGN.search(text))


@parser("tokenizer_json", fits_keys=looks_like_tokenizer_json)
def read_tokenizer_json(file: OpenFile) -> TokenizerJson:
    return read_json(file.data, partial(_parse, file.cache))


def _parse(cache: DecodeCache, data: bytes, repairs: Repairs) -> TokenizerJson:
    raws, model = _split_at_model(cache, data, repairs) or _split_anywhere(cache, data, repairs)
    values = load_each(raws, repairs)
    if values.get(_ADDED, ()) is None:
        repairs.append(Repair.NULL_ADDED_TOKENS)
    elif _ADDED not in values:
        repairs.append(Repair.NO_ADDED_TOKENS)
    listed = values.pop(_ADDED, None)
    entries = [] if listed is None else expect_list(listed, _ADDED)
    added_tokens = _added_tokens(entries, repairs)
    return TokenizerJson(
        values=plain(values | {"model": model.settings}, repairs),
        algorithm=model.algorithm,
        vocabulary=model.vocabulary,
        merges=model.merges,
        added_tokens=added_tokens,
        has_null_flags=any(None in entry.values() for entry in entries),
        scores=model.scores,
        roles=_roles(values.get("role_to_token"), repairs),
    )


def _split_at_model(cache: DecodeCache, data: bytes, repairs: Repairs) -> _Parts | None:
    """Cut `model` off the end, where the library writes it, without scanning for where it ends.

    If both parts parse, the whole file is valid and the cut was right. Otherwise return None.
    """
    key = _MODEL_KEY.search(data)
    closing = _CLOSING.search(data, max(len(data) - _CLOSING_BYTES, 0))
    if key is None or closing is None:
        return None
    try:
        raws = members(data[: key.end()] + b"null}", None, repairs)
        if raws.popitem()[0] != "model":
            return None
        return raws, read_tokenizer_model(
            memoryview(data)[key.end() : closing.start(1)], cache, repairs
        )
    except msgspec.DecodeError:
        return None


def _split_anywhere(cache: DecodeCache, data: bytes, repairs: Repairs) -> _Parts:
    raws = members(data, None, repairs)
    if "model" not in raws:
        raise FileProblem("model: the key is missing, so the file holds no vocabulary")
    return raws, read_tokenizer_model(raws.pop("model"), cache, repairs)


def _added_tokens(entries: list[Any], repairs: Repairs) -> tuple[WrittenToken, ...]:
    check_tokens(len(entries))
    # A file can list thousands, so the usual shape is converted in one call.
    try:
        tokens = msgspec.convert(entries, tuple[WrittenToken, ...])
        if all(token.id is not None and 0 <= token.id <= limits.HIGHEST_ID for token in tokens):
            return tokens
    except msgspec.ValidationError:
        pass
    return tuple(
        _added_token(entry, member(_ADDED, index), repairs) for index, entry in enumerate(entries)
    )


def _added_token(value: object, key: str, repairs: Repairs) -> WrittenToken:
    entry = expect_object(value, key)
    return expect_token(entry, key, repairs, expect_id(entry.get("id"), f"{key}.id", repairs))


def _roles(value: object, repairs: Repairs) -> dict[str, str]:
    key = "role_to_token"
    return {
        name.removesuffix(ROLE_SUFFIX): expect_token(token, member(key, name), repairs).content
        for name, token in ({} if value is None else expect_object(value, key)).items()
        if token is not None
    }
