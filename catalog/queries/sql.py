"""Runs a user's own query, which can read and do nothing else."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from sqlalchemy import Connection, Executable
from sqlalchemy.exc import SQLAlchemyError

from catalog.core.argument_types import Statement
from catalog.core.text import printable
from catalog.db.engine import driver_of, error_code
from catalog.db.user_sql.authorizer import only_reads
from catalog.db.user_sql.list_parameters import Parameters
from catalog.db.user_sql.parameters import adapt_types, for_the_driver
from catalog.db.views import VIEWS
from catalog.errors import QueryError, UsageError
from catalog.queries.deadline import Deadline
from catalog.results import Row, Stream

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
    """Denies all but reading, and remembers that it did so for the error message."""

    def __init__(self) -> None:
        self._denied = False

    def authorize(self, action: int, subject: str | None, *_: str | None) -> int:
        allowed = only_reads(action, subject)
        self._denied |= not allowed
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, SQLAlchemyError, OverflowError, ValueError, MemoryError) as error:
            if error_code(error) not in _THE_QUERYS_FAULT:
                raise
            raise QueryError(self._explanation(error)) from error

    def _explanation(self, error: Exception) -> str:
        cause = printable(str(getattr(error, "orig", None) or error) or "out of memory").rstrip(".")
        if self._denied or "cannot modify" in cause:
            return f"{cause}: `sql` only reads. It cannot write, attach or change a setting."
        return f"{cause}.\nThe views are {', '.join(VIEWS)}. `tokcat schema` gives their columns."


def run_sql(
    connection: Connection, query: str | Statement, parameters: Parameters, timeout: float | None
) -> Stream[Row]:
    if parameters and not isinstance(query, str) and not isinstance(parameters, Mapping):
        raise UsageError("A statement takes its parameters by name, in a dict.")
    driver, guard = driver_of(connection), _Guard()
    driver.set_authorizer(guard.authorize)

    def rows() -> Iterator[Any]:
        try:
            with Deadline(timeout).interrupting(connection), guard.explaining():
                columns, cursor = _started(connection, query, parameters)
                yield columns
                yield from map(Row._having(columns), cursor)
        finally:
            # The authorizer would refuse the rollback that ends the snapshot.
            driver.set_authorizer(None)

    started = rows()
    return Stream(started, next(started), total=None)


def _started(
    connection: Connection, query: str | Statement, parameters: Parameters
) -> tuple[tuple[str, ...], Iterable[Any]]:
    """Start the query, and return the names of its columns and its rows."""
    if isinstance(query, str):
        cursor = driver_of(connection).execute(*for_the_driver(query, parameters))
        if cursor.description:
            return tuple(column[0] for column in cursor.description), cursor
    else:
        adapt_types(connection)
        named = dict(parameters) if isinstance(parameters, Mapping) else {}
        if (result := connection.execute(cast(Executable, query), named)).returns_rows:
            return tuple(result.keys()), result
    raise QueryError("There is no query to run.")
