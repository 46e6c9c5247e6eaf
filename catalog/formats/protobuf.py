"""As much of the Protocol Buffers wire format as a SentencePiece model needs."""

from collections.abc import Iterator

from catalog.domain.documents import FileProblem

_VARINT, _FIXED_64, _DELIMITED, _FIXED_32 = 0, 1, 2, 5
_FIXED_LENGTHS = {_FIXED_64: 8, _FIXED_32: 4}
_LONGEST_VARINT = 10


class Malformed(FileProblem):
    def __init__(self, offset: int, cut_off: bool = False) -> None:
        cause = "is cut off" if cut_off else "is damaged, or is no SentencePiece model"
        super().__init__(f"byte {offset:,}: the file {cause}")


def fields(data: bytes, at: int, end: int) -> Iterator[tuple[int, int | slice]]:
    """Each field of the message in `data[at:end]`: its number, and its value or where that lies."""
    while at < end:
        start = at
        tag, at = _varint(data, at)
        number, wire_type = divmod(tag, 8)
        value: int | slice
        if wire_type == _VARINT:
            value, at = _varint(data, at)
        elif wire_type == _DELIMITED:
            length, at = _varint(data, at)
            value, at = slice(at, at + length), at + length
        elif wire_type in _FIXED_LENGTHS:
            value, at = slice(at, at + _FIXED_LENGTHS[wire_type]), at + _FIXED_LENGTHS[wire_type]
        else:
            raise Malformed(start)
        if at > end or number == 0:
            raise Malformed(start, cut_off=at > end == len(data))
        yield number, value


def signed(value: int) -> int:
    """A negative number is written as its 64-bit two's complement."""
    return value - 2**64 if value >= 2**63 else value


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[at : at + _LONGEST_VARINT]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, at + index + 1
    raise Malformed(at, cut_off=at + _LONGEST_VARINT > len(data))
