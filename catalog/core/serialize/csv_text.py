"""Writes CSV in which no token can act as a spreadsheet's formula or a terminal's control code."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO

from catalog.core.serialize.chunks import chunks
from catalog.core.serialize.json_text import json_text
from catalog.core.text import printable

# A spreadsheet takes text that starts like this for a formula. Text that starts with an apostrophe
# is guarded too, so that the guard can be undone.
_FORMULA = re.compile(r"['\t\r]|\s*[=+\-@＝＋－＠]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def write_csv(
    out: IO[bytes], columns: Sequence[str], rows: Iterable[Sequence[object]], *, raw: bool
) -> None:
    """Write flags as 1 and 0, and NULL as an empty cell. `raw` leaves text unguarded."""
    cell = _exact if raw else _guarded
    for chunk in chunks(chain([columns], rows)):
        text = io.StringIO(newline="")
        csv.writer(text).writerows(map(cell, row) for row in chunk)
        out.write(text.getvalue().encode())


def _exact(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, bytes):
        return value.hex()
    return json_text(value) if isinstance(value, tuple | list | dict) else value


def _guarded(value: object) -> object:
    if not isinstance(value, str):
        return _exact(value)
    text = value if value.isprintable() else _CONTROL.sub(lambda m: printable(m[0]), value)
    return f"'{text}" if _FORMULA.match(text) else text
