"""Compares a JSON value with the type that a loader wants, and says where it differs."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from catalog.core.wording import as_json, shown

ABSENT: Any = object()


class Misfit(NamedTuple):
    key: str
    """The path to the value."""
    value: object
    wanted: str | None
    """None for a key that must not be there."""

    def __str__(self) -> str:
        if self.wanted is None:
            return f"{self.key} is not a key that the loader knows"
        found = "is missing" if self.value is ABSENT else f"is {as_json(self.value)}"
        return f"{self.key} {found}, where {self.wanted} belongs"

    def fix(self, file: str) -> str:
        if self.wanted is None:
            return f"remove {self.key} from {file}"
        return f"make {self.key} {self.wanted} in {file}"


Shape = Callable[[Any, str], Misfit | None]
"""Takes a value, which may be ABSENT, and its path. Returns None if the value fits."""


def such_that(wanted: str, fits: Callable[[Any], object]) -> Shape:
    return lambda value, key: None if fits(value) else Misfit(key, value, wanted)


def of_type(wanted: str, *types: type) -> Shape:
    return such_that(wanted, lambda value: type(value) in types)


def among_values(*values: str) -> Shape:
    return such_that(" or ".join(map(as_json, values)), lambda value: value in values)


def optional(shape: Shape) -> Shape:
    """Allow the value to be absent, but not null."""
    return lambda value, key: None if value is ABSENT else shape(value, key)


def nullable(shape: Shape) -> Shape:
    """Allow the value to be absent or null."""
    return lambda value, key: None if value is ABSENT or value is None else shape(value, key)


def unless_empty(shape: Shape) -> Shape:
    """Allow any value that Python takes for false, since the loader then ignores it."""
    return lambda value, key: shape(value, key) if value and value is not ABSENT else None


def by_type(wanted: str, shapes: Mapping[type, Shape | None]) -> Shape:
    def check(value: object, key: str) -> Misfit | None:
        if type(value) not in shapes:
            return Misfit(key, value, wanted)
        return shape(value, key) if (shape := shapes[type(value)]) else None

    return check


def list_of(shape: Shape) -> Shape:
    def check(values: list[Any], key: str) -> Misfit | None:
        return next(filter(None, (shape(v, f"{key}[{n}]") for n, v in enumerate(values))), None)

    return by_type("a list", {list: check})


def map_of(shape: Shape) -> Shape:
    def check(values: dict[str, Any], key: str) -> Misfit | None:
        return next(filter(None, (shape(v, f"{key}.{shown(k)}") for k, v in values.items())), None)

    return by_type("an object", {dict: check})


def having(**shapes: Shape) -> Shape:
    """Return the shape of an object with these keys, and any others."""

    def check(values: dict[str, Any], key: str) -> Misfit | None:
        found = (s(values.get(k, ABSENT), f"{key}.{k}".lstrip(".")) for k, s in shapes.items())
        return next(filter(None, found), None)

    return by_type("an object", {dict: check})


FLAG = of_type("true or false", bool)
TEXT = of_type("text", str)
INTEGER = of_type("a whole number", int)
OBJECT = of_type("an object", dict)
