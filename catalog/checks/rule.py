"""What a rule is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec.structs import replace

from catalog.core.edits import Fixable
from catalog.core.model import SEVERITIES, Defect, Gap, Severity

Checked = TypeVar("Checked")
"""What a rule reads: a Subject, or a FineTune."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RuleDefinition(Generic[Checked]):
    name: str
    severity: Severity
    """The usual one, which is also the worst."""
    summary: str
    explanation: str
    """What fires the rule, what does not, and when the severity is lower."""
    consequence: str
    fix: str
    fixable: Fixable | None = None
    """The best that a finding can be. None if the fix is always advice."""
    needs: tuple[Gap, ...] = ("files",)
    """What it cannot run without. If it is selected and one of these is hidden, a check fails."""
    check: Callable[[Checked], Iterable[Defect]]

    def defects(self, model: Checked) -> Iterator[Defect]:
        for found in self.check(model):
            milder = max(found.severity, self.severity, key=SEVERITIES.index)
            # What is only worth knowing may be deliberate, so takes judgement to change.
            fixable = "unsafe" if found.fixable and milder == "info" else found.fixable
            yield replace(found, rule=self.name, severity=milder, fixable=fixable)
