"""Prints what `check` found, what `--fix` did, and the patch of `--diff`."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import typer

from catalog.api import Catalog
from catalog.core.text import counted, printable, storable
from catalog.queries.check.triage import counts_by_rule, gravest_first
from catalog.records import Finding, RuleCount
from catalog.results import AfterFix, Findings
from catalog.ui.cli.failures import BAD_NEWS, NOT_DONE
from catalog.ui.cli.output import Output, print_lines, warn
from catalog.ui.text import findings as render
from catalog.ui.text import fixes
from catalog.ui.text.table import more_rows

_ANNOTATIONS_SHOWN = 10


def baseline_notes(found: Findings, read: str | None, written: str | None) -> list[str]:
    """Say how many findings a baseline took, and name the file, since that lists them."""
    accepted = counted(found.accepted, "finding")
    if written is not None:
        return [f"Accepted {accepted} in {printable(storable(written))}."]
    if not found.accepted:
        return []
    accepted = counted(found.accepted, "more finding") if found else accepted
    return [f"The baseline accepts {accepted}, listed in {printable(storable(read or ''))}."]


def print_findings(found: Findings, output: Output, notes: list[str]) -> None:
    output.records(Finding, found, lambda: chain(render.findings(found, output.limit()), notes))


def print_statistics(found: Findings, output: Output, notes: list[str]) -> None:
    counts = counts_by_rule(found)

    def table() -> Iterator[str]:
        shown = counts[: output.limit(in_a_table=len(counts))]
        if counts:
            yield from [*render.counts_table(shown), *more_rows(len(shown), len(counts)), ""]
        yield from [*render.closing_lines(found), *notes]

    output.records(RuleCount, counts, table)


def print_report(
    found: Findings, output: Output, notes: list[str], *, has_failed: bool | None, statistics: bool
) -> None:
    from catalog.ui.text.report import report

    text = report(
        found,
        {rule.name: rule.summary for rule in Catalog().rules()} if found else {},
        notes,
        has_failed=has_failed,
        limit=0 if statistics else output.limit(),
        fold=output.asked_limit != 0,
    )
    sys.stdout.buffer.write(text.encode())


def print_annotations(found: Findings, format: str, output: Output) -> None:
    from catalog.checks.project.places import Places
    from catalog.ui.text.annotations import github_lines
    from catalog.ui.text.sarif import log_within_limits, sarif_log

    places = Places()
    placed = [
        (found[at], places.of(found[at], found.paths[at], found.lines[at]))
        for at in gravest_first(found)[: output.limit()]
    ]
    if format == "sarif" and output.asked_limit is not None:
        sys.stdout.buffer.write(sarif_log(placed, Catalog().rules()))
        return
    if format == "sarif":
        log, kept = log_within_limits(placed, Catalog().rules())
        sys.stdout.buffer.write(log)
        if kept < len(placed):
            sys.stdout.flush()
            warn(
                f"The log has the gravest {kept:,} of {len(placed):,} findings, since GitHub "
                "refuses a larger one. `-n 0` writes all."
            )
        return
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in github_lines(placed))
    if max(Counter(f.severity for f, _ in placed).values(), default=0) > _ANNOTATIONS_SHOWN:
        sys.stdout.flush()
        warn(
            f"GitHub shows only the first {_ANNOTATIONS_SHOWN} annotations of each level. The rest "
            "are in this log, and `--format markdown` gives a report for the job summary."
        )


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
    if is_table and found.git_filters:
        warn(fixes.how_to_apply(found.git_filters))
    for problem in found.refused:
        warn(fixes.refusal(problem))
    if found.refused:
        raise typer.Exit(NOT_DONE)
    if dry:
        raise typer.Exit(BAD_NEWS if found.patch else 0)
    if hook and any(mend.originals for mend in found.mends):
        warn("Files were changed. Review them, `git add` them, and commit again.")
        raise typer.Exit(BAD_NEWS)


def _print_patch(patch: bytes) -> None:
    if sys.stdout.isatty():
        for line in fixes.escaped_patch(patch):
            print(line)
    else:
        sys.stdout.buffer.write(patch)
