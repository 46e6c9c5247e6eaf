"""Narrows a JSON value of any type to the expected type, or else to None or an empty value."""

from collections.abc import Mapping
from typing import Any

from catalog.core.limits import SQLITE_INTEGERS


def as_mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def as_bool(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def as_integer(value: object) -> int | None:
    """Return the value if it is a whole number that SQLite can hold."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if type(value) is int and value in SQLITE_INTEGERS else None
