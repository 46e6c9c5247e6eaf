"""The edits that give ids, flags and lists the types which the readers made of them."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from catalog.core.documents import File
from catalog.core.edits import KeyPath, RemoveValue, SetValue
from catalog.core.tokenizer import FLAGS
from catalog.formats.json.shapes import expect_flag, whole_number

_Edits = Iterator[SetValue | RemoveValue]
_ADDED = "added_tokens"
_DECODER = "added_tokens_decoder"


def value_edits(file: File, strict_json: bytes) -> _Edits:
    written = msgspec.json.decode(strict_json)
    if not (file.document and isinstance(written, dict)):
        return
    if file.kind in ("added_tokens", "vocab_json"):
        yield from _ids(file.name, (), written)
    elif file.kind == "tokenizer_json":
        yield from _of_tokenizer_json(file.name, written)
    else:
        yield from _as_read(file.name, (), written, file.document.values)
    if file.kind in ("tokenizer_config", "special_tokens_map"):
        yield from _flags(file.name, (), written)
    if file.kind == "tokenizer_config":
        yield from _whole_entries(file.name, written.get(_DECODER, {}))


def _of_tokenizer_json(file: str, written: dict[str, Any]) -> _Edits:
    if written.get(_ADDED) is None:
        yield SetValue(file, (_ADDED,), [])
    for position, token in enumerate(written.get(_ADDED) or ()):
        yield from _ids(file, (_ADDED, position, "id"), token["id"])
        yield from _flags(file, (_ADDED, position), token)
    yield from _ids(file, ("model", "vocab"), written["model"].get("vocab"))
    if written["model"].get("merges") == {}:
        yield SetValue(file, ("model", "merges"), [])


def _ids(file: str, path: KeyPath, value: object) -> _Edits:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _ids(file, (*path, key), item)
    elif (number := whole_number(value, [])) is not value:
        yield SetValue(file, path, number)


def _as_read(file: str, path: KeyPath, written: object, read: object) -> _Edits:
    if type(read) is int and type(written) is not int:
        yield SetValue(file, path, read)
    read_parts = _parts(read)
    for key, item in _parts(written).items():
        yield from _as_read(file, (*path, key), item, read_parts.get(key))


def _flags(file: str, path: KeyPath, value: object) -> _Edits:
    parts = _parts(value)
    for key, item in parts.items():
        if key in FLAGS and "content" in parts and isinstance(item, str | int):
            yield SetValue(file, (*path, key), expect_flag(item, key, []))
        else:
            yield from _flags(file, (*path, key), item)


def _whole_entries(file: str, entries: dict[str, Any]) -> _Edits:
    for key, entry in entries.items():
        if isinstance(entry, str):
            yield SetValue(file, (_DECODER, key), {"content": entry})
        else:
            yield from (RemoveValue(file, (_DECODER, key, k)) for k in entry if entry[k] is None)


def _parts(value: object) -> Mapping[Any, Any]:
    if isinstance(value, list):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}
