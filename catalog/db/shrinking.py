"""Gives the space of what was removed back to the file system.

A new catalog has no `auto_vacuum`, since that slows the storing of tokens. The first large removal
rewrites the file to switch it on, and later ones then need no rewrite.
"""

import logging
import sqlite3

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from catalog.core.text import printable
from catalog.db.engine import error_code, run_when_unlocked

_log = logging.getLogger(__name__)

# Less than this is not worth rewriting the file for. Later ingests reuse the free pages.
_LEAST_FREE_SHARE = 0.01
_FREE_SHARE = (
    "select 1.0 * freelist_count / page_count from pragma_freelist_count, pragma_page_count"
)
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_ROOM_NEEDED = "it needs room for a copy, both in its folder and in the temporary folder (TMPDIR)"


def shrink(connection: Connection) -> None:
    """Call this after the removal's transaction, which stands even if the file cannot shrink."""
    if not _has_much_free(connection):
        return
    try:
        run_when_unlocked(connection, "pragma auto_vacuum = full", "vacuum")
    except (KeyboardInterrupt, DBAPIError) as error:
        if isinstance(error, KeyboardInterrupt) or error_code(error) == sqlite3.SQLITE_INTERRUPT:
            _warn("that was interrupted")
            raise
        # SQLite may fail on its temporary copy only after the catalog has been rewritten.
        if _has_much_free(connection):
            _warn(_ROOM_NEEDED if error_code(error) in _NO_ROOM else str(error.orig))
    # The log now holds a copy of the file, which would stay until the last connection closes.
    run_when_unlocked(connection, "pragma wal_checkpoint(truncate)")


def _has_much_free(connection: Connection) -> bool:
    return bool(connection.exec_driver_sql(_FREE_SHARE).scalar_one() >= _LEAST_FREE_SHARE)


def _warn(cause: str) -> None:
    _log.warning(
        printable(
            f"The removal is done, but the catalog's file has not shrunk: {cause}. Later ingests"
            " reuse the freed space, and the next `remove` or `trim` tries again."
        )
    )
