"""Puts the commands together."""

import gc
import io
import sys
from typing import Annotated

import typer

from catalog.cli.commands import ask, check, compare, export, ingest, manage, serve, sql
from catalog.cli.failures import reporting_failures

# Plain help starts faster than Rich's, and leaves a token such as [bold] as it is.
app = typer.Typer(
    name="tokcat",
    rich_markup_mode=None,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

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
    check.check,
    check.rules,
    sql.sql,
    sql.schema,
    manage.stats,
    manage.remove,
    export.export,
    serve.serve,
):
    app.command()(reporting_failures(command))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tokcat {version('tokenizer-catalog')}")
        raise typer.Exit


@app.callback()
def tokcat(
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

    Exit status: 0 done; 1 done, with bad news; 2 not done.
    """


def run() -> None:
    # A command makes many objects and few cycles, so looking for cycles often is wasted time.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="tokcat")
    finally:
        # Spares the interpreter a last search of everything that is about to go anyway.
        gc.freeze()
