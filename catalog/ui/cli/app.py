"""Puts the commands together."""

import copy
import gc
import io
import os
import sys
from typing import Annotated

import typer

from catalog.ui.cli.commands import (
    ask,
    chat,
    check,
    compare,
    export,
    history,
    ingest,
    manage,
    serve,
    split,
    sql,
)
from catalog.ui.cli.data_files import TakesDataFiles
from catalog.ui.cli.failures import NOT_DONE, reporting_failures
from catalog.ui.cli.names import reporting_name_choices
from catalog.ui.cli.negative_ids import TakesNegativeIds
from catalog.ui.cli.options import Db
from catalog.ui.cli.other_words import KnowsOtherWords
from catalog.ui.cli.output import warn
from catalog.ui.cli.plain_values import Command

# Plain help starts faster than Rich's, and leaves a token such as [bold] as it is.
app = typer.Typer(
    name="tokcat",
    cls=KnowsOtherWords,
    rich_markup_mode=None,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

_PARSERS: dict[object, type[Command]] = {
    check.check: TakesDataFiles,
    split.decode: TakesNegativeIds,
}

for command in (
    ingest.ingest,
    ask.models,
    ask.show,
    ask.tokens,
    ask.search,
    ask.shared,
    compare.conflicts,
    compare.diff,
    compare.compat,
    compare.families,
    history.log,
    split.encode,
    split.decode,
    split.count,
    chat.chat,
    chat.templates,
    check.check,
    check.rules,
    sql.sql,
    sql.schema,
    manage.stats,
    manage.remove,
    history.trim,
    export.export,
    serve.serve,
):
    kind = _PARSERS.get(command, Command)
    app.command(command.__name__, cls=kind)(reporting_failures(reporting_name_choices(command)))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tokcat {version('tokenizer-catalog')}")
        raise typer.Exit


@app.callback()
def tokcat(
    context: typer.Context,
    db: Db = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Ingest the tokenizer files of many models into SQLite, and ask questions across them.

    \b
    Examples:
      tokcat ingest models/
      tokcat shared pad
      tokcat check ./my-fine-tune

    Exit status: 0 for success; 1 if the command ran and found a problem; 2 if it could not run.
    """
    if db and context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"db": db}}


def _open_closed_streams() -> None:
    """Open any closed standard stream, or the catalog could get its number and be printed into."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode, encoding="utf-8", errors="replace")  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)


def _app_for(first_word: list[str]) -> typer.Typer:
    """Leave out the commands that were not named, or Typer would build them all to run one."""
    named = [each for each in app.registered_commands if [each.name] == first_word]
    narrowed = copy.copy(app)
    narrowed.registered_commands = named or app.registered_commands
    return narrowed


def run() -> None:
    _open_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # On Windows, Typer would take every argument for a path, and expand `*` and `%NAME%` in it.
        _app_for(sys.argv[1:2])(prog_name="tokcat", windows_expand_args=False)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        # Python's own status for this is 1, which a script would take for an answer.
        warn(
            f"Error: {error!a:.300}. This is a bug. PYTHONDEVMODE=1 shows where; please report it."
        )
        sys.exit(NOT_DONE)
    finally:
        # Freezing spares the interpreter a last garbage collection at exit.
        gc.freeze()
