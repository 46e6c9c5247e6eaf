"""Prints an answer in the format that was asked for."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from itertools import islice
from operator import attrgetter
from typing import Any

import typer

from catalog.core.text import printable
from catalog.ui.cli.options import FormatName

Lines = Callable[[], Iterable[str]]

_TABLE_ROWS = 100


@dataclass(frozen=True)
class Output:
    format: FormatName
    asked_limit: int | None = None
    raw: bool = False

    def limit(self, in_a_table: int = _TABLE_ROWS) -> int | None:
        if self.asked_limit is None:
            return in_a_table if self.format == "table" else None
        return min(self.asked_limit, sys.maxsize) or None

    def names_each(self, in_a_table: int) -> int | None:
        """How many models to name where a row stands for many."""
        return in_a_table if self.format == "table" and self.limit() else None

    def records(self, kind: type, found: Iterable[Any], table: Lines) -> None:
        """A list of records of one dataclass."""
        columns = [field.name for field in fields(kind)]
        self._list(columns, found, attrgetter(*columns), lambda record: record, table)

    def rows(self, columns: Sequence[str], found: Iterable[Sequence[Any]], table: Lines) -> None:
        """A list of tuples."""
        keys = _distinct(columns)
        self._list(columns, found, tuple, lambda row: dict(zip(keys, row, strict=True)), table)

    def one(
        self, found: object, columns: Sequence[str], flat: Iterable[Sequence[Any]], table: Lines
    ) -> None:
        """One object, which `flat` lays out as rows for CSV."""
        from catalog.core.serialize.json_text import write_lines, write_object

        if self.format == "json":
            write_object(sys.stdout.buffer, found)
        elif self.format == "jsonl":
            write_lines(sys.stdout.buffer, [found])
        else:
            self.rows(columns, flat, table)

    def _list(
        self,
        columns: Sequence[str],
        found: Iterable[Any],
        as_row: Callable[[Any], Sequence[Any]],
        as_object: Callable[[Any], object],
        table: Lines,
    ) -> None:
        if self.format == "table":
            print_lines(table())
            return
        from catalog.core.serialize.csv_text import write_csv
        from catalog.core.serialize.json_text import write_lines, write_list

        found = islice(found, self.limit())
        if self.format == "csv":
            write_csv(sys.stdout.buffer, columns, map(as_row, found), raw=self.raw)
        else:
            write = write_list if self.format == "json" else write_lines
            write(sys.stdout.buffer, map(as_object, found))


def _distinct(columns: Sequence[str]) -> list[str]:
    """A query may give two columns one name, but an object cannot hold a key twice."""
    keys: list[str] = []
    for column in columns:
        while column in keys:
            column += "_"
        keys.append(column)
    return keys


def print_lines(lines: Iterable[str]) -> None:
    from catalog.ui.text.wrap import Heading, edge, fitted

    styled, room = sys.stdout.isatty(), edge()
    for line in (part for whole in lines for part in fitted(whole, room)):
        if styled and isinstance(line, Heading):
            typer.secho(line, bold=True)  # Unlike `print`, this suits the old console of Windows.
        else:
            print(line)


def warn(message: str) -> None:
    """A log gets the message on one line. It may quote a path or an argument as it was given."""
    from catalog.ui.text.wrap import edge, fitted

    if not message.isprintable():
        message = "\n".join(map(printable, message.split("\n")))
    is_wrapped = sys.stderr.isatty() and "\n" not in message
    # With nowhere to complain to, the work and the exit status still count.
    with suppress(OSError):
        print(*fitted(message, edge()) if is_wrapped else [message], sep="\n", file=sys.stderr)
