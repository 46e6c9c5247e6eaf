"""Finds what the catalog has already decoded. Workers use this, so it imports no SQLAlchemy."""

import os
import sqlite3
import threading
from pathlib import Path
from typing import Any

import msgspec

from catalog.core.decoding import Decoded
from catalog.core.vocabulary import Merges, Vocabulary
from catalog.db.location import sqlite_uri

_LOCK_WAIT_SECONDS = 0.25
_FIND = """
    select notes, spare, v.fingerprint, v.text, v.packed_ids, m.fingerprint, m.size, m.compressed
    from decoded
    left join vocabulary v on v.fingerprint = decoded.vocabulary
    left join merge_list m on m.fingerprint = decoded.merges
    where key = ?
"""


def inline_parts(decoded: Decoded) -> bytes:
    """Encode a vocabulary and merges that no model stores, as the columns that `_FIND` joins."""
    v, m = decoded.vocabulary, decoded.merges
    vocabulary = (v.fingerprint, v.text, v.packed_ids) if v else (None,) * 3
    merges = (m.fingerprint, m.count, m.compressed) if m else (None,) * 3
    return msgspec.msgpack.encode(vocabulary + merges)


class StoredDecodes:
    """Finds decodes within a `with` block, on one connection, which costs more than a lookup.

    After Ctrl-C, threads that fetch remote models outlive the block. They must find nothing then,
    because a connection that stayed open would keep the log from being checkpointed.
    """

    def __init__(self, catalog: Path) -> None:
        self._catalog = catalog
        self._connection: sqlite3.Connection | None = None
        self._may_connect = False
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        self._may_connect = True

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._may_connect = False
            if self._connection:
                self._connection.close()
            self._connection = None

    def find(self, key: bytes) -> Decoded | None:
        """Return a stored decode, or None if there is none or the catalog cannot be read."""
        with self._lock:
            # Beside a read-only catalog, SQLite would leave log files that it cannot clean up.
            if not (self._may_connect and os.access(self._catalog, os.W_OK)):
                return None
            try:
                self._connection = self._connection or self._connect()
                rows = self._connection.execute(_FIND, [key]).fetchall()
            except sqlite3.Error:
                return None
        return _decoded(*rows[0]) if rows else None

    def _connect(self) -> sqlite3.Connection:
        # Open it for writing, so that the last connection to close checkpoints the log.
        address = f"{sqlite_uri(self._catalog)}?mode=rw"
        return sqlite3.connect(address, _LOCK_WAIT_SECONDS, uri=True, check_same_thread=False)


def _decoded(notes: bytes, inline: bytes | None, *joined: Any) -> Decoded:
    parts = msgspec.msgpack.decode(inline) if inline else joined
    vocabulary, merges = parts[:3], parts[3:]
    shared = vocabulary[0] and Vocabulary(*vocabulary).shared()
    return Decoded(shared, merges[0] and Merges(*merges), notes)
