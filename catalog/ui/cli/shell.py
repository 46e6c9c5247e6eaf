"""Expands `~` and globs in paths on Windows, whose shells leave that to the program."""

import glob
import os
import sys
from collections.abc import Iterable


def expanded(arguments: Iterable[str] | None) -> list[str]:
    """Expand arguments that are paths. A token, a text or a query must stay as it was typed."""
    if sys.platform == "win32":
        return [path for argument in arguments or () for path in _matches(argument)]
    return list(arguments or ())


def _matches(argument: str) -> list[str]:
    if "://" in argument or os.path.lexists(argument):
        return [argument]
    pattern = os.path.expanduser(argument)
    return sorted(glob.glob(pattern)) or [pattern]
