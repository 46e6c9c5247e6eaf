"""Writes records, dicts and tuples as JSON and JSON Lines."""

import re
from collections.abc import Iterable
from typing import IO

import msgspec

from catalog.core.serialize.chunks import chunks

_ENCODER = msgspec.json.Encoder()
# JSON allows these unescaped, but terminals obey them or line readers split at them: DEL, the C1
# controls, the line separators and the marks that change the direction of text.
_UNSAFE = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")


def _escaped(data: bytes) -> bytes:
    if data.isascii() and b"\x7f" not in data:
        return data
    return _UNSAFE.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), data)


def json_text(value: object) -> str:
    return _escaped(_ENCODER.encode(value)).decode()


def write_object(out: IO[bytes], value: object) -> None:
    out.write(_escaped(msgspec.json.format(_ENCODER.encode(value), indent=2)) + b"\n")


def write_lines(out: IO[bytes], items: Iterable[object]) -> None:
    for chunk in chunks(items):
        out.write(_escaped(_ENCODER.encode_lines(chunk)))


def write_list(out: IO[bytes], items: Iterable[object]) -> None:
    """Write one array, with an item on each line."""
    lead = b"[\n"
    for chunk in chunks(items):
        out.write(lead + _escaped(_ENCODER.encode_lines(chunk))[:-1].replace(b"\n", b",\n"))
        lead = b",\n"
    out.write(b"\n]\n" if lead == b",\n" else b"[]\n")
