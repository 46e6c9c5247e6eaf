"""Runs a user's own query, which can read and do nothing else."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection

from catalog.db.engine import STEPS_BETWEEN_INTERRUPTS, driver_of, error_code
from catalog.db.views import VIEWS
from catalog.domain.text import printable
from catalog.errors import QueryError
from catalog.queries.matching import out_of_time
from catalog.results import Row, Stream

Parameters = Mapping[str, Any] | Sequence[Any]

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
_THE_QUERYS_FAULT = {
    None,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_AUTH,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_TOOBIG,
    sqlite3.SQLITE_MISMATCH,
    sqlite3.SQLITE_RANGE,
}


class _Guard:
    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._started = time.monotonic()
        self._denied = False

    def authorize(self, action: int, subject: str | None, *_: str | None) -> int:
        subject = (subject or "").lower()
        allowed = (
            action in _READING
            or (action == sqlite3.SQLITE_PRAGMA and subject in _DESCRIBING)
            # SQLite asks this when it first sets up json_each and its kin. Nothing is written.
            or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")
        )
        self._denied |= not allowed
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    def is_late(self) -> bool:
        return self._timeout is not None and time.monotonic() - self._started > self._timeout

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OverflowError, ValueError, MemoryError) as error:
            code = error_code(error)
            if code == sqlite3.SQLITE_INTERRUPT and self.is_late():
                raise out_of_time(self._timeout) from None
            if code not in _THE_QUERYS_FAULT:
                raise
            raise QueryError(self._explanation(error)) from error

    def _explanation(self, error: Exception) -> str:
        said = printable(str(error) or "out of memory").rstrip(".")
        if self._denied or "cannot modify" in said:
            return f"{said}: `sql` only reads. It cannot write, attach or change a setting."
        return f"{said}.\nThe views are {', '.join(VIEWS)}. `tokcat schema` gives their columns."


def run_sql(
    connection: Connection, query: str, parameters: Parameters, timeout: float | None
) -> Stream[Row]:
    driver, guard = driver_of(connection), _Guard(timeout)
    driver.set_authorizer(guard.authorize)
    driver.set_progress_handler(guard.is_late, STEPS_BETWEEN_INTERRUPTS)

    def rows() -> Iterator[Any]:
        try:
            with guard.explaining():
                cursor = driver.execute(query, parameters)
                if cursor.description is None:
                    raise QueryError("There is no query to run.")
                columns = tuple(column[0] for column in cursor.description)
                yield columns
                yield from map(Row._having(columns), cursor)
        finally:
            # Or it would refuse the rollback that ends the snapshot.
            driver.set_authorizer(None)

    started = rows()
    return Stream(started, next(started), total=None)
