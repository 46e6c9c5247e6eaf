"""Looks up what the catalog recorded of the candidates when it last read them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Table, func, select

from catalog.db.engine import Database, driver_of
from catalog.db.tables import model, non_model

Rows = dict[bytes, tuple[Any, ...]]


class StoredKeys:
    def __init__(self, database: Database, endpoint_of: Callable[[str], str]) -> None:
        self._database = database
        self._endpoint_of = endpoint_of

    def last_ids(self) -> list[int]:
        """Return the highest id of a model, and that of files which are not a model."""
        with self._database.read() as connection:
            return [connection.scalar(select(func.max(t.c.id))) or 0 for t in (model, non_model)]

    def find(self, identities: Mapping[bytes, str]) -> tuple[Rows, Rows]:
        """Return, by identity, the rows of the models and those of the files that are not models.

        Each row starts with its id and change key. A model's goes on with its name and link.
        """
        # A read that lasted for the whole search would block checkpoints of the write-ahead log.
        with self._database.read() as connection:
            columns = "endpoint", "id", "change_key", "name", "via_link"
            rows = _look_up(connection, model, columns, list(identities))
            models = {
                # A model without a recorded endpoint is read again, so that it gets one.
                identity: (model_id, None if endpoint is None else change_key, name, via_link)
                for identity, endpoint, model_id, change_key, name, via_link in rows
                if endpoint is None or endpoint == self._endpoint_of(identities[identity])
            }
            rest = [identity for identity in identities if identity not in models]
            others = _look_up(connection, non_model, ("id", "change_key"), rest)
            return models, {row[0]: row[1:] for row in others}


def _look_up(
    connection: Connection, table: Table, keys: Sequence[str], identities: Sequence[bytes]
) -> list[tuple[Any, ...]]:
    columns = ", ".join(table.c[key].name for key in keys)
    marks = ",".join("?" * len(identities))
    query = f"select identity, {columns} from {table.name} where identity in ({marks})"
    return driver_of(connection).execute(query, identities).fetchall()
