"""Reads the lists and objects that a CSV file holds as text."""

import ast
import json
import re
from typing import Any

from catalog.formats.datasets import records
from catalog.formats.datasets.messages import is_sharegpt
from catalog.formats.datasets.shapes import NESTED_COLUMNS, TEXT_COLUMNS, TEXT_OR_MESSAGES
from catalog.sources.datasets.python_rows import UNREADABLE, without_fillers

_STARTS_MESSAGES = re.compile(r"""\s*(\[\s*'?)?\{\s*["']""")
_STARTS_IDS = re.compile(r"\s*\[\s*\d+[\s,\]]")
# `datasets` writes lists as NumPy prints them: without commas, and inner ones as `array(…)`.
_NUMPY = re.compile(
    r"""(?P<string>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")
    | (?P<gap>(?<=[\w'"}\]).])\s++(?=[\w'"{\[(.-]))
    | \barray(?=\() | ,\s*+dtype=\w+(?=\))""",
    re.VERBOSE | re.DOTALL,
)


def cell_value(name: str, cell: str) -> Any:
    """Return a cell as its column wants it. Text that only looks like JSON stays text."""
    if name in NESTED_COLUMNS:
        return _parsed(cell) if cell.lstrip().startswith(("[", "{")) else cell or None
    if name in TEXT_COLUMNS:
        return cell
    if _STARTS_MESSAGES.match(cell):
        value = _parsed(cell)
        first = value[0] if isinstance(value, list) else value
        is_message = isinstance(first, dict) and ("role" in first or is_sharegpt(first))
        return value if is_message else cell
    return _parsed(cell) if name not in TEXT_OR_MESSAGES and _STARTS_IDS.match(cell) else cell


def _parsed(cell: str) -> Any:
    try:
        try:
            value = json.loads(cell)
        except ValueError:
            value = _literal(cell.strip())
    except _Shortened:
        return {UNREADABLE: 'was shortened with "..." when the file was written'}
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return {UNREADABLE: "is neither JSON nor a Python literal"}
    if records.is_too_deep([value]):
        return {UNREADABLE: records.TOO_DEEP.removeprefix("it ")}
    if records.has_surrogate(value):
        return {UNREADABLE: records.LONE_SURROGATE.removeprefix("it ")}
    return value


def _literal(cell: str) -> Any:
    python = _NUMPY.sub(_as_python, cell)
    value = json.loads(json.dumps(ast.literal_eval(python), default=_refuse))
    # What NumPy printed came out of Arrow.
    value = value if python == cell else without_fillers(value)
    return list(map(_from_json_type, value)) if isinstance(value, list) else value


def _from_json_type(item: Any) -> Any:
    """`datasets` writes each item of a list of its type Json as a string."""
    return json.loads(item) if isinstance(item, str) and item.startswith('{"') else item


def _as_python(match: re.Match[str]) -> str:
    return match["string"] or ("," if match["gap"] else "")


class _Shortened(Exception):
    pass


def _refuse(value: object) -> None:
    raise _Shortened if value is ... else TypeError
