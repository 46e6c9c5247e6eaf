"""Small pieces that several questions share."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    GenerativeSelect,
    Select,
    exists,
    func,
    literal_column,
    select,
)
from sqlalchemy.dialects import sqlite

from catalog.db.engine import driver_of
from catalog.db.tables import model, role_entry, token_entry, vocabulary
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


def incomplete_models(connection: Connection, *where: ColumnElement[bool]) -> dict[str, str]:
    """Return why each model has tokens which the catalog does not know, by its name."""
    query = select(model.c.name, model.c.why_incomplete).where(model.c.vocab_size.is_(None), *where)
    return causes_by_model(connection, query)


def with_unknown_role(*roles: str) -> Select[Any]:
    """Return a query for the models in which the id of one of these roles is unknown, and why."""
    entry = role_entry.c
    unsure = select(entry.set_id, func.min(entry.id_source).label("cause")).group_by(entry.set_id)
    sets = unsure.where(entry.role.in_(roles), entry.status == "unknown").subquery()
    return select(model.c.name, sets.c.cause).join(sets, sets.c.set_id == model.c.role_set_id)


def causes_by_model(connection: Connection, pairs: GenerativeSelect) -> dict[str, str]:
    """Run a query of names and causes. Sorting here spares SQLite a walk along its index."""
    return dict(sorted(plain_rows(connection, pairs), key=itemgetter(0)))
