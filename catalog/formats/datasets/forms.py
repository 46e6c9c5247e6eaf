"""Tells a shard's form from its first bytes and its name, and starts the reader for it."""

import io
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import NamedTuple

from catalog.core.documents import FileProblem
from catalog.core.extras import require_extra
from catalog.formats.datasets.csv_rows import csv_records, header_of
from catalog.formats.datasets.json_rows import decoded, json_records
from catalog.formats.datasets.records import REST_NOT_READ, Columns, Record
from catalog.formats.encoding import peek_text
from catalog.formats.wrong_content import refuse_wrong_content
from catalog.sources.datasets import Shard
from catalog.sources.datasets.opening import BrokenOff, Opened, opened
from catalog.sources.datasets.python_rows import UNREADABLE, json_lines
from catalog.sources.datasets.shard import data_suffix

_BY_MAGIC = {b"PAR1\x15": "Parquet", b"ARROW1\0": "Arrow", b"\xff\xff\xff\xff": "Arrow stream"}
_FORMS = "A dataset is JSON Lines, a JSON list, CSV, Parquet or Arrow"


class Reader(NamedTuple):
    records: Iterator[Record]
    share_read: Callable[[int], float]
    """Takes the number of rows that have been read."""


def binary_form(head: bytes) -> str | None:
    return next((form for magic, form in _BY_MAGIC.items() if head.startswith(magic)), None)


@contextmanager
def reader_of(shard: Shard, wanted: Collection[str]) -> Iterator[Reader]:
    """Read at least the wanted columns. The others may be null, whatever they hold."""
    if shard.rows is not None:
        total = len(shard.rows) if isinstance(shard.rows, Sized) else 0
        rows = (_from_python(decoded(line, wanted)) for line in json_lines(shard.rows, wanted))
        yield Reader(rows, lambda done: done / total if total else 0)
        return
    with opened(shard) as file:
        records: Iterable[Record]
        row_count = None
        if form := binary_form(file.head):
            require_extra("parquet", "pyarrow", f"{shard.name}: reading {form.split()[0]}")
            from catalog.formats.datasets.arrow_rows import ArrowRecords

            if file.is_compressed:
                raise FileProblem(f"it is {form.split()[0]} inside gzip: unpack it first")
            file.stored.seek(0)
            records = ArrowRecords(file.stored, form, wanted)
            row_count = records.row_count
        else:
            records = _text_records(file, shard, wanted)

        def share_read(done: int) -> float:
            if row_count:
                return done / row_count
            return file.stored.tell() / shard.size if shard.size else 0

        yield Reader(_until_broken_off(records), share_read)


def _from_python(row: Columns | str) -> Record:
    """A row from Python has no line, and may be a value that JSON cannot hold."""
    if isinstance(row, str) or UNREADABLE not in row:
        return None, row
    return None, "it is not a dict"


def is_copy_of_rows(shard: Shard) -> bool:
    return shard.is_temporary and data_suffix(shard.location) is not None


def _text_records(file: Opened, shard: Shard, wanted: Collection[str]) -> Iterator[Record]:
    refuse_wrong_content(file.head)
    suffix, head = data_suffix(shard.name), peek_text(file.head)
    if suffix in ("parquet", "arrow") and head.lstrip()[:1] not in ("{", "[", ""):
        kind = suffix.capitalize()
        raise FileProblem(f"it does not start as {kind} files do: copy or download it again")
    if "\0" in head.partition("\n")[0]:
        raise FileProblem(f"it is a binary file of an unknown kind. {_FORMS}")
    encoding = json.detect_encoding(file.head)
    # Bad bytes become surrogates, so that they break one row and not the file.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    header = header_of(head, wanted)
    is_table = suffix in ("csv", "tsv") or any(name in wanted for name in header.names)
    if head.lstrip()[:1] in ("{", "[", "") or is_copy_of_rows(shard):
        is_table = False
    elif not is_table and suffix not in ("jsonl", "ndjson", "json"):
        raise FileProblem(f"it is plain text, which has no rows. {_FORMS}")
    # Where every line ends in CRLF, those inside cells were converted with the rest. Elsewhere a
    # carriage return in a cell belongs to its text.
    keeps_returns = is_table and head.count("\n") > head.count("\r\n")
    text = io.TextIOWrapper(file.content, encoding, errors, "" if keeps_returns else None)
    if is_table:
        return csv_records(text, header, wanted)
    records = json_records(text, head, wanted)
    return (_from_python(row) for _, row in records) if is_copy_of_rows(shard) else records


def _until_broken_off(records: Iterable[Record]) -> Iterator[Record]:
    try:
        yield from records
    except BrokenOff as problem:
        yield None, f"{problem}{REST_NOT_READ}"
    except UnicodeDecodeError as error:
        yield None, f"it is not valid {error.encoding.upper()}{REST_NOT_READ}"
