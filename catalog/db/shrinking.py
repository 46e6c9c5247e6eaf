"""Gives the space of what was removed back to the file system.

A new catalog has no `auto_vacuum`, with which SQLite takes a fifth longer to store a token. The
first large removal switches it on, so that the file is rewritten only once.
"""

import logging
import sqlite3

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from catalog.db.engine import error_code, run_when_unlocked

_log = logging.getLogger(__name__)

# Less than this is not worth rewriting the file for. Later ingests reuse the free pages.
_LEAST_FREE_SHARE = 0.01
_FREE_SHARE = (
    "select 1.0 * freelist_count / page_count from pragma_freelist_count, pragma_page_count"
)
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


def shrink(connection: Connection) -> None:
    """Call this after the removal's transaction, which stands even if the file cannot shrink."""
    if connection.exec_driver_sql(_FREE_SHARE).scalar_one() < _LEAST_FREE_SHARE:
        return
    try:
        run_when_unlocked(connection, "pragma auto_vacuum = full", "vacuum")
    except DBAPIError as error:
        if error_code(error) not in _NO_ROOM:
            raise
        _log.warning(
            f"The catalog's file has not shrunk: {error.orig}. That needs room for a copy of it,"
            " both in its folder and in the temporary folder. Later ingests reuse the freed space,"
            " and the next `remove` or `trim` tries again."
        )
