"""Says on standard error which model a part of a name was taken for."""

import functools
from collections.abc import Callable

from catalog.ui.cli.output import warn

# These commands print the full names, so only a choice among several is reported.
_NAME_THEIR_MODELS = ("show", "diff", "compat")


def reporting_name_choices(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: object) -> None:
        import logging

        printed: set[str] = set()

        def print_once(record: logging.LogRecord) -> bool:
            if (message := record.getMessage()) not in printed:
                printed.add(message)
                warn(message)
            return False

        is_named = command.__name__ in _NAME_THEIR_MODELS and arguments.get("b", "") is not None
        is_plain = is_named and arguments.get("format") == "table"
        log = logging.getLogger("catalog.names")
        log.setLevel(logging.INFO if is_plain else logging.DEBUG)
        log.addFilter(print_once)
        try:
            command(**arguments)
        finally:
            log.removeFilter(print_once)
            log.setLevel(logging.NOTSET)

    # `serve` is left out, because what visitors type does not belong in the server's terminal.
    return command if command.__name__ == "serve" else run
