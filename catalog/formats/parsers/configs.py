"""The small JSON files: the tokenizer's own three, and the model's configs."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_128_digest

from catalog.core import limits
from catalog.core.documents import (
    AdapterConfig,
    AddedTokens,
    Document,
    GenerationConfig,
    ModelConfig,
    ProcessorConfig,
    SpecialTokensMap,
    TokenizerConfig,
    WrittenToken,
)
from catalog.core.recent import Recent
from catalog.core.repairs import Repair, Repairs
from catalog.core.tokenizer import STANDARD_ROLES
from catalog.formats.guards import check_tokens
from catalog.formats.json.shapes import (
    expect_id,
    expect_ids,
    expect_list,
    expect_object,
    expect_token,
    member,
    whole_number,
)
from catalog.formats.json.strict import load, load_each, load_object, members, plain, read_json
from catalog.formats.parsers.templates import templates_in
from catalog.formats.registry import OpenFile, parser

D = TypeVar("D", bound=Document)
ROLE_SUFFIX = "_token"
_DECODER = "added_tokens_decoder"
_ADDITIONAL = "additional_special_tokens"
_EXTRA = "extra_special_tokens"
_WHOLE_NUMBER_ENDINGS = (
    *("_token_id", "vocab_size", "max_length", "max_len", "extra_ids"),
    *("max_position_embeddings", "n_positions"),
)


@parser("tokenizer_config")
def read_tokenizer_config(file: OpenFile) -> TokenizerConfig:
    return _read_once(file, TokenizerConfig, partial(_tokenizer_config, file.cache.recent))


@parser("special_tokens_map")
def read_special_tokens_map(file: OpenFile) -> SpecialTokensMap:
    return _read_once(file, SpecialTokensMap, _special_tokens_map)


@parser("added_tokens")
def read_added_tokens(file: OpenFile) -> AddedTokens:
    return read_json(file.data, _added_tokens)


@parser("processor_config")
def read_processor_config(file: OpenFile) -> ProcessorConfig:
    return read_json(file.data, _processor_config)


@parser("model_config")
def read_model_config(file: OpenFile) -> Document:
    return read_json(file.data, partial(_plain_config, ModelConfig))


@parser("generation_config")
def read_generation_config(file: OpenFile) -> Document:
    return read_json(file.data, partial(_plain_config, GenerationConfig))


@parser("adapter_config")
def read_adapter_config(file: OpenFile) -> Document:
    return read_json(file.data, partial(_plain_config, AdapterConfig))


def _read_once(file: OpenFile, kind: type[D], parse: Callable[[bytes, Repairs], D]) -> D:
    """Many fine-tunes have the very file of their base, and so share its document."""
    key = kind, xxh3_128_digest(file.data)
    return file.cache.recent.once(key, len(file.data), partial(read_json, file.data, parse))


def _plain_config(kind: type[Document], data: bytes, repairs: Repairs) -> Document:
    return kind(values=_settings(load_object(data, repairs), repairs))


def _tokenizer_config(recent: Recent, data: bytes, repairs: Repairs) -> TokenizerConfig:
    raws = members(data, None, repairs)
    raw = raws.pop(_DECODER, None)
    values, added = load_each(raws, repairs), None
    if raw is not None:
        # This key is most of the file, and configs that differ in a setting still share it.
        key = _DECODER, xxh3_128_digest(memoryview(raw))
        added, made = recent.once(key, len(raw), partial(_read_decoder, raw))
        repairs += made
    return TokenizerConfig(
        values=_settings(values, repairs),
        added_tokens=added,
        templates=templates_in(values.get("chat_template")),
        **_role_fields(values, repairs),
    )


def _special_tokens_map(data: bytes, repairs: Repairs) -> SpecialTokensMap:
    values = plain(load_object(data, repairs), repairs)
    return SpecialTokensMap(values=values, **_role_fields(values, repairs))


def _processor_config(data: bytes, repairs: Repairs) -> ProcessorConfig:
    written = load_object(data, repairs).items()
    kept = {key: value for key, value in written if "token" in key or not isinstance(value, list)}
    return ProcessorConfig(values=_settings(kept, repairs))


def _added_tokens(data: bytes, repairs: Repairs) -> AddedTokens:
    ids = expect_ids(load_object(data, repairs), "", repairs)
    return AddedTokens(tokens=tuple(map(WrittenToken, ids, ids.values())))


def _settings(values: dict[str, Any], repairs: Repairs) -> dict[str, Any]:
    _repair_numbers(plain(values, repairs), repairs)
    return values


def _repair_numbers(values: dict[str, Any], repairs: Repairs) -> None:
    """Make integers of the ids and sizes that were typed as `"0"` or `0.0`, at any depth."""
    for key, value in values.items():
        if isinstance(value, dict):
            _repair_numbers(value, repairs)
        elif key.endswith(_WHOLE_NUMBER_ENDINGS) and isinstance(value, list):
            values[key] = [whole_number(item, repairs) for item in value]
        elif key.endswith(_WHOLE_NUMBER_ENDINGS):
            values[key] = whole_number(value, repairs)


def _read_decoder(raw: msgspec.Raw) -> tuple[tuple[WrittenToken, ...], Repairs]:
    repairs: Repairs = []
    return _decoder_tokens(load(raw, repairs), repairs), repairs


def _decoder_tokens(value: object, repairs: Repairs) -> tuple[WrittenToken, ...]:
    entries = expect_object(value, _DECODER)
    check_tokens(len(entries))
    if any(type(entry) is not dict or None in entry.values() for entry in entries.values()):
        repairs.append(Repair.INCOMPLETE_FLAGS)
    # A config can list thousands, so the usual shape is converted in one call.
    try:
        tokens = msgspec.convert(entries, dict[int, WrittenToken], str_keys=True)
        if len(tokens) == len(entries) and all(0 <= n <= limits.HIGHEST_ID for n in tokens):
            return tuple(replace(token, id=token_id) for token_id, token in tokens.items())
    except msgspec.ValidationError:
        pass
    return tuple(_decoder_token(name, entry, repairs) for name, entry in entries.items())


def _decoder_token(name: str, entry: object, repairs: Repairs) -> WrittenToken:
    key = member(_DECODER, name)
    # JSON keys are always strings, so reading this one as a number does not count as a repair.
    return expect_token(entry, key, repairs, expect_id(name, key, []))


def _role_fields(values: dict[str, Any], repairs: Repairs) -> dict[str, Any]:
    extra = values.get(_EXTRA)
    named: dict[str, WrittenToken] = {}
    for key in (_EXTRA, "model_specific_special_tokens"):
        if isinstance(values.get(key), dict):
            named |= _named_tokens(values[key], key, repairs)
    return {
        "roles": _roles(values, repairs),
        "named_extras": named,
        "additional": _token_list(values.get(_ADDITIONAL), _ADDITIONAL, repairs),
        "extra_list": None if isinstance(extra, dict) else _token_list(extra, _EXTRA, repairs),
    }


def _roles(values: dict[str, Any], repairs: Repairs) -> dict[str, WrittenToken | None]:
    return {
        key.removesuffix(ROLE_SUFFIX): None if value is None else expect_token(value, key, repairs)
        for key, value in values.items()
        if names_role(key, value)
    }


def names_role(key: str, value: object) -> bool:
    """Return whether a key names a role. Settings such as `add_bos_token` have the same ending."""
    role = key.removesuffix(ROLE_SUFFIX)
    if role in ("", key) or role.startswith(("add_", "use_")) or not role.isprintable():
        return False
    if role in STANDARD_ROLES or value is None or isinstance(value, str):
        return True
    return isinstance(value, dict) and "content" in value


def _named_tokens(written: dict[str, Any], key: str, repairs: Repairs) -> dict[str, WrittenToken]:
    return {
        name.removesuffix(ROLE_SUFFIX): expect_token(value, member(key, name), repairs)
        for name, value in written.items()
        if value is not None
    }


def _token_list(value: object, key: str, repairs: Repairs) -> tuple[WrittenToken, ...] | None:
    if value is None:
        return None
    entries = expect_list(value, key)
    check_tokens(len(entries))
    return tuple(
        WrittenToken(entry)
        if type(entry) is str
        else expect_token(entry, member(key, index), repairs)
        for index, entry in enumerate(entries)
    )
