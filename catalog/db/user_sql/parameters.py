"""Makes the values in a caller's own query mean in SQLite what they mean in Python."""

import sqlite3
from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Any

from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    DateTime,
    Dialect,
    Engine,
    Integer,
    event,
    type_coerce,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.sql import expression, functions, operators


def with_plain_values(parameters: Any) -> Any:
    if isinstance(parameters, Mapping):
        return {name: _plain(value) for name, value in parameters.items()}
    return tuple(map(_plain, parameters))


def bind_plain_numbers(target: Connection | Engine) -> None:
    """Prepare a connection or an engine that runs only a caller's statements."""

    def before(_connection: Any, _cursor: Any, statement: str, parameters: Any, *_: Any) -> Any:
        return statement, with_plain_values(parameters)

    event.listen(target, "before_cursor_execute", before, retval=True)
    if isinstance(target, Connection):
        # A connection shares its engine's dialect with the catalog's own queries.
        target.dialect = sqlite.dialect(dbapi=sqlite3)
    target.dialect.colspecs = {**target.dialect.colspecs, Boolean: _Flag, DateTime: _Time}


def _plain(value: Any) -> Any:
    """SQLite would take NumPy's numbers for bytes. An array or a pandas column becomes a list."""
    if hasattr(value, "dtype"):
        # At its usual precision of nanoseconds, a datetime64 would become a number.
        is_time = value.dtype.kind == "M" and not value.shape
        value = (value.astype("datetime64[s]") if is_time else value).tolist()
    if isinstance(value, datetime):
        from catalog.db.history import moment

        return moment(value)
    # As text, a day sorts just before all of its times, and equals SQLite's date() of them.
    return value.isoformat() if isinstance(value, date) else value


class _Time(sqlite.DATETIME):
    """SQLAlchemy's own form drops the time zone, and does not sort with the times in `history`."""

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return _plain


class _Flag(Boolean):
    """SQLAlchemy gives a sum the type of what is summed, and so would turn a count into True."""

    def column_expression(self, colexpr: ColumnElement[Any]) -> ColumnElement[Any]:
        return colexpr if _is_true_or_false(colexpr) else type_coerce(colexpr, Integer)


def _is_true_or_false(value: Any) -> bool:
    """Whether an expression of Boolean type can give nothing but 1, 0 and NULL."""
    match value:
        case expression.Label() | expression.Grouping() | expression.Over():
            return _is_true_or_false(value.element)
        case expression.ColumnClause():
            # A subquery's column stands for the expressions that the subquery selects.
            return all(each is value or _is_true_or_false(each) for each in value.base_columns)
        case expression.ScalarSelect():
            return _is_true_or_false(value.element.selected_columns[0])
        case functions.max() | functions.min() | functions.coalesce():
            return all(map(_is_true_or_false, value.clauses))
        case expression.Case():
            results = [*(result for _, result in value.whens), value.else_]
            return all(result is None or _is_true_or_false(result) for result in results)
        case expression.BindParameter():
            return isinstance(value.type, Boolean)
        case expression.Cast() | expression.TypeCoerce():
            return True
        case expression.True_() | expression.False_() | expression.Exists():
            return True
    operator = getattr(value, "operator", None)
    return operator is not None and (operators.is_boolean(operator) or operator is operators.inv)
