"""Looks up where a stored model is, or where a pruned one was.

These queries run on the driver, because a whole store of models may have moved or gone.
"""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection

from catalog.core.text import storable
from catalog.db.engine import driver_of
from catalog.db.tables import model, pruned_model
from catalog.sources.folders import separator_in
from catalog.sources.remote import bucket_of


class ModelLocation(NamedTuple):
    """The columns of `model` or `pruned_model` that say where a model is."""

    id: int
    name: str
    identity: str
    via_link: str | None
    revision: str | None
    move_key: int | None
    digest: bytes
    stale: bool
    endpoint: str | None

    @property
    def place(self) -> tuple[str, str | None]:
        """The path and the revision, as the log stores them."""
        return storable(self.identity), self.revision

    def shares_bucket_with(self, other: "ModelLocation") -> bool:
        """Whether both are in one bucket. An unrecorded endpoint counts as the other's."""
        bucket = bucket_of(self.identity)
        is_named_alike = bool(bucket) and bucket == bucket_of(other.identity)
        return is_named_alike and self.endpoint in (None, other.endpoint)

    @classmethod
    def with_id(cls, connection: Connection, model_id: int) -> "ModelLocation":
        return next(cls.having(connection, model.c.id, model_id))

    @classmethod
    def having(
        cls, connection: Connection, key: Column[Any], value: object
    ) -> Iterator["ModelLocation"]:
        """Yield the rows that have this value in a column of `model` or `pruned_model`."""
        table = key.table.name
        query = f"select {_COLUMNS[table]} from {table} where {key.name} = ? order by 1"
        for row in driver_of(connection).execute(query, (value,)).fetchall():
            yield cls(row[0], row[1], os.fsdecode(row[2]), row[3] and os.fsdecode(row[3]), *row[4:])


# `pruned_model` lacks these columns, so each maps to the SQL that takes its place.
_PRUNED_DEFAULTS = {"id": "event_id", "revision": "null", "stale": "false"}
_COLUMNS = {
    table.name: ", ".join(
        table.c[key].name if key in table.c else _PRUNED_DEFAULTS[key]
        for key in ModelLocation._fields
    )
    for table in (model, pruned_model)
}


def ids_under(connection: Connection, column: Column[Any], root: str) -> Iterator[int]:
    """Return the ids of the rows whose path in this column is the root, or lies below it."""
    slash = separator_in(root)
    stem = os.fsencode(root.removesuffix(slash))
    bounds = os.fsencode(root), stem + slash.encode(), stem + bytes([ord(slash) + 1])
    path = column.name
    query = f"select id from {column.table.name} where {path} = ? or {path} >= ? and {path} < ?"
    return (row_id for (row_id,) in driver_of(connection).execute(query, bounds))
