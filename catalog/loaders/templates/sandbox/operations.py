"""All that a translated template does to values, each with the meaning that transformers gives it.

A program calls these as MiniJinja filters, by their names in `OPERATIONS`.
"""

import json
import operator
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import islice
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.filters import FILTERS
from jinja2.runtime import LoopContext, Macro, Undefined, new_context
from jinja2.sandbox import safe_range
from jinja2.tests import TESTS
from jinja2.utils import Joiner, missing

from catalog.loaders.templates.sandbox.values import (
    DICT,
    END,
    ENVIRONMENT,
    RUN,
    Function,
    Namespace,
    QuietCycler,
    TooLong,
    Unsupported,
    plain,
)

Operation = Callable[..., Any]

_DICT_ATTRIBUTES = frozenset(dir(dict))
_COMPARISONS: dict[str, Operation] = {
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "gt")},
    "lteq": operator.le,
    "gteq": operator.ge,
    "in": lambda item, items: item in items,
    "notin": lambda item, items: item not in items,
}


def _raise(message: Any) -> NoReturn:
    raise TemplateError(message)


def _refuse(cause: str, /, *_: Any, **__: Any) -> NoReturn:
    raise Unsupported(cause)


def _namespace(*arguments: Any, **keywords: Any) -> Namespace:
    namespace = Namespace()
    for name, value in dict(*arguments, **keywords).items():
        _store(namespace, name, value)
    return namespace


def _store(namespace: Any, name: Any, value: Any, is_block: bool = False) -> None:
    if not isinstance(namespace, Namespace):
        if is_block and isinstance(namespace, dict):  # Jinja2 forgets to check these.
            _refuse("it changes a dict with a set block")
        _raise("cannot assign attribute on non-namespace object")
    if isinstance(name, str) and name.startswith("_"):
        _raise(f"a namespace cannot hold {name!r}, which starts with an underscore")
    vars(namespace)[name] = value


_GLOBALS = {
    "dict": DICT,
    "range": Function(safe_range),
    "namespace": Function(_namespace),
    "cycler": Function(QuietCycler),
    "joiner": Function(lambda sep=", ": Function(Joiner(sep))),
    "lipsum": Function(partial(_refuse, "it writes random text")),
    "raise_exception": Function(_raise),
    "strftime_now": Function(lambda format: RUN.now.strftime(format)),
}


@lru_cache(maxsize=1_000)
def _undefined(name: str) -> Undefined:
    return Undefined(name=name)


def _resolve(name: str) -> Any:
    found = RUN.variables.get(name, _GLOBALS.get(name, missing))
    return _undefined(name) if found is missing else found


def _attribute(owner: Any, name: str) -> Any:
    if type(owner) is dict and name not in _DICT_ATTRIBUTES:
        return owner[name] if name in owner else Undefined(obj=owner, name=name)
    if type(owner) is Namespace and name in owner.__dict__:
        return owner.__dict__[name]
    return ENVIRONMENT.getattr(owner, name)


def _add(total: Any, *terms: Any) -> Any:
    for term in terms:
        total = total + term
    return total


def _multiply(left: Any, right: Any) -> Any:
    for items, count in (left, right), (right, left):
        is_repeated = isinstance(items, (str, list, tuple, bytes)) and isinstance(count, int)
        if is_repeated and len(items) * count > RUN.longest:
            raise TooLong
    return left * right


def _compare(left: Any, name: str, right: Any) -> Any:
    """Compare, and keep the right side for the next link of a chain such as `a < b < c`."""
    RUN.kept = right
    return _COMPARISONS[name](left, right)


def _unpack(items: Any, count: int) -> tuple[Any, ...]:
    found = tuple(islice(items, count + 1))
    if len(found) != count:
        _raise(f"{'too many' if found[count:] else 'not enough'} values to unpack into {count}")
    return found


