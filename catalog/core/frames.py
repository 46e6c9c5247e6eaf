"""Turns results into pandas DataFrames in which a missing value does not turn ids into floats."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from catalog.errors import UsageError

NULLABLE_DTYPES: dict[object, str] = {int: "Int64", bool: "boolean", float: "Float64"}
"""pandas' own inference would give float64 or object to a column of these with a None in it."""


def records_frame(kind: type, records: Iterable[Any]) -> Any:
    """Return a frame with a column for each field of a dataclass, or else one column of names."""
    if not is_dataclass(kind):
        return rows_frame(["name"], [str], zip(records))
    names, hints = [field.name for field in fields(kind)], get_type_hints(kind)
    rows = ([getattr(record, name) for name in names] for record in records)
    return rows_frame(names, [_without_none(hints[name]) for name in names], rows)


def rows_frame(
    names: Sequence[str], usual_types: Sequence[object], rows: Iterable[Sequence[Any]]
) -> Any:
    """Return a frame. A column has the type of its values, or its usual type if it has none."""
    try:
        import pandas
    except ImportError as error:
        raise UsageError("to_pandas needs pandas. Run: pip install pandas") from error

    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    series = (
        pandas.Series(list(values), dtype=_dtype(values, usual))
        for values, usual in zip(columns, usual_types, strict=True)
    )
    # The names come last, because a query may repeat one.
    return pandas.DataFrame(dict(enumerate(series))).set_axis(list(names), axis="columns")


def _dtype(values: Sequence[Any], usual: object) -> str | None:
    types = set(map(type, values)) - {NoneType}
    if types == {str}:
        return None
    only = float if types == {int, float} else next(iter(types), usual) if len(types) < 2 else None
    return NULLABLE_DTYPES.get(only, "object")


def _without_none(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        return next(choice for choice in get_args(hint) if choice is not NoneType)
    return hint
