"""Mistral's tekken.json: slots for special tokens, then ranked byte strings, cut to a size."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec

from catalog.core.decoding import DecodeCache
from catalog.core.documents import FileProblem, Tekken, WrittenToken
from catalog.core.repairs import Repairs
from catalog.core.vocabulary import Vocabulary
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.guards import check_tokens
from catalog.formats.json.shapes import (
    expect_flag,
    expect_id,
    expect_list,
    expect_object,
    expect_text,
    member,
    wrong_shape,
)
from catalog.formats.json.strict import load, load_each, members, plain, read_json
from catalog.formats.parsers.tiktoken import spell_base64
from catalog.formats.registry import OpenFile, parser

# Files up to version 7 may list no special tokens, and then have these.
_BUILT_IN = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]"),
    *("[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]"),
    "[TOOL_CONTENT]",
)
_VERSIONS_WITH_BUILT_IN = (None, *(f"v{number}" for number in range(1, 8)))
_SPECIAL = "special_tokens"


def looks_like_tekken(keys: Mapping[str, Any], text: str) -> bool:
    return keys.get("vocab") == [] and '"token_bytes"' in text


@parser("tekken", fits_keys=looks_like_tekken)
def read_tekken(file: OpenFile) -> Tekken:
    return read_json(file.data, partial(_parse, file.cache))


def _parse(cache: DecodeCache, data: bytes, repairs: Repairs) -> Tekken:
    raws = members(data, None, repairs)
    raw_vocab = raws.pop("vocab", msgspec.Raw(b"null"))
    values = load_each(raws, repairs)
    config = expect_object(values.get("config"), "config")
    size, reserved = (
        expect_id(config.get(key), f"config.{key}", repairs)
        for key in ("default_vocab_size", "default_num_special_tokens")
    )
    check_tokens(max(size, reserved))
    special = _special_tokens(values.pop(_SPECIAL, None), config, reserved, repairs)
    layout = msgspec.json.encode([size, [token.content for token in special]])
    decode = partial(_decode, raw_vocab, special, size)
    found = decode_once(cache, "tekken.json", [raw_vocab, layout], decode, repairs)
    assert found.vocabulary is not None
    return Tekken(
        values=plain(values, repairs), vocabulary=found.vocabulary, special_tokens=special
    )


def _special_tokens(
    listed: object, config: dict[str, Any], reserved: int, repairs: Repairs
) -> tuple[WrittenToken, ...]:
    if listed is None and config.get("version") in _VERSIONS_WITH_BUILT_IN:
        named = [WrittenToken(text, n, special=True) for n, text in enumerate(_BUILT_IN[:reserved])]
    else:
        entries = enumerate(expect_list(listed, _SPECIAL))
        named = [_special_token(entry, member(_SPECIAL, n), repairs) for n, entry in entries]
    by_id = {token.id: token for token in named}
    slots = [by_id.pop(n, WrittenToken(f"<SPECIAL_{n}>", n, special=True)) for n in range(reserved)]
    if by_id:
        cause = f"rank {next(iter(by_id))} is past the {reserved:,} ids that config reserves"
        raise FileProblem(f"{_SPECIAL}: {cause}")
    return tuple(slots)


def _special_token(value: object, key: str, repairs: Repairs) -> WrittenToken:
    entry = expect_object(value, key)
    return WrittenToken(
        expect_text(entry.get("token_str"), f"{key}.token_str"),
        expect_id(entry.get("rank"), f"{key}.rank", repairs),
        special=expect_flag(entry.get("is_control"), f"{key}.is_control", repairs),
    )


def _decode(
    raw: msgspec.Raw, special: tuple[WrittenToken, ...], size: int, repairs: Repairs
) -> Parsed:
    ids = {token.content: token_id for token_id, token in enumerate(special)}
    for index, value in enumerate(expect_list(load(raw, repairs), "vocab")):
        key = member("vocab", index)
        entry = expect_object(value, key)
        token_id = expect_id(entry.get("rank"), f"{key}.rank", repairs) + len(special)
        if token_id < size:
            ids.setdefault(_spelt(entry.get("token_bytes"), f"{key}.token_bytes"), token_id)
    return Parsed(Vocabulary.from_mapping(ids))


def _spelt(value: object, key: str) -> str:
    try:
        return spell_base64(expect_text(value, key))
    except ValueError:
        raise wrong_shape(key, "base64", value) from None
