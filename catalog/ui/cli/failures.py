"""Turns whatever stops a command into one message and an exit status."""

import errno
import functools
import os
import sys
from collections.abc import Callable
from contextlib import suppress

import typer

from catalog.errors import CatalogError
from catalog.ui.cli.output import warn

BAD_NEWS = 1
NOT_DONE = 2
# These are the statuses that a shell reports for a process ended by SIGINT or SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


def reporting_failures(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: object) -> None:
        try:
            try:
                command(**arguments)
            finally:
                sys.stdout.flush()
        except CatalogError as error:
            warn(f"Error: {error}")
            raise typer.Exit(NOT_DONE) from None
        except KeyboardInterrupt:
            # Python marks an interrupt that passed through `exec` as unhandled, and would end by
            # the signal instead of with our status. The next `exec` clears the mark.
            exec("")
            warn("Interrupted.")
            raise typer.Exit(INTERRUPTED) from None
        except OSError as error:
            _discard_output()
            if _is_closed_pipe(error):
                raise typer.Exit(PIPE_CLOSED) from None
            warn(f"Error: {_place_of(error)}: {error.strerror}")
            raise typer.Exit(NOT_DONE) from None

    return run


def _is_closed_pipe(error: OSError) -> bool:
    as_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or as_on_windows


def _place_of(error: OSError) -> object:
    # A FileNotFoundError without a file name comes from `getcwd`.
    unnamed = "the working folder" if isinstance(error, FileNotFoundError) else "the output"
    return error.filename or unnamed


def _discard_output() -> None:
    """Redirect standard output to nowhere, or Python's flush at exit would fail again."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
