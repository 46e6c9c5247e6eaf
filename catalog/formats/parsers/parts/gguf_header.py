"""Walks a GGUF header: typed keys and values, then the description of each tensor."""

import math
import struct
from typing import Any, NamedTuple

from catalog.core import limits
from catalog.core.documents import FileProblem
from catalog.formats.guards import check_bytes, check_count, check_tokens, too_deep
from catalog.formats.window import Window
from catalog.formats.wrong_content import refuse_wrong_content

MAGIC = b"GGUF"
INTEGER, FLOAT, STRING, _ARRAY = 5, 6, 8, 9
# These are the `struct` codes of GGUF's types of number. Strings and arrays have none.
_NUMBER_CODES = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_TYPE_NAMES = (
    *("u8", "i8", "u16", "i16", "u32", "i32", "f32", "bool", "string", "array"),
    *("u64", "i64", "f64"),
)
_LENGTH_BYTES = 8
_MOST_DIMENSIONS = 8
_USUAL_ALIGNMENT = 32
# Each row has how many numbers a block holds, then the bytes that it takes for each ggml type.
_BLOCK_BYTES = (
    (1, {0: 4, 1: 2, 24: 1, 25: 2, 26: 4, 27: 8, 28: 8, 30: 2}),
    (32, {2: 18, 3: 20, 6: 22, 7: 24, 8: 34, 20: 18, 39: 17}),
    (64, {40: 36}),
    (128, {41: 18}),
    (256, {10: 84, 11: 110, 12: 144, 13: 176, 14: 210, 15: 292, 16: 66, 17: 74, 18: 98}),
    (256, {19: 50, 21: 110, 22: 82, 23: 136, 29: 56, 34: 54, 35: 66}),
)
_BLOCKS = {kind: (block, size) for block, sizes in _BLOCK_BYTES for kind, size in sizes.items()}


class Array(NamedTuple):
    """The position of an array of strings or numbers, which is decoded only on demand."""

    item_type: int
    length: int
    start: int
    end: int


