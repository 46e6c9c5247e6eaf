"""Says what a template may hold, and what it may reach from there.

It gets plain data and the methods of that which change nothing. Jinja2's own filters and tests
work on these values, but Jinja2 compiles and renders nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NoReturn

from jinja2.runtime import LoopContext, Macro, Undefined
from jinja2.sandbox import (
    ImmutableSandboxedEnvironment,
    SandboxedEscapeFormatter,
    SandboxedFormatter,
    modifies_known_mutable,
)
from jinja2.utils import Cycler
from markupsafe import Markup


class Unsupported(BaseException):
    """The sandbox cannot tell what transformers does. No `except` in a filter may swallow this."""


class TooLong(BaseException):
    pass


class _Run:
    """The state of the one rendering that is under way."""

    variables: dict[str, Any]
    now: datetime
    longest: int
    line: int | None
    kept: Any
    """What one operation leaves for the very next, since an expression cannot set a variable."""
    captured_marks: Literal["outside", "inside"] | None
    has_captured: bool


RUN = _Run()


def _refuse_to_print(_: object) -> NoReturn:
    raise Unsupported("it prints a function or a generator, whose text differs from run to run")


@dataclass(repr=False, slots=True, unsafe_hash=True)
class Function:
    """Something that a template can call, and not look into."""

    _call: Callable[..., Any]
    __repr__ = _refuse_to_print

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._call(*arguments, **keywords)


class Generator:
    """What `map`, `select` and the like give: it is always true, and can be read only once."""

    __repr__ = _refuse_to_print

    def __init__(self, items: Iterator[Any]) -> None:
        self._items = items

    def __iter__(self) -> Iterator[Any]:
        return self._items


class Namespace:
    """Its attributes are the template's own, and none of them starts with an underscore."""

    def __repr__(self) -> str:
        return f"<Namespace {vars(self)!r}>"


class QuietCycler(Cycler):
    __repr__ = _refuse_to_print


# These names appear in Python's messages.
Function.__name__, Generator.__name__ = "function", "generator"

DICT = Function(dict)
END = float("inf")
"""Says that a loop has no more items. It is the only float that MiniJinja is given as such."""
_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_SEQUENCES = (str, list, tuple, bytes)
_DATA = (*_SEQUENCES, dict, int, float, range, *_VIEWS)
_PLAIN = (Undefined, Function, Namespace, LoopContext, Generator, Macro, Cycler, *_DATA, type(None))
_OF_FIXED_SIZE = frozenset(_PLAIN) - frozenset(_SEQUENCES)
_CHANGES_ITS_OWNER = {
    (kind, name)
    for kind in (dict, list)
    for name in dir(kind)
    if modifies_known_mutable(kind(), name)
}
_ABSENT: Any = object()


def plain(value: Any) -> Any:
    """Return the result of an operation as a template may hold it."""
    if type(value) in _OF_FIXED_SIZE:
        return value
    if isinstance(value, _SEQUENCES):
        if len(value) > RUN.longest:
            raise TooLong
    elif not isinstance(value, _PLAIN):
        if not isinstance(value, Iterator):
            raise Unsupported(f"it makes a Python {type(value).__name__}")
        return Generator(value)
    return value


class _Environment(ImmutableSandboxedEnvironment):
    """Looks up members as Jinja2's sandbox does, but hands out no object of Python's own."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        if (found := self.member(obj, attribute)) is not _ABSENT:
            return found
        try:
            return obj[attribute]
        except (TypeError, LookupError):
            return Undefined(obj=obj, name=attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            return obj[argument]
        except (TypeError, LookupError):
            found = self.member(obj, str(argument)) if isinstance(argument, str) else _ABSENT
            return Undefined(obj=obj, name=argument) if found is _ABSENT else found

    def member(self, owner: Any, name: str) -> Any:
        if owner is DICT and name == "fromkeys":
            return Function(dict.fromkeys)
        if (value := getattr(owner, name, _ABSENT)) is _ABSENT:
            return value
        if name.startswith("_"):
            return self.unsafe_undefined(owner, name)
        if type(owner) is Namespace:
            return value
        if type(owner) in (LoopContext, QuietCycler):
            return Function(value) if name in ("cycle", "changed", "next", "reset") else value
        if not isinstance(owner, _DATA):
            raise Unsupported(f"it reads the attribute {name!r} of a macro")
        if (type(owner), name) in _CHANGES_ITS_OWNER:
            return self.unsafe_undefined(owner, name)
        if name in ("format", "format_map") and isinstance(owner, str):
            return self._format(owner, name)
        return Function(value) if callable(value) else plain(value)

    def attr(self, owner: Any, name: Any) -> Any:
        found = self.member(owner, name)
        return Undefined(obj=owner, name=name) if found is _ABSENT else found

    def _format(self, form: str, method: str) -> Function:
        """Python's own `format` would follow a field such as `{0.__class__}`."""
        formatter = SandboxedFormatter(self)
        if isinstance(form, Markup):
            formatter = SandboxedEscapeFormatter(self, escape=form.escape)
        if method == "format_map":
            return Function(lambda fields, /: type(form)(formatter.vformat(form, (), fields)))
        return Function(lambda *listed, **named: type(form)(formatter.vformat(form, listed, named)))


ENVIRONMENT = _Environment()
