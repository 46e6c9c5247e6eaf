"""Makes the values in a user's own query mean in SQLite what they mean in Python."""

import sqlite3
from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Any

from sqlalchemy import (
    Boolean,
    Connection,
    DateTime,
    Dialect,
    Engine,
    event,
)
from sqlalchemy.dialects import sqlite

from catalog.db.times import utc_text
from catalog.db.user_sql.booleans import CountableBoolean
from catalog.db.user_sql.list_parameters import Parameters, with_lists_spread


def for_the_driver(query: str, parameters: Parameters) -> tuple[str, Parameters]:
    """Return a query and parameters that SQLite's driver takes, with each list spread out."""
    query, parameters = with_lists_spread(query, _with_plain_values(parameters))
    # The items of a list may be NumPy values or times too.
    return query, _with_plain_values(parameters)


def _with_plain_values(parameters: Any) -> Any:
    if isinstance(parameters, Mapping):
        return {name: _plain(value) for name, value in parameters.items()}
    return tuple(map(_plain, parameters))


def adapt_types(target: Connection | Engine) -> None:
    """Convert lists, NumPy values, times and sums of flags. The target runs only a user's SQL."""

    def before(_connection: Any, _cursor: Any, statement: str, parameters: Any, *_: Any) -> Any:
        return for_the_driver(statement, parameters)

    event.listen(target, "before_cursor_execute", before, retval=True)
    if isinstance(target, Connection):
        # A connection shares its engine's dialect with the catalog's own queries.
        target.dialect = sqlite.dialect(dbapi=sqlite3)
    target.dialect.colspecs = {
        **target.dialect.colspecs,
        Boolean: CountableBoolean,
        DateTime: _UtcDateTime,
    }


def _plain(value: Any) -> Any:
    """Convert a NumPy or pandas value, which SQLite would take for bytes, and format a time."""
    if hasattr(value, "dtype"):
        # At its usual precision of nanoseconds, a datetime64 would become a number.
        is_time = value.dtype.kind == "M" and not value.shape
        value = (value.astype("datetime64[s]") if is_time else value).tolist()
    if isinstance(value, datetime):
        return utc_text(value)
    # As text, a day sorts just before all of its times, and equals SQLite's date() of them.
    return value.isoformat() if isinstance(value, date) else value


class _UtcDateTime(sqlite.DATETIME):
    """Binds a time as the log stores it. SQLAlchemy's form drops the zone and sorts otherwise."""

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return _plain
