"""Takes a value of the expected type from a row, or raises a FileProblem that names the fault."""

from typing import Annotated, Any

import msgspec

from catalog.core.documents import FileProblem
from catalog.core.wording import as_json
from catalog.formats.datasets.records import Columns
from catalog.formats.json.shapes import describe
from catalog.sources.datasets.python_rows import UNREADABLE

_Integer = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]


def wrong(row: Columns, name: str, expected: str) -> FileProblem:
    if name not in row:
        return FileProblem(f"it has no {as_json(name)}")
    if is_unreadable(value := row[name]):
        return FileProblem(f"{as_json(name)} {value[UNREADABLE]!s:.100}")
    return FileProblem(f"{as_json(name)} is {describe(value)}, and not {expected}")


def is_unreadable(value: object) -> bool:
    return isinstance(value, dict) and UNREADABLE in value


def text(row: Columns, name: str) -> str:
    if not isinstance(value := row.get(name), str):
        raise wrong(row, name, "text")
    return value


def optional_text(row: Columns, name: str) -> str:
    return "" if row.get(name) is None else text(row, name)


def items(row: Columns, name: str, expected: str) -> list[Any]:
    if not isinstance(value := row.get(name), list):
        raise wrong(row, name, expected)
    return value


def integers(row: Columns, name: str) -> list[int]:
    values = items(row, name, "a list of whole numbers")
    try:
        return msgspec.convert(values, list[_Integer])
    except msgspec.ValidationError:
        odd = next(v for v in values if type(v) is not int or not -(2**63) <= v < 2**63)
        cause = "too large" if type(odd) is int else "not a whole number"
        if type(odd) is float and odd.is_integer():
            cause = "a float and not an integer"
        raise FileProblem(f"{as_json(name)} holds {describe(odd)}, which is {cause}") from None
