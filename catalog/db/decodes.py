"""Finds what the catalog has already decoded. Workers use this, so it imports no SQLAlchemy."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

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


def find_decoded(catalog: Path, key: bytes) -> Decoded | None:
    """Return a stored decode, or None if there is none or the catalog cannot be read."""
    # Beside a read-only catalog, SQLite would leave log files that it cannot clean up.
    if not os.access(catalog, os.W_OK):
        return None
    try:
        # Open it for writing, so that the last connection to close checkpoints the log.
        address = f"{sqlite_uri(catalog)}?mode=rw"
        with closing(sqlite3.connect(address, _LOCK_WAIT_SECONDS, uri=True)) as connection:
            row = connection.execute(_FIND, [key]).fetchone()
    except sqlite3.Error:
        return None
    if row is None:
        return None
    parts = msgspec.msgpack.decode(row[1]) if row[1] else row[2:]
    vocabulary, merges = parts[:3], parts[3:]
    return Decoded(vocabulary[0] and Vocabulary(*vocabulary), merges[0] and Merges(*merges), row[0])
