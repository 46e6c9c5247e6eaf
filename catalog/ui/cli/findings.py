"""Prints what `check` found."""

import sys
from collections.abc import Iterator
from itertools import islice

from catalog.api import Catalog
from catalog.core.text import counted, printable, storable
from catalog.records import Finding
from catalog.results import Findings
from catalog.ui.cli.output import Output
from catalog.ui.text import findings as render


def print_findings(found: Findings, output: Output, written_baseline: str | None) -> None:
    def table() -> Iterator[str]:
        accepted = counted(found.accepted, "finding")
        if written_baseline is not None:
            file = printable(storable(written_baseline))
            yield f"Accepted {accepted} in {file}."
        elif found.accepted and not found:
            yield f"Nothing new{render.in_checked(found)}. The baseline accepts {accepted}."
        else:
            yield from render.findings(found, output.limit())
            yield from [f"The baseline accepts {found.accepted:,} more."] if found.accepted else []

    output.records(Finding, found, table)


def print_annotations(found: Findings, format: str, limit: int | None) -> None:
    from catalog.checks.project.places import Places
    from catalog.core.serialize.json_text import write_object
    from catalog.ui.text.annotations import github_lines, sarif_log

    places, pairs = Places(), zip(found, found.paths, strict=True)
    placed = [(finding, places.of(finding, path)) for finding, path in islice(pairs, limit)]
    if format == "sarif":
        write_object(sys.stdout.buffer, sarif_log(placed, Catalog().rules()))
    else:
        sys.stdout.buffer.writelines(f"{line}\n".encode() for line in github_lines(placed))
