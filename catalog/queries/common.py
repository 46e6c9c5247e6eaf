"""Small pieces that several questions share."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    GenerativeSelect,
    exists,
    func,
    literal_column,
    select,
)
from sqlalchemy.dialects import sqlite

from catalog.db.counts import count_rows
from catalog.db.engine import driver_of
from catalog.db.tables import model, token_entry, vocabulary
from catalog.records import Token

TOKEN_COLUMNS = tuple(field.name for field in fields(Token))
# A vocabulary that no model uses belongs to an earlier version.
VOCABULARY_IS_USED = exists().where(model.c.vocabulary == vocabulary.c.fingerprint)
# This is written as in the partial indexes, which SQLite would not use for a bound value.
IS_ADDED = token_entry.c.added == literal_column("1")


def among(column: ColumnElement[Any], values: Iterable[int | str]) -> ColumnElement[bool]:
    """Return a condition like `in_` that takes more values than a statement has parameters."""
    each = func.json_each(msgspec.json.encode(list(values)).decode()).table_valued("value")
    return column.in_(select(each.c.value))


def plain_rows(connection: Connection, query: GenerativeSelect) -> Iterable[Any]:
    """Run a query and return bare tuples, which is twice as fast. Flags stay 1 and 0."""
    compiled = query.compile(dialect=sqlite.dialect(), compile_kwargs={"render_postcompile": True})
    values = [compiled.params[name] for name in compiled.positiontup or ()]
    return driver_of(connection).execute(str(compiled), values)


def grouped(connection: Connection, pairs: GenerativeSelect) -> defaultdict[Any, list[Any]]:
    """Run a query of two columns, and group the values of the second by the first."""
    groups = defaultdict(list)
    for key, value in plain_rows(connection, pairs):
        groups[key].append(value)
    return groups


def count_incomplete(connection: Connection, *where: ColumnElement[bool]) -> int:
    """Count the models that have tokens which the catalog does not know."""
    return count_rows(connection, model, model.c.vocab_size.is_(None), *where)
