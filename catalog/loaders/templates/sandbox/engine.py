"""Runs a translated template on MiniJinja. Only the child process imports this."""

import json
import os
import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any

import minijinja
from markupsafe import Markup

from catalog.loaders.templates.sandbox import limits
from catalog.loaders.templates.sandbox.operations import OPERATIONS
from catalog.loaders.templates.sandbox.rendered import TOO_DEEP, Failure, Rendered
from catalog.loaders.templates.sandbox.values import END, RUN, TooLong, Unsupported, plain

_CAUSE_LENGTH = 1_000
# MiniJinja copies a text each time that it is passed, so it is given only short ones.
_SHORT = 512
# No conversation can hold this, since it never leaves the process.
_MARK = f"\ufdd0{int.from_bytes(os.urandom(12))}"
_MARKS = re.compile(f"{_MARK}([()])")


class _Box:
    """Carries a value that MiniJinja would change, as it does 1.0 to 1, or would be slow with."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __bool__(self) -> bool:
        return bool(self.value)


def run(program: str, context: str, now: datetime, fuel: int) -> Rendered:
    RUN.now, RUN.line = now, None
    RUN.longest = limits.LENGTH + len(context) * limits.LENGTH_PER_CHARACTER
    try:
        RUN.variables = json.loads(context)
        environment = _compiled(program)
        environment.fuel = fuel
        return _render(environment)
    except minijinja.TemplateError as error:
        failure = _engine_failure(error, program)
    except Unsupported as error:
        failure = Failure("unsupported", str(error), RUN.line)
    except TooLong:
        failure = Failure("ran away", "it makes too long a text or list", RUN.line)
    except MemoryError:
        failure = Failure("ran away", "it needs too much memory", RUN.line)
    except RecursionError:
        failure = Failure("ran away", TOO_DEEP, RUN.line)
    except Exception as error:
        cause = (str(error) or type(error).__name__)[:_CAUSE_LENGTH]
        failure = Failure("raised", cause.encode(errors="replace").decode(), RUN.line)
    return Rendered(failure=failure)


def _engine_failure(error: minijinja.TemplateError, program: str) -> Failure:
    # Each line of a program ends with the number of the template's line that it came from.
    statement = program.split("\n")[error.line - 1] if error.line else ""
    line = int(found[1]) if (found := re.search(r"\{#(\d+)#\}$", statement)) else None
    if error.kind == "OutOfFuel":
        return Failure("ran away", "it takes too many steps or writes too much", line)
    if "recursion limit" in error.message:
        return Failure("unsupported" if error.kind == "SyntaxError" else "ran away", TOO_DEEP, line)
    return Failure("unsupported", f"MiniJinja fails on it: {error.detail or error.kind}", line)


def _render(environment: minijinja.Environment) -> Rendered:
    """Render, and find each generation block by marks round it.

    A template can look at what a macro or a `set` block wrote, and would then see the marks. So
    the text comes from a run without those, and another run counts only if it gives the same text.
    """
    RUN.captured_marks, RUN.has_captured = None, False
    rendered = _without_marks(environment.render_template("program"))
    if not RUN.has_captured:
        return rendered
    for RUN.captured_marks in ("outside", "inside"):
        try:
            marked = _without_marks(environment.render_template("program"))
        except Exception:
            continue
        if marked.text == rendered.text:
            return marked
    RUN.line = None
    raise Unsupported("it rewrites the text of a generation block")


def _generated(text: str, is_captured: bool) -> str:
    RUN.has_captured |= is_captured
    if is_captured and RUN.captured_marks is None:
        return text
    start, end = 0, len(text)
    if is_captured and RUN.captured_marks == "inside":  # These survive `trim`.
        if not text.strip():
            return text
        end = len(text.rstrip())
        start = end - len(text.strip())
    return f"{text[:start]}{_MARK}({text[start:end]}{_MARK}){text[end:]}"


def _without_marks(marked: str) -> Rendered:
    if len(marked) > RUN.longest:
        raise TooLong
    pieces = _MARKS.split(marked)
    position, starts, spans = 0, [], []
    for text, mark in zip(pieces[::2], pieces[1::2], strict=False):
        position += len(text)
        if mark == "(":
            starts.append(position)
        else:
            spans.append((starts.pop(), position))
    if starts:
        raise Unsupported("it cuts the text of a generation block")
    return Rendered("".join(pieces[::2]), None, tuple(sorted(spans)))


def _as_filter(operation: Callable[..., Any]) -> Callable[..., Any]:
    def apply(value: Any, line: int, *arguments: Any) -> Any:
        RUN.line = line
        if type(value) is _Box:
            value = value.value
        if not arguments:
            result = operation(value)
        elif len(arguments) == 1:
            only = arguments[0]
            result = operation(value, only.value if type(only) is _Box else only)
        else:
            result = operation(value, *[a.value if type(a) is _Box else a for a in arguments])
        kind = type(result)
        if kind is str or kind is Markup:
            if len(result) < _SHORT and (result.isascii() or _is_unicode(result)):
                return result
        elif (
            kind is bool or kind is dict or result is None or (kind is int and abs(result) < 2**63)
        ):
            return result
        return result if result is END else _Box(plain(result))

    return apply


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _text(value: Any, line: int) -> str:
    RUN.line = line
    text = str(value.value if type(value) is _Box else value)
    if not (text.isascii() or _is_unicode(text)):
        raise Unsupported("the prompt has a lone surrogate, which is not Unicode text")
    return text


_FILTERS = {
    name: _as_filter(operation)
    for name, operation in (OPERATIONS | {"generated": _generated}).items()
} | {"text": _text}


@lru_cache(maxsize=16)
def _compiled(program: str) -> minijinja.Environment:
    environment = minijinja.Environment(
        filters=_FILTERS, debug=False, pycompat=False, trim_blocks=True
    )
    environment.add_template("program", program)
    return environment
