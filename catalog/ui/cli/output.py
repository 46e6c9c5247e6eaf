"""Prints an answer in the format that was asked for."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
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
        """Return the most rows to print, or None for all. Only a table is cut by default."""
        if self.asked_limit is None:
            return in_a_table if self.format == "table" else None
        return min(self.asked_limit, sys.maxsize) or None

    def names_each(self, in_a_table: int) -> int | None:
        """Return how many models to name in a row that stands for many, or None for all."""
        return in_a_table if self.format == "table" and self.limit() else None

    def records(self, kind: type, found: Iterable[Any], table: Lines) -> None:
        """Print a list of records of one dataclass."""
        columns = [field.name for field in fields(kind)]
        self._list(columns, found, attrgetter(*columns), lambda record: record, table)

    def rows(self, columns: Sequence[str], found: Iterable[Sequence[Any]], table: Lines) -> None:
        """Print a list of tuples."""
        keys = _distinct(columns)
        self._list(columns, found, tuple, lambda row: dict(zip(keys, row, strict=True)), table)

    def unknown(self, causes: Mapping[str, str]) -> None:
        """Print the models for which an answer is unknown, each with its cause."""
        from catalog.ui.text.causes import unknown_table

        self.rows(("model", "cause"), causes.items(), lambda: unknown_table(causes, self.limit()))

    def one(
        self, found: object, columns: Sequence[str], flat: Iterable[Sequence[Any]], table: Lines
    ) -> None:
        """Print one object. `flat` lays it out as rows for CSV."""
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
    """Make column names distinct, since a query may repeat one and a JSON object may not."""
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
    """Print to standard error with control codes escaped. Only a terminal gets wrapped lines."""
    from catalog.ui.text.wrap import edge, fitted

    if not message.isprintable():
        message = "\n".join(map(printable, message.split("\n")))
    is_wrapped = sys.stderr.isatty() and "\n" not in message
    # A broken standard error must not stop the work or change the exit status.
    with suppress(OSError):
        print(*fitted(message, edge()) if is_wrapped else [message], sep="\n", file=sys.stderr)
