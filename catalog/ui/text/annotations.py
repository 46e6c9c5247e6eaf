"""Findings as the workflow commands of GitHub Actions."""

from collections.abc import Iterable, Iterator

from catalog.checks.project.places import FileLine
from catalog.core.text import printable, storable
from catalog.records import Finding

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def github_lines(placed: Iterable[tuple[Finding, FileLine]]) -> Iterator[str]:
    for finding, place in placed:
        properties = {"title": f"tokcat ({finding.rule})"}
        if place.exists:
            properties["file"] = printable(storable(place.file.as_posix()))
            properties["line"] = str(place.line)
        listed = ",".join(f"{k}={value.translate(_IN_PROPERTY)}" for k, value in properties.items())
        level = "notice" if finding.severity == "info" else finding.severity
        yield f"::{level} {listed}::{full_message(finding).translate(_IN_MESSAGE)}"


def full_message(finding: Finding) -> str:
    """Return the message with its model, file and fix, since a job's log shows nothing else."""
    where = ": ".join(filter(None, [finding.model, finding.file, finding.key]))
    return f"{printable(f'{where}: {finding.message}')}\nFix: {printable(finding.fix)}"
