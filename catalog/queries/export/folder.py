"""Writes a file for each view, and gives the files their names only when all are whole."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from sqlalchemy import Connection, Select, Table, Text, cast, select

from catalog.core.choices import ExportFormat
from catalog.core.column_types import COLUMN_TYPES
from catalog.core.extras import require_extra
from catalog.core.serialize.csv_text import write_csv
from catalog.core.serialize.json_text import write_lines
from catalog.core.text import printable, storable
from catalog.db.views import VIEWS
from catalog.errors import StorageError
from catalog.records import ExportedFile
from catalog.results import Listing
from catalog.sources.credentials import refuse_address


def _rows_of(view: Table) -> Select[Any]:
    """Select a view. A column of mixed types becomes text, since readers want one type each."""
    columns = (
        cast(column, Text).label(name) if COLUMN_TYPES.get(name) is object else column
        for name, column in view.c.items()
    )
    return select(*columns)


# `tokens` is left out, because it would repeat a vocabulary for each of its models.
_QUERIES = {name: _rows_of(view) for name, view in VIEWS.items() if name != "tokens"}


def export(
    connection: Connection, folder: Path, format: ExportFormat, raw: bool
) -> Listing[ExportedFile]:
    refuse_address(str(folder), "The folder of an export")
    if format == "parquet":
        require_extra("parquet", "pyarrow.parquet", "Parquet, unlike csv and jsonl,")
    with _reporting_errors_of(folder):
        folder.mkdir(parents=True, exist_ok=True)

    exported = []
    drafts: dict[Path, Path] = {}
    try:
        for view, query in _QUERIES.items():
            path = folder / f"{view}.{format}"
            # Spark and a shell's `*` skip a name that starts with a dot.
            drafts[path] = folder / f".{path.name}.{os.urandom(4).hex()}.part"
            with _reporting_errors_of(path), drafts[path].open("xb") as out:
                rows = _write(out, connection, query, format, raw)
                out.flush()
                os.fsync(out.fileno())
            exported.append(ExportedFile(view, storable(str(path)), rows))
        for path, draft in drafts.items():
            with _reporting_errors_of(path):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
    return Listing(exported)


def _write(
    out: IO[bytes], connection: Connection, query: Select[Any], format: ExportFormat, raw: bool
) -> int:
    """Write one view, and return the number of its rows."""
    names = query.selected_columns.keys()
    count = 0

    def rows() -> Iterator[Sequence[object]]:
        nonlocal count
        for page in result.partitions(100):
            count += len(page)
            yield from page

    with connection.execute(query) as result:
        if format == "csv":
            write_csv(out, names, rows(), raw=raw)
        elif format == "jsonl":
            write_lines(out, (dict(zip(names, row, strict=True)) for row in rows()))
        else:
            from catalog.queries.export.parquet import write_parquet

            write_parquet(out, query.selected_columns, rows())
    return count


@contextmanager
def _reporting_errors_of(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names the path."""
    try:
        yield
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise StorageError(printable(f"{path}: cannot be written: {cause or error}")) from error
