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
    """Connects at the first lookup after `close`, since connecting costs more than a lookup."""

    def __init__(self, catalog: Path) -> None:
        self._catalog = catalog
        self._connection: sqlite3.Connection | None = None
        # After Ctrl-C, threads that fetch remote models may be in a lookup when it is closed.
        self._lock = threading.Lock()

    def find(self, key: bytes) -> Decoded | None:
        """Return a stored decode, or None if there is none or the catalog cannot be read."""
        # Beside a read-only catalog, SQLite would leave log files that it cannot clean up.
        if not os.access(self._catalog, os.W_OK):
            return None
        try:
            with self._lock:
                self._connection = self._connection or self._connect()
                rows = self._connection.execute(_FIND, [key]).fetchall()
        except sqlite3.Error:
            self.close()
            return None
        return _decoded(*rows[0]) if rows else None

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _connect(self) -> sqlite3.Connection:
        # Open it for writing, so that the last connection to close checkpoints the log.
        address = f"{sqlite_uri(self._catalog)}?mode=rw"
        return sqlite3.connect(address, _LOCK_WAIT_SECONDS, uri=True, check_same_thread=False)


def _decoded(notes: bytes, inline: bytes | None, *joined: Any) -> Decoded:
    parts = msgspec.msgpack.decode(inline) if inline else joined
    vocabulary, merges = parts[:3], parts[3:]
    shared = vocabulary[0] and Vocabulary(*vocabulary).shared()
    return Decoded(shared, merges[0] and Merges(*merges), notes)
