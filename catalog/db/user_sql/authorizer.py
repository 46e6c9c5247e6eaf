"""Lets a user's own SQL read the catalog, and do nothing else."""

import sqlite3

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
# Pragmas whose argument names what to describe, and never sets anything.
_DESCRIBING = {
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "index_xinfo",
    "foreign_key_list",
    "foreign_key_check",
    "integrity_check",
    "quick_check",
}


def only_reads(action: int, subject: str | None) -> bool:
    """Whether an action is harmless. The arguments are the first two of SQLite's authorizer."""
    subject = (subject or "").lower()
    return (
        action in _READING
        or (action == sqlite3.SQLITE_PRAGMA and subject in _DESCRIBING)
        # SQLite asks this when it first sets up json_each and its kin. Nothing is written.
        or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")
    )


def authorize_for_sqlalchemy(
    action: int, subject: str | None, value: str | None, *_: object
) -> int:
    """Allow reading, and also SQLAlchemy's transactions and its query of the isolation level."""
    asks_level = (action, subject, value) == (sqlite3.SQLITE_PRAGMA, "read_uncommitted", None)
    allowed = asks_level or action == sqlite3.SQLITE_TRANSACTION or only_reads(action, subject)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
