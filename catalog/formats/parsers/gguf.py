"""The tokenizer and the embedding's shape, from the header of a GGUF file."""

import hashlib
import struct
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from catalog.core import limits
from catalog.core.chat import DEFAULT_TEMPLATE
from catalog.core.documents import FileProblem
from catalog.core.gguf import CHARSMAP, MERGES, SCORES, TOKEN_TYPES, TOKENS, Gguf
from catalog.core.repairs import Repairs
from catalog.core.tensors import may_be_token_table
from catalog.core.text import counted
from catalog.core.vocabulary import Merges
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.json.shapes import excerpt
from catalog.formats.parsers.parts import pieces
from catalog.formats.parsers.parts.gguf_header import FLOAT, INTEGER, MAGIC, STRING, Array, Header
from catalog.formats.parsers.templates import expect_template
from catalog.formats.registry import OpenFile, parser

_TEMPLATE = "tokenizer.chat_template"
_MOST_ITEMS_KEPT = 4096
_UNDEFINED, _UNKNOWN, _BYTE = 0, 2, 6
_TYPES_KEPT = (pieces.CONTROL, pieces.USER_DEFINED, pieces.UNUSED, _UNKNOWN, _BYTE, _UNDEFINED)


def looks_like_gguf(head: bytes) -> bool:
    return head.startswith(MAGIC) and b"\0" in head[:8]


@parser("gguf", fits_head=looks_like_gguf)
def read_gguf(file: OpenFile) -> Gguf:
    header = Header(file.window)
    arrays = {
        key: _array(header, key) for key in (TOKENS, TOKEN_TYPES, MERGES) if key in header.values
    }
    kinds = [(key, array.item_type) for key, array in arrays.items()]
    raw = [header.raw(array) for array in arrays.values()]
    repairs: Repairs = []
    decode = partial(_decode, header, arrays)
    found = decode_once(file.cache, f"gguf {header.byte_order} {kinds}", raw, decode, repairs)
    control, user_defined, unused, unknown, byte, undefined = map(tuple, found.facts["types"])
    values = {
        key: _plain(header, value)
        for key, value in header.values.items()
        if key not in (TOKENS, TOKEN_TYPES, MERGES, SCORES)
    }
    every_array = {key: value for key, value in header.values.items() if isinstance(value, Array)}
    return Gguf(
        values=values,
        byte_order="little" if header.byte_order == "<" else "big",
        value_types=header.value_types,
        array_lengths={key: array.length for key, array in every_array.items()},
        array_digests={
            key: hashlib.sha256(header.raw(array)).hexdigest()[:16]
            for key, array in every_array.items()
            if key in values and array.length > _MOST_ITEMS_KEPT
        },
        repeated_keys=tuple(header.repeated_keys),
        repairs=tuple(repairs),
        shapes=_token_tables(header.shapes),
        end=header.end,
        vocabulary=found.vocabulary,
        repeated_tokens=tuple(map(tuple, found.facts["repeated"])),
        merges=found.merges,
        scores=_scores(header, every_array.get(SCORES)),
        charsmap=bytes(header.raw(every_array[CHARSMAP])) if CHARSMAP in every_array else None,
        control_ids=control,
        user_defined_ids=user_defined,
        unused_ids=unused,
        unknown_ids=unknown,
        byte_ids=byte,
        undefined_ids=undefined,
        templates=_templates(values),
    )


def _array(header: Header, key: str) -> Array:
    array = header.values[key]
    wants_strings = key != TOKEN_TYPES
    if not isinstance(array, Array) or (array.item_type == STRING) != wants_strings:
        raise FileProblem(f"{key}: expected an array of {'text' if wants_strings else 'numbers'}")
    return array


def _decode(header: Header, arrays: Mapping[str, Array], repairs: Repairs) -> Parsed:
    vocabulary = merges = None
    types: tuple[Any, ...] = ()
    repeated = []
    if tokens := arrays.get(TOKENS):
        strings = header.strings(tokens)
        vocabulary = pieces.vocabulary_of(strings, repairs)
        if vocabulary.size < tokens.length or b"\0" in vocabulary.text:
            repeated = list(_repeated(strings))
        if TOKEN_TYPES in arrays:
            types = header.numbers(arrays[TOKEN_TYPES])[: tokens.length]
    if rules := arrays.get(MERGES):
        merges = Merges.from_rules(pieces.decode_pieces(header.strings(rules), repairs))
    return Parsed(vocabulary, merges, {"types": _ids_by_type(types), "repeated": repeated})


def _ids_by_type(types: Sequence[Any]) -> list[list[int]]:
    ids: dict[int, list[int]] = {kept: [] for kept in _TYPES_KEPT}
    for token_id, found in enumerate(types):
        if found != pieces.NORMAL:
            ids.get(found, ids[_UNDEFINED]).append(token_id)
    return list(ids.values())


def _repeated(tokens: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    first_ids: dict[bytes, int] = {}
    for token_id, token in enumerate(tokens):
        text = token.partition(b"\0")[0]
        if text and (first := first_ids.setdefault(text, token_id)) != token_id:
            yield first, token_id


def _scores(header: Header, scores: Array | None) -> bytes:
    """Return the scores as little-endian floats, or nothing if llama.cpp cannot read their type."""
    if scores is None or scores.item_type not in (FLOAT, INTEGER):
        return b""
    if (scores.item_type, header.byte_order) == (FLOAT, "<"):
        return bytes(header.raw(scores))
    return struct.pack(f"<{scores.length}f", *header.numbers(scores))


def _plain(header: Header, value: object) -> object:
    if isinstance(value, list):
        return [_plain(header, item) for item in value]
    if not isinstance(value, Array):
        return value
    if value.length > _MOST_ITEMS_KEPT:
        return f"an array of {counted(value.length, 'item')}"
    if value.item_type == STRING:
        return pieces.decode_pieces(header.strings(value), [])
    return list(header.numbers(value))


def _token_tables(shapes: Mapping[str, tuple[int, ...]]) -> dict[str, tuple[int, ...]]:
    tables: dict[str, tuple[int, ...]] = {
        n: shape for n, shape in shapes.items() if len(shape) == 2 and may_be_token_table(n)
    }
    for name, shape in tables.items():
        if max(shape) > limits.HIGHEST_ID:
            raise FileProblem(f"{excerpt(name)}: a dimension of {max(shape):,} cannot be true")
    return tables


def _templates(values: Mapping[str, object]) -> dict[str, str]:
    return {
        key[len(_TEMPLATE) + 1 :] or DEFAULT_TEMPLATE: expect_template(value, excerpt(key))
        for key, value in values.items()
        if key == _TEMPLATE or key.startswith(f"{_TEMPLATE}.")
    }
