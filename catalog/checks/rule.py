"""What a rule is, and what it hands back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from catalog.checks.subject import Subject
from catalog.domain.model import Defect, Severity


@dataclass(frozen=True, slots=True, kw_only=True)
class Fault:
    file: str | None
    key: str | None
    message: str
    fix: str
    severity: Severity | None = None
    """None stands for the rule's usual severity."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RuleDefinition:
    name: str
    severity: Severity
    """The usual one, which is also the worst."""
    summary: str
    explanation: str
    """What fires the rule, what does not, and when the severity is lower."""
    consequence: str
    fix: str
    check: Callable[[Subject], Iterable[Fault]]

    def defect(self, found: Fault) -> Defect:
        severity = found.severity or self.severity
        return Defect(self.name, severity, found.file, found.key, found.message, found.fix)
