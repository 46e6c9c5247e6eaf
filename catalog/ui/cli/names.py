"""Says on standard error which model a part of a name was taken for."""

import functools
from collections.abc import Callable

from catalog.ui.cli.output import warn

# Their tables open with the full names, so only a choice among several needs a word.
_NAME_THEIR_MODELS = ("show", "diff", "compat")


def telling_names(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: object) -> None:
        import logging

        told: set[str] = set()

        def tell(record: logging.LogRecord) -> bool:
            if (message := record.getMessage()) not in told:
                told.add(message)
                warn(message)
            return False

        is_named = command.__name__ in _NAME_THEIR_MODELS and arguments.get("b", "") is not None
        is_plain = is_named and arguments.get("format") == "table"
        log = logging.getLogger("catalog.names")
        log.setLevel(logging.INFO if is_plain else logging.DEBUG)
        log.addFilter(tell)
        try:
            command(**arguments)
        finally:
            log.removeFilter(tell)
            log.setLevel(logging.NOTSET)

    # What a visitor types in the browser is no news for the server's terminal.
    return command if command.__name__ == "serve" else run