def _call(callee: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if isinstance(callee, Macro):
        _refuse("it calls a macro by another name")
    return callee(*arguments, **keywords)


def _bind(callee: Any, defined: Any, arguments: tuple[Any, ...], keywords: Any) -> bool:
    """Say whether the body of a macro is to run, and keep its parameters or else the result."""
    is_macro = callee is defined and isinstance(callee, Macro)
    RUN.kept = (callee if is_macro else partial(_call, callee))(*arguments, **keywords)
    return is_macro


def _signature(name: str | None, parameters: Any, kwargs: bool, varargs: bool, caller: bool) -> Any:
    bound: Operation = lambda *values: values  # noqa: E731
    return Macro(ENVIRONMENT, bound, name, parameters, kwargs, varargs, caller)  # type: ignore[arg-type]


def _parameter(values: tuple[Any, ...], index: int, name: str) -> Any:
    if values[index] is missing:
        return Undefined(f"parameter {name!r} was not provided", name=name)
    return values[index]


def _tojson(
    x: Any,
    ensure_ascii: Any = False,
    indent: Any = None,
    separators: Any = None,
    sort_keys: Any = False,
) -> str:
    return json.dumps(
        x, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


def _same(value: Any, other: Any) -> bool:
    if type(value) is type(other) and type(value) in (str, int, float, tuple) and value == other:
        if type(value) is int and -5 <= value <= 256:  # Python has one object for each of these.
            return True
        _refuse("it asks whether two equal values are the same object")
    return value is other


def _with_environment(function: Any) -> Operation:
    """Give one of Jinja2's filters or tests the first argument that it asks for."""
    context = new_context(ENVIRONMENT, None, {})
    wanted = getattr(getattr(function, "jinja_pass_arg", None), "name", "")
    first = {"context": context, "eval_context": context.eval_ctx, "environment": ENVIRONMENT}
    return partial(function, first[wanted]) if wanted else function


def _checked(function: Operation) -> Operation:
    return lambda *arguments, **keywords: plain(function(*arguments, **keywords))


_FILTERS: dict[str, Operation] = {
    **{name: _with_environment(function) for name, function in FILTERS.items()},
    "tojson": _tojson,
    "attr": ENVIRONMENT.attr,
    "random": partial(_refuse, "it makes a random choice"),
}
_TESTS: dict[str, Operation] = {
    **{name: _with_environment(function) for name, function in TESTS.items()},
    "sameas": _same,
}
# `map` and `select` look here.
ENVIRONMENT.filters = {name: _checked(function) for name, function in _FILTERS.items()}
ENVIRONMENT.tests.update(_TESTS)

_NAMED: dict[str, Operation] = {
    "call": _call,
    **{f"filter_{name}": function for name, function in _FILTERS.items()},
    **{f"test_{name}": function for name, function in _TESTS.items()},
}

OPERATIONS: dict[str, Operation] = _NAMED | {
    "apply": lambda first, name, arguments, keywords: _NAMED[name](first, *arguments, **keywords),
    "fail": _raise,
    "refuse": _refuse,
    # Values
    "literal": json.loads,
    "list": lambda _, *items: list(items),
    "tuple": lambda _, *items: items,
    "dict": lambda _, *items: dict(zip(items[::2], items[1::2], strict=True)),
    "spread": lambda arguments, more: (*arguments, *more),
    "merge": lambda keywords, more: dict(**keywords, **more),
    "undefined": _undefined,
    "no_else": lambda _: Undefined("an inline if is false and has no else"),
    # Variables and members
    "resolve": _resolve,
    "store": _store,
    "unpack": _unpack,
    "attribute": _attribute,
    "item": ENVIRONMENT.getitem,
    "slice": lambda items, *bounds: items[slice(*bounds)],
    # Operators
    "add": _add,
    "mul": _multiply,
    "div": operator.truediv,
    **{name: getattr(operator, name) for name in ("sub", "floordiv", "mod", "pow", "neg", "pos")},
    "concat": lambda *parts: "".join(map(str, parts)),
    "compare": _compare,
    "kept": lambda _: RUN.kept,
    "only_text": lambda text: "".join([text]),
    # Loops and macros
    "advance": lambda loop: next(loop, (END,))[0],
    "loop": lambda items: LoopContext(items, Undefined),
    "append": list.append,
    "signature": _signature,
    "bind": _bind,
    "parameters": lambda signature: signature(),
    "parameter": _parameter,
    "omitted": lambda values, index: values[index] is missing,
}
