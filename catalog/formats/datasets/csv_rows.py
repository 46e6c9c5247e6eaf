"""Reads a table of text whose first line names the columns."""

import csv
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple, TextIO

from catalog.core.limits import ROW_BYTES
from catalog.core.text import counted
from catalog.formats.datasets import records
from catalog.formats.datasets.csv_cells import cell_value
from catalog.formats.datasets.records import REST_NOT_READ, Columns, Record

_SEPARATORS = ",\t;|"
_EXCEL_HINT = re.compile(r"sep=.?")


class Header(NamedTuple):
    separator: str
    names: list[str]
    has_spaces: bool
    """Whether a space follows each separator, and so is no part of the next cell."""


def header_of(head: str, known: Collection[str]) -> Header:
    """Choose the separator that gives the most known columns, or else the most columns."""
    lines = (line for line in re.split(r"[\r\n]", head) if line.strip())
    line = next((line for line in lines if not _EXCEL_HINT.fullmatch(line)), "")
    headers = [_split(line, separator) for separator in _SEPARATORS]
    return max(headers, key=lambda one: (len(set(one.names) & set(known)), len(one.names)))


def _split(line: str, separator: str) -> Header:
    names = _names(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    return Header(separator, names, line.count(f"{separator} ") == line.count(separator) > 0)


def _names(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def csv_records(text: TextIO, header: Header, wanted: Collection[str]) -> Iterator[Record]:
    # The module has only this one limit for the whole process, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), ROW_BYTES))
    lines = _Lines(text)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=header.has_spaces)
    names: list[str] = []
    while True:
        line = lines.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except _TooLarge:
            yield line, records.TOO_LARGE + ("" if lines.skip_row() else REST_NOT_READ)
            continue
        if lines.has_ended:
            yield line, "it has a quotation mark that is never closed" + REST_NOT_READ
        elif lines.is_blank or (len(cells) > 1 and not any(cells)):
            continue
        elif not names:
            names = [] if _EXCEL_HINT.fullmatch(cells[0]) else _names(cells)
        else:
            yield line, _row(names, cells, wanted)


def _row(names: list[str], cells: list[str], wanted: Collection[str]) -> Columns | str:
    if len(cells) != len(names):
        return f"it has {counted(len(cells), 'cell')}, and the header has {len(names):,}"
    if records.has_surrogate(cells):
        return records.BAD_ENCODING
    row: Columns = {}
    for name, cell in zip(names, cells, strict=True):
        # Of two columns with one name, pandas gives that name to the first.
        row.setdefault(name, cell_value(name, cell) if name in wanted else None)
    return row


class _TooLarge(Exception):
    pass


class _Lines:
    """Gives the csv module its lines, and stops it before one row takes too much memory."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._last = ""
        self._ended_lines = self._size = self._quotes = 0
        self.has_ended = False
        self.is_blank = True

    def start_row(self) -> int:
        self._size = self._quotes = 0
        self.is_blank = True
        return self._ended_lines + 1

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if not (line := self._read()):
            raise StopIteration
        self._size += len(line.encode(errors="replace"))
        if self._size > ROW_BYTES:
            raise _TooLarge
        self.is_blank = self.is_blank and line.isspace()
        return line

    def skip_row(self) -> bool:
        """Pass on to a line end that is outside quotation marks. Return whether there is one."""
        while not self.has_ended and (self._quotes % 2 or not self._last.endswith("\n")):
            self._read()
        return not self._quotes % 2

    def _read(self) -> str:
        self._last = line = self._text.readline(ROW_BYTES + 1)
        self._ended_lines += line.endswith("\n")
        self._quotes += line.count('"')
        self.has_ended = not line
        return line
