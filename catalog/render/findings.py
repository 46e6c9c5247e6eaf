"""Findings, and the rules that make them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from catalog.domain.model import SEVERITIES
from catalog.domain.text import counted, printable
from catalog.records import Finding, Rule
from catalog.render.table import Heading, more_rows, name_cell, prose, table


def finding_lines(finding: Finding, with_model: bool, indent: str = "") -> Iterator[str]:
    model = [name_cell(finding.model)] if with_model else []
    place = ": ".join(filter(None, [*model, finding.file, finding.key]))
    yield Heading(printable(f"{indent}{finding.severity} {finding.rule}  {place}".rstrip()))
    yield from prose(finding.message, f"{indent}  ")
    yield from prose(finding.fix, f"{indent}  Fix: ")


def findings(found: Sequence[Finding], limit: int | None) -> Iterator[str]:
    if not found:
        yield "Nothing found."
        return
    shown = found[:limit]
    for finding in shown:
        yield from finding_lines(finding, with_model=True)
    yield from more_rows(len(shown), len(found))
    counts = Counter(finding.severity for finding in found)
    kinds = ", ".join(counted(counts[s], s, s if s == "info" else None) for s in SEVERITIES)
    models = counted(len({finding.model for finding in found}), "model")
    yield ""
    yield f"{kinds} in {models}. `tokcat rules RULE` explains a rule."


def rules(found: Sequence[Rule]) -> Iterator[str]:
    return table(("rule", "severity", "summary"), ((r.name, r.severity, r.summary) for r in found))


def rule(found: Rule) -> Iterator[str]:
    yield Heading(f"{found.name} ({found.severity})")
    for label, text in (
        ("", found.summary),
        ("When: ", found.explanation),
        ("What goes wrong: ", found.consequence),
        ("Fix: ", found.fix),
    ):
        yield ""
        yield from prose(" ".join(text.split()), label, "")
