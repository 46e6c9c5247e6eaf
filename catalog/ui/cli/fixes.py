"""Tells what `check --fix` did, or prints the patch of `--diff`."""

import sys

import typer

from catalog.results import AfterFix
from catalog.ui.cli.failures import BAD_NEWS, NOT_DONE
from catalog.ui.cli.output import Output, print_lines, warn
from catalog.ui.text import fixes as render


def report_fixes(found: AfterFix, output: Output, *, dry: bool, hook: bool) -> None:
    """Ends the command, unless the findings that are left are to give the exit status."""
    is_table = output.format == "table"
    if dry and is_table:
        _print_patch(found.patch)
    if is_table and not dry:
        print_lines(["", *render.mends(found.mends, dry)])
    else:
        sys.stdout.flush()
        for line in render.mends(found.mends, dry):
            warn(line)
    sys.stdout.flush()
    for problem in found.refused:
        warn(render.refusal(problem))
    if found.refused:
        raise typer.Exit(NOT_DONE)
    if dry:
        raise typer.Exit(BAD_NEWS if found.patch else 0)
    if hook and any(mend.originals for mend in found.mends):
        warn("Files were changed. Look at them, add them, and commit again.")
        raise typer.Exit(BAD_NEWS)


def _print_patch(patch: bytes) -> None:
    if sys.stdout.isatty():
        for line in render.harmless_patch(patch):
            print(line)
    else:
        sys.stdout.buffer.write(patch)
