"""Parses strict JSON quickly. A file that is not strict is repaired and then parsed again."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from catalog.core import limits
from catalog.core.decoding import RawBytes
from catalog.core.documents import Document, FileProblem
from catalog.core.repairs import Repair, Repairs
from catalog.formats.encoding import decode_text, unify_line_ends
from catalog.formats.guards import check_count, too_deep
from catalog.formats.json.repair import repair_json
from catalog.formats.json.shapes import describe, non_finite, wrong_shape

D = TypeVar("D", bound=Document)
T = TypeVar("T")
_FIRST_LINES_BYTES = 80


class _Key:
    """An object's key that equals no other, so that duplicate keys survive decoding."""

    def __init__(self, _type: type, text: str) -> None:
        self.text = text


_decode_members = msgspec.json.Decoder(dict[_Key, msgspec.Raw], dec_hook=_Key).decode


def read_json(data: bytes, parse: Callable[[bytes, Repairs], D]) -> D:
    """Run a parser of strict JSON on the bytes, and repair them only as far as it needs."""
    cause: Exception | None = None
    try:
        for strict, repairs in _attempts(data):
            try:
                document = parse(strict, repairs)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                cause = error
            else:
                return replace(document, repairs=tuple(dict.fromkeys(repairs)))
    except RecursionError:
        raise too_deep() from None
    raise FileProblem(f"not valid JSON: {cause}")


def _attempts(data: bytes) -> Iterator[tuple[bytes, Repairs]]:
    """Yield the bytes as they are, then as plain UTF-8, then fully repaired, which is slow."""
    yield data, _line_end_repairs(data)
    _check_items(data)
    repairs: Repairs = []
    text = decode_text(data, repairs)
    if repairs:
        data = text.encode()
        yield data, repairs + _line_end_repairs(data)
    yield repair_json(text, repairs), repairs


def _line_end_repairs(data: bytes) -> Repairs:
    """Report the line ends of the first lines only, since JSON takes any as white space."""
    repairs: Repairs = []
    unify_line_ends(data[:_FIRST_LINES_BYTES].rstrip(b"\r").decode("latin-1"), repairs)
    return repairs


def _check_items(raw: RawBytes) -> None:
    if len(raw) > limits.JSON_ITEMS:
        check_count("JSON items", sum(map(bytes(raw).count, b",[{")), limits.JSON_ITEMS)


def load(raw: RawBytes, repairs: Repairs) -> Any:
    data = bytes(raw)
    _check_items(data)
    value = msgspec.json.decode(data)
    # Only a repeated key makes strings vanish. Counting them is far cheaper than a hook.
    if b"{" in data and msgspec.json.encode(value).count(b'"') < data.count(b'"'):
        repairs.append(Repair.DUPLICATE_KEY)
    return value


def load_as(raw: RawBytes, shape: type[T]) -> T | None:
    """Decode a long list or map and check its shape in one pass. Return None for another shape."""
    _check_items(raw)
    try:
        return msgspec.json.decode(raw, type=shape)
    except msgspec.ValidationError:
        return None


def load_object(data: bytes, repairs: Repairs) -> dict[str, Any]:
    value = load(data, repairs)
    if not isinstance(value, dict):
        raise FileProblem(f"the file holds {describe(value)}, where a JSON object belongs")
    return value


def members(raw: RawBytes, key: str | None, repairs: Repairs) -> dict[str, msgspec.Raw]:
    """Return an object's members with their values undecoded.

    `key` names the object in messages, and is None for the whole file.
    """
    _check_items(raw)
    try:
        pairs = _decode_members(raw)
    except msgspec.ValidationError:
        if key is None:
            load_object(bytes(raw), repairs)
        raise wrong_shape(key or "the file", "an object", load(raw, repairs)) from None
    found = {name.text: value for name, value in pairs.items()}
    if len(found) < len(pairs):
        repairs.append(Repair.DUPLICATE_KEY)
    return found


def load_each(raws: dict[str, msgspec.Raw], repairs: Repairs) -> dict[str, Any]:
    return {key: load(raw, repairs) for key, raw in raws.items()}


def plain(values: dict[str, Any], repairs: Repairs) -> dict[str, Any]:
    """Check the nesting of values that will be kept, and turn `{"__float__": …}` into floats."""
    _restore_floats(values, 1, repairs)
    return values


def _restore_floats(container: Any, depth: int, repairs: Repairs) -> None:
    if depth > limits.JSON_DEPTH:
        raise too_deep()
    for key, item in container.items() if type(container) is dict else enumerate(container):
        if type(item) is dict and (number := non_finite(item)) is not None:
            container[key] = number
            repairs.append(Repair.NON_FINITE_NUMBERS)
        elif type(item) is dict or type(item) is list:
            _restore_floats(item, depth + 1, repairs)
