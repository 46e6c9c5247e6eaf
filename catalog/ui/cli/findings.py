"""Prints what `check` found, what `--fix` did, and the patch of `--diff`."""

import sys
from collections.abc import Iterator
from itertools import islice

import typer

from catalog.api import Catalog
from catalog.core.text import counted, printable, storable
from catalog.records import Finding
from catalog.results import AfterFix, Findings
from catalog.ui.cli.failures import BAD_NEWS, NOT_DONE
from catalog.ui.cli.output import Output, print_lines, warn
from catalog.ui.text import findings as render
from catalog.ui.text import fixes


def print_findings(found: Findings, output: Output, written_baseline: str | None) -> None:
    def table() -> Iterator[str]:
        accepted = counted(found.accepted, "finding")
        if written_baseline is not None:
            file = printable(storable(written_baseline))
            yield f"Accepted {accepted} in {file}."
        elif found.accepted and not found:
            yield from render.data_lines(found)
            yield f"Nothing new{render.in_checked(found)}. The baseline accepts {accepted}."
        else:
            yield from render.findings(found, output.limit())
            yield from [f"The baseline accepts {found.accepted:,} more."] if found.accepted else []

    output.records(Finding, found, table)


def print_annotations(found: Findings, format: str, limit: int | None) -> None:
    from catalog.checks.project.places import Places
    from catalog.core.serialize.json_text import write_object
    from catalog.ui.text.annotations import github_lines, sarif_log

    places, rows = Places(), zip(found, found.paths, found.lines, strict=True)
    placed = [(row[0], places.of(*row)) for row in islice(rows, limit)]
    if format == "sarif":
        write_object(sys.stdout.buffer, sarif_log(placed, Catalog().rules()))
    else:
        sys.stdout.buffer.writelines(f"{line}\n".encode() for line in github_lines(placed))


def report_fixes(found: AfterFix, output: Output, *, dry: bool, hook: bool) -> None:
    """Report the fixes, and exit unless the remaining findings are to decide the exit status."""
    is_table = output.format == "table"
    if dry and is_table:
        _print_patch(found.patch)
    if is_table and not dry:
        print_lines(["", *fixes.summary(found.mends, dry)])
    else:
        sys.stdout.flush()
        for line in fixes.summary(found.mends, dry):
            warn(line)
    sys.stdout.flush()
    for problem in found.refused:
        warn(fixes.refusal(problem))
    if found.refused:
        raise typer.Exit(NOT_DONE)
    if dry:
        raise typer.Exit(BAD_NEWS if found.patch else 0)
    if hook and any(mend.originals for mend in found.mends):
        warn("Files were changed. Look at them, add them, and commit again.")
        raise typer.Exit(BAD_NEWS)


def _print_patch(patch: bytes) -> None:
    if sys.stdout.isatty():
        for line in fixes.escaped_patch(patch):
            print(line)
    else:
        sys.stdout.buffer.write(patch)
