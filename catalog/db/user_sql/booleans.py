"""Keeps SQLAlchemy from turning a count of flags, such as `sum(tokens.c.added)`, into True."""

from typing import Any

from sqlalchemy import Boolean, ColumnElement, Integer, type_coerce
from sqlalchemy.sql import expression, functions, operators


class CountableBoolean(Boolean):
    """A Boolean whose sum is an integer. SQLAlchemy gives a sum the type of what is summed."""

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
