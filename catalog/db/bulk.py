"""Runs the writer's frequent statements on the driver, in a tenth of SQLAlchemy's time."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import Column, Connection, Table, bindparam, select
from sqlalchemy.dialects import sqlite

from catalog.core.vocabulary import TOKEN_END, Vocabulary
from catalog.db.engine import driver_of
from catalog.db.tables import setting_entry, token_entry

_POSITIONAL = sqlite.dialect()
# The JSON is given as UTF-8, which saves decoding it only for the driver to encode it again.
_EACH = "from json_each(cast(? as text))"
_INSERT_NUMBERED = f"insert or fail into token_entry select ?, key, value, null, 0 {_EACH}"
_INSERT_SETTINGS = f"insert or fail into setting_entry select ?, key, value, null {_EACH}"
_INSERT_MAPPED = f"insert or fail into token_entry select ?, value, key, null, 0 {_EACH}"


@cache
def _insert(table: Table) -> str:
    return str(table.insert().compile(dialect=_POSITIONAL))


@cache
def _column_names(table: Table) -> list[str]:
    return table.c.keys()


@cache
def _find(key: Column[Any]) -> str:
    query = select(*key.table.primary_key).where(key == bindparam("key"))
    return str(query.compile(dialect=_POSITIONAL))


class Bulk:
    def __init__(self, connection: Connection) -> None:
        self._cursor = driver_of(connection).cursor()

    def find(self, key: Column[Any], value: object) -> Any:
        """Return the primary key of the row that has this value, or None."""
        found = self._cursor.execute(_find(key), (value,)).fetchall()
        return found[0][0] if found else None

    def add(self, table: Table, *values: object) -> int:
        """Insert a row, given in the order of the table's columns, and return its id."""
        return self._cursor.execute(_insert(table), values).lastrowid or 0

    def add_named(self, table: Table, values: Mapping[str, object]) -> int:
        return self.add(table, *map(values.__getitem__, _column_names(table)))

    def add_many(self, table: Table, rows: Iterable[Sequence[object]]) -> None:
        self._cursor.executemany(_insert(table), rows)

    def add_settings(self, set_id: int, values: Mapping[str, str]) -> None:
        """Insert short settings as one JSON value, unless SQLite would cut a key at a NUL."""
        if "\0" in "".join(values):
            self.add_many(setting_entry, ((set_id, *item, None) for item in values.items()))
        else:
            self._cursor.execute(_INSERT_SETTINGS, (set_id, msgspec.json.encode(values)))

    def add_vocabulary_entries(self, list_id: int, vocabulary: Vocabulary) -> None:
        """Insert the tokens as one JSON value, which is quickest.

        SQLite cuts JSON strings at NUL, so tokens that hold one are inserted apart.
        """
        # Work on a copy, so that the unpacked tokens do not outlive this call.
        entries = Vocabulary(vocabulary.fingerprint, vocabulary.text, vocabulary.packed_ids)
        if entries.packed_ids is None and b"\0" not in entries.text:
            self._cursor.execute(_INSERT_NUMBERED, (list_id, _json_array(entries.text)))
            return
        ids = dict(entries.items())
        with_nul = [(list_id, ids.pop(t), t, None, 0) for t in entries.tokens if "\0" in t]
        self._cursor.execute(_INSERT_MAPPED, (list_id, msgspec.json.encode(ids)))
        self.add_many(token_entry, with_nul)


def _json_array(text: bytes) -> bytes:
    """Convert a vocabulary's packed tokens to JSON, without making a string of each."""
    escaped = text.replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    for control in (code for code in range(0x20) if code in text):
        escaped = escaped.replace(bytes([control]), b"\\u%04x" % control)
    return b'["%b"]' % escaped[:-1].replace(TOKEN_END, b'","') if text else b"[]"
