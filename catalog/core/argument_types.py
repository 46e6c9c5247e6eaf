"""Checks each argument of a public method against its annotation, and raises UsageError."""

import functools
import inspect
import operator
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    runtime_checkable,
)

from catalog.core.text import printable
from catalog.errors import UsageError

C = TypeVar("C", bound=type)
_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "True or False",
    "PathLike": "a path",
    "Iterable": "a list of texts",
    "Sequence": "a list",
    "Mapping": "a dict",
    "Callable": "a function",
    "Executor": "a concurrent.futures.Executor",
    "Statement": "a SQLAlchemy statement",
    "TokenizerObject": "an object with save_pretrained",
    "NoneType": "None",
}


@runtime_checkable
class TokenizerObject(Protocol):
    """A tokenizer in memory, such as one of transformers."""

    def save_pretrained(self, folder: str, /) -> object: ...


@runtime_checkable
class Statement(Protocol):
    """A SQLAlchemy statement. It is recognised by its members, to spare importing SQLAlchemy."""

    @property
    def is_select(self) -> bool: ...

    def get_execution_options(self) -> object: ...


def with_checked_arguments(cls: C) -> C:
    for name, method in list(vars(cls).items()):
        if inspect.isfunction(method) and (name == "__init__" or not name.startswith("_")):
            setattr(cls, name, _checked(method))
    return cls


def _checked(method: Callable[..., Any]) -> Callable[..., Any]:
    # The hints are resolved at the first call, so that unused methods cost nothing at start-up.
    described = functools.cache(lambda: (inspect.signature(method), get_type_hints(method)))

    @functools.wraps(method)
    def call(*arguments: Any, **named: Any) -> Any:
        signature, hints = described()
        bound = signature.bind(*arguments, **named)
        for name, value in list(bound.arguments.items())[1:]:
            if signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
                bound.arguments[name] = [
                    _converted(f"each of {name}", v, hints[name]) for v in value
                ]
            else:
                bound.arguments[name] = _converted(name, value, hints[name])
        return method(*bound.args, **bound.kwargs)

    return call


def _converted(name: str, value: object, hint: Any) -> object:
    """Return the argument as the method expects it, or raise UsageError if its type is wrong."""
    choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    if int in choices and isinstance(value, Integral):
        # SQLite would take one of NumPy's integers for bytes, and match nothing.
        return operator.index(value)
    if int in choices and isinstance(value, float) and value.is_integer():
        # pandas stores a column of integers as floats if a value is missing.
        return int(value)
    if Iterable[str] in choices and isinstance(value, Iterator):
        value = list(value)
    if any(_fits(value, choice) for choice in choices):
        return value
    kinds = (str if get_origin(c) is Literal else get_origin(c) or c for c in choices)
    wanted = " or ".join(_WORDS.get(kind.__name__, f"a {kind.__name__}") for kind in kinds)
    raise UsageError(printable(f"{name} must be {wanted}, not {value!r:.60}."))


def _fits(value: Any, hint: Any) -> bool:
    if hint == Iterable[str]:
        return isinstance(value, Iterable) and all(isinstance(item, str) for item in value)
    if get_origin(hint) is Literal:
        return isinstance(value, str)
    if hint is bool:
        # A flag that comes from SQLite or NumPy may be 1, 0 or None.
        return isinstance(value, Integral | NoneType) or type(value).__name__.startswith("bool")
    if hint is float:
        return isinstance(value, Real)
    if get_origin(hint) and isinstance(value, str | bytes):
        return False
    return isinstance(value, get_origin(hint) or hint)
