"""`tokcat export`."""

from pathlib import Path
from typing import Annotated

import typer

import catalog
from catalog.core.choices import ExportFormat
from catalog.ui.cli.options import Db, Raw
from catalog.ui.cli.output import print_lines


def export(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder, which is created if need be.")
    ],
    format: Annotated[
        ExportFormat,
        typer.Option("--format", "-f", help="The format of the files."),
    ] = "parquet",
    db: Db = None,
    raw: Raw = False,
) -> None:
    """Write the SQL views to a folder, a file each, for pandas, DuckDB or Spark.

    The `tokens` view would repeat a vocabulary for each of its models, so `added_tokens` and
    `vocabularies` are written in its place. Parquet needs the `parquet` extra.

    \b
    Examples:
      tokcat export out/
      tokcat export out/ --format csv
    """
    from catalog.ui.text.table import name_cell, table

    files = catalog.Catalog(db).export(folder, format=format, raw=raw)
    print_lines(table(("file", "rows"), ((name_cell(file.path), file.rows) for file in files)))