class Header:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._at = len(MAGIC)
        self._arrays_seen = self._items_seen = 0
        self.byte_order = "<"
        self._check_version()
        tensor_count, key_count = self._number("Q"), self._number("Q")
        check_count("tensors", tensor_count, limits.GGUF_ENTRIES)
        check_count("keys", key_count, limits.GGUF_ENTRIES)
        self.values: dict[str, Any] = {}
        self.value_types: dict[str, str] = {}
        self.repeated_keys: list[str] = []
        for _ in range(key_count):
            self._pair()
        self._data_bytes = 0
        self.shapes = dict(self._tensor() for _ in range(tensor_count))
        """The shape of each tensor, rows first."""

    @property
    def end(self) -> int:
        """The offset at which the last tensor ends. A tensor of an unknown type counts as empty."""
        alignment = self.values.get("general.alignment")
        if type(alignment) is not int or alignment <= 0:
            alignment = _USUAL_ALIGNMENT
        return self._at + (self._data_bytes and -self._at % alignment + self._data_bytes)

    def raw(self, array: Array) -> memoryview:
        return memoryview(self._window.data)[array.start : array.end]

    def numbers(self, array: Array) -> tuple[Any, ...]:
        code = f"{self.byte_order}{array.length}{_NUMBER_CODES[array.item_type]}"
        return struct.unpack_from(code, self._window.data, array.start)

    def strings(self, array: Array) -> list[bytes]:
        length_at = struct.Struct(self.byte_order + "Q").unpack_from
        data, at, found = self._window.data, array.start, []
        while at < array.end:
            start = at + _LENGTH_BYTES
            at = start + length_at(data, at)[0]
            found.append(data[start:at])
        return found

    def _check_version(self) -> None:
        if not (start := self._window.head(len(MAGIC) + 2)):
            raise FileProblem("the file is empty")
        if not start.startswith(MAGIC):
            refuse_wrong_content(self._window.data)
            raise FileProblem("not a GGUF file: it does not start with GGUF")
        if start.endswith(b"\0\0"):
            self.byte_order = ">"
        if (version := self._number("I")) not in (2, 3):
            raise FileProblem(f"GGUF version {version}, and only 2 and 3 are read")

    def _reach(self, end: int) -> None:
        if end > len(self._window.data):
            if end <= self._window.size:
                check_bytes("the header", end, limits.GGUF_HEADER_BYTES)
            if not self._window.reach(end):
                raise FileProblem(
                    f"byte {self._at:,}: the header runs past the end of the file, "
                    "which is cut off or damaged"
                )

    def _skip(self, length: int) -> int:
        """Move past `length` bytes, and return the offset at which they start."""
        self._reach(self._at + length)
        self._at += length
        return self._at - length

    def _number(self, code: str) -> Any:
        start = self._skip(struct.calcsize(self.byte_order + code))
        return struct.unpack_from(self.byte_order + code, self._window.data, start)[0]

    def _string(self) -> str:
        start = self._skip(self._number("Q"))
        return self._window.data[start : self._at].decode(errors="backslashreplace")

    def _code(self, value_type: int) -> str:
        if value_type not in _NUMBER_CODES:
            raise FileProblem(f"byte {self._at:,}: unknown value type {value_type}")
        return _NUMBER_CODES[value_type]

    def _pair(self) -> None:
        key, value_type = self._string(), self._number("I")
        if key in self.values:
            self.repeated_keys.append(key)
        self.values[key] = value = self._value(value_type, depth=1)
        self.value_types[key] = _TYPE_NAMES[value_type]
        if value_type == _ARRAY:
            item_type = value.item_type if isinstance(value, Array) else _ARRAY
            self.value_types[key] += f" of {_TYPE_NAMES[item_type]}"

    def _value(self, value_type: int, depth: int) -> Any:
        if value_type == STRING:
            return self._string()
        if value_type == _ARRAY:
            return self._array(depth + 1)
        return self._number(self._code(value_type))

    def _array(self, depth: int) -> Array | list[Any]:
        item_type, length = self._number("I"), self._number("Q")
        start = self._at
        check_tokens(length, "items in an array")
        self._items_seen += length
        check_count("items in all arrays", self._items_seen, limits.JSON_ITEMS)
        if item_type == _ARRAY:
            self._arrays_seen += length
            check_count("nested arrays", self._arrays_seen, limits.GGUF_ENTRIES)
            if depth >= limits.JSON_DEPTH:
                raise too_deep()
            return [self._array(depth + 1) for _ in range(length)]
        if item_type == STRING:
            self._skip_strings(length)
        else:
            self._skip(length * struct.calcsize(self.byte_order + self._code(item_type)))
        return Array(item_type, length, start, self._at)

    def _skip_strings(self, count: int) -> None:
        # Nothing says where a list of strings ends, so even a cached vocabulary is walked.
        length_at = struct.Struct(self.byte_order + "Q").unpack_from
        data, at = self._window.data, self._at
        last = len(data) - _LENGTH_BYTES
        for _ in range(count):
            if at > last:
                self._reach(at + _LENGTH_BYTES)
                data = self._window.data
                last = len(data) - _LENGTH_BYTES
            at += _LENGTH_BYTES + length_at(data, at)[0]
        self._skip(at - self._at)

    def _tensor(self) -> tuple[str, tuple[int, ...]]:
        name, dimensions = self._string(), self._number("I")
        if dimensions > _MOST_DIMENSIONS:
            raise FileProblem(f"byte {self._at:,}: a tensor of {dimensions:,} dimensions")
        shape = [self._number("Q") for _ in range(dimensions)]
        (numbers, size), offset = _BLOCKS.get(self._number("I"), (1, 0)), self._number("Q")
        self._data_bytes = max(self._data_bytes, offset + math.prod(shape) // numbers * size)
        return name, tuple(reversed(shape))
