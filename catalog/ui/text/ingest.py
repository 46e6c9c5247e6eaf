"""What an ingest did, and what it could not read."""

from collections.abc import Iterator

from catalog.core.text import counted, printable
from catalog.records import IngestReport
from catalog.ui.text.wrap import prose

_SPARE_FILES_NAMED = 3


def summary(report: IngestReport, limit: int | None) -> Iterator[str]:
    counts = {"added": report.added, "changed": report.changed, "unchanged": report.unchanged}
    rarer = {"moved": report.moved, "removed": report.removed, "stale": report.stale}
    counts |= {what: count for what, count in rarer.items() if count}
    models = ", ".join(f"{count:,} {what}" for what, count in counts.items())
    yield f"{models}; {counted(report.refused, 'file')} refused."
    for event in report.changes[:limit]:
        verb = "" if event.change == "changed" else f"{event.change}, "
        yield from prose(printable(f"{event.model}: {verb}{event.summary}"), "  ")
    if len(report.changes[:limit]) < len(report.changes):
        yield "  … and more, which `tokcat log` shows."
    if report.gone:
        gone = f"The files of {counted(report.gone, 'model')} are gone."
        yield f"{gone} --prune removes such models, and keeps their history."
    if not (report.added or report.changed or report.unchanged or report.moved):
        yield "No tokenizer file was found."
    holds = f"The catalog has {counted(report.models, 'model')}"
    if report.errors or report.warnings:
        found = f"{counted(report.errors, 'error')} and {counted(report.warnings, 'warning')}"
        yield f"{holds}, with {found}: see `tokcat check`."
    else:
        yield f"{holds}."


def problems(report: IngestReport, limit: int | None) -> Iterator[str]:
    for label, is_spare, most in (
        ("refused", False, limit),
        ("refused, but not needed", True, limit and _SPARE_FILES_NAMED),
    ):
        found = [problem for problem in report.problems if problem.spare is is_spare]
        for problem in found[:most]:
            yield printable(f"{label}: {problem.path}: {problem.cause}")
        if more := len(found) - len(found[:most]):
            yield f"{label}: {counted(more, 'more file')}; --limit 0 names them all"
