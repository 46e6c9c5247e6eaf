"""`tokcat sql` and `tokcat schema`."""

import re
import sys
from typing import Annotated

import typer

import catalog
from catalog.ui.cli.options import Db, Format, Limit, Raw, Timeout
from catalog.ui.cli.output import Output


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="The query, or - for stdin.")],
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE", help="The value of :NAME. Digits are passed as an integer."
        ),
    ] = None,
    timeout: Timeout = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Run a SQL query that only reads. `tokcat schema` describes the views.

    \b
    Examples:
      tokcat sql 'select name, pad_id from models where pad_id = eos_id'
      tokcat sql 'select model, id from tokens where token = :t' --param 't=<pad>'
    """
    from catalog.ui.text import lists

    output = Output(format, limit, raw)
    if query == "-":
        query = sys.stdin.buffer.read().decode("utf-8-sig", errors="surrogateescape")
    with catalog.Catalog(db) as opened:
        found = opened.sql(query, dict(map(_parameter, param or ())), timeout=timeout)
        output.rows(found.columns, found, lambda: lists.sql(found, output.limit()))


def _parameter(option: str) -> tuple[str, str | int]:
    name, equals, value = option.partition("=")
    if not equals:
        raise catalog.UsageError("Write --param as NAME=VALUE.")
    # A value is a number only if it prints back the same, so that "007" stays a text.
    is_number = re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value)
    return name.lstrip(":"), int(value) if is_number else value


def schema(
    view: Annotated[str | None, typer.Argument(metavar="VIEW", help="Only this view.")] = None,
    db: Db = None,
    format: Format = "table",
    raw: Raw = False,
) -> None:
    """Describe the SQL views, and what each column means.

    \b
    Examples:
      tokcat schema
      tokcat schema roles
    """
    from catalog.records import Column
    from catalog.ui.text import lists

    found = catalog.Catalog(db).schema(view)
    Output(format, None, raw).records(Column, found, lambda: lists.schema(found))
