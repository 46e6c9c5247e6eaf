"""Checks what callers pass, so that a mistake gets a message and not a wrong answer."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from catalog.core.limits import SQLITE_INTEGERS
from catalog.core.text import first_few, printable
from catalog.errors import UsageError

T = TypeVar("T", bound=str)
_CHOICES_READ_AT_A_GLANCE = 20


def one_of(what: str, value: T, choices: Collection[str]) -> T:
    """Return the value, or raise UsageError if it is not among the choices."""
    if value not in choices:
        raise UsageError(printable(f"There is no {what} '{value}'. {_offer(value, choices)}"))
    return value


def _offer(value: object, choices: Collection[str]) -> str:
    if len(choices) > _CHOICES_READ_AT_A_GLANCE:
        from difflib import get_close_matches

        if close := get_close_matches(str(value), choices, cutoff=0.75):
            return f"Did you mean {' or '.join(close)}?"
    return f"Choose from {first_few(list(choices), most=len(choices))}."


def check_numbers(least: int = SQLITE_INTEGERS.start, **numbers: int | None) -> None:
    """Raise UsageError for a number that is below `least` or too large for SQLite."""
    for name, number in numbers.items():
        if number is not None and not least <= number < SQLITE_INTEGERS.stop:
            raise UsageError(f"{name} cannot be {number}.")


def check_text(*texts: str | None) -> None:
    """Raise UsageError for a text that cannot be encoded as UTF-8."""
    for text in filter(None, texts):
        try:
            text.encode()
        except UnicodeEncodeError:
            raise UsageError(f"'{printable(text)}' is not valid UTF-8 text.") from None


def one_or_many(values: str | Iterable[str]) -> list[str]:
    """Return the values as a list. A single string is one value, not a list of its letters."""
    return [values] if isinstance(values, str) else list(values)
