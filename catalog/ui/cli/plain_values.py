"""Takes the values that need no validation without asking Typer.

Typer validates with Pydantic, which it imports for the first value, even for a default of None.
That is a fifth of the time of a short command. Any value that could be refused still goes to
Typer, so the errors are its own.
"""

import os
from functools import partial
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from typer import BadParameter
from typer.core import TyperCommand, TyperGroup

_NOT_PLAIN = object()


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _take_plain_values(self, ctx)
        return super().parse_args(ctx, args)


class Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _take_plain_values(self, ctx)
        return super().parse_args(ctx, args)


def _take_plain_values(command: Any, ctx: Any) -> None:
    hints = get_type_hints(command.callback)
    for param in command.get_params(ctx):
        hint = hints.get(param.name)
        kind = get_args(hint)[0] if get_origin(hint) in (Union, UnionType) else hint
        param.process_value = partial(_process, param, kind)


def _process(param: Any, kind: Any, ctx: Any, given: Any) -> Any:
    value = _plain_value(kind, given)
    if value is _NOT_PLAIN or (value is None and (param.required or param.default is not None)):
        return _validated(param, ctx, given)
    return param.callback(ctx, param, value) if param.callback else value


def _validated(param: Any, ctx: Any, given: Any) -> Any:
    try:
        return type(param).process_value(param, ctx, given)
    except BadParameter as error:
        error.message = error.message.removeprefix("Value error, ")  # Those are Pydantic's words.
        raise


def _plain_value(kind: Any, given: Any) -> Any:
    if given is None or given == ():
        return None
    if kind == list[str] and isinstance(given, list | tuple) and all(map(_is_text, given)):
        return list(given)
    if _is_text(given):
        if kind is str or (get_origin(kind) is Literal and given in get_args(kind)):
            return given
        if kind is Path and (os.access(given, os.R_OK) or not os.path.exists(given)):
            return Path(given)
    return _NOT_PLAIN


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value.isprintable()
