"""The fast way through JSON. Whatever it cannot take is mended and comes through it again."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from catalog.domain import limits
from catalog.domain.documents import Document, FileProblem
from catalog.formats.encoding import Repairs
from catalog.formats.guards import check_count, too_deep
from catalog.formats.json_mending import DUPLICATE_KEY, FLOAT_KEY, mend
from catalog.formats.shapes import describe, wrong_shape

D = TypeVar("D", bound=Document)
_FIRST_LINE_BYTES = 80
_NON_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


class _Key:
    """An object's key that equals no other, so that a repeated one is seen."""

    def __init__(self, _type: type, text: str) -> None:
        self.text = text


_decode_members = msgspec.json.Decoder(dict[_Key, msgspec.Raw], dec_hook=_Key).decode


def read_json(data: bytes, parse: Callable[[bytes, Repairs], D]) -> D:
    """Run a parser of strict JSON on the bytes as they are, and if that fails, on mended ones."""
    repairs: Repairs = ["CRLF line ends"] if b"\r\n" in data[:_FIRST_LINE_BYTES] else []
    try:
        try:
            document = parse(data, repairs)
        except (msgspec.DecodeError, UnicodeDecodeError):
            check_items(data)
            repairs = []
            document = parse(mend(data, repairs), repairs)
    except msgspec.DecodeError as error:
        raise FileProblem(f"not valid JSON: {error}") from None
    except RecursionError:
        raise too_deep() from None
    return replace(document, repairs=tuple(dict.fromkeys(repairs))) if repairs else document


def check_items(data: bytes) -> None:
    if len(data) > limits.JSON_ITEMS:
        check_count("JSON items", sum(map(data.count, b",[{")), limits.JSON_ITEMS)


def load(raw: bytes | msgspec.Raw, repairs: Repairs) -> Any:
    data = bytes(raw)
    check_items(data)
    value = msgspec.json.decode(data)
    # Only a repeated key makes strings vanish. Counting them is far cheaper than a hook.
    if b"{" in data and msgspec.json.encode(value).count(b'"') < data.count(b'"'):
        repairs.append(DUPLICATE_KEY)
    return value


def load_object(data: bytes, repairs: Repairs) -> dict[str, Any]:
    value = load(data, repairs)
    if not isinstance(value, dict):
        raise FileProblem(f"the file holds {describe(value)}, where a JSON object belongs")
    return value


def members(raw: bytes | msgspec.Raw, key: str | None, repairs: Repairs) -> dict[str, msgspec.Raw]:
    """The members of the object under `key` (None for the whole file), their values undecoded."""
    try:
        pairs = _decode_members(raw)
    except msgspec.ValidationError:
        if key is None:
            load_object(bytes(raw), repairs)
        raise wrong_shape(key or "the file", "an object", load(raw, repairs)) from None
    found = {name.text: value for name, value in pairs.items()}
    if len(found) < len(pairs):
        repairs.append(DUPLICATE_KEY)
    return found


def load_each(raws: dict[str, msgspec.Raw], repairs: Repairs) -> dict[str, Any]:
    return {key: load(raw, repairs) for key, raw in raws.items()}


def plain(values: dict[str, Any], repairs: Repairs) -> dict[str, Any]:
    """Check the nesting of values that will be kept, and turn `{"__float__": …}` into floats."""
    _settle(values, 1, repairs)
    return values


def _settle(container: Any, depth: int, repairs: Repairs) -> None:
    if depth > limits.JSON_DEPTH:
        raise too_deep()
    for key, item in container.items() if type(container) is dict else enumerate(container):
        if type(item) is dict and len(item) == 1 and str(item.get(FLOAT_KEY)) in _NON_FINITE:
            container[key] = _NON_FINITE[item[FLOAT_KEY]]
            repairs.append("NaN or Infinity")
        elif type(item) is dict or type(item) is list:
            _settle(item, depth + 1, repairs)
