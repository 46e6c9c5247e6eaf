"""Declares a rule: a function named `check`, and the docstring of its module."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec.structs import replace

from catalog.checks.causes import Report, unexplained
from catalog.core.edits import Fixable
from catalog.core.model import SEVERITIES, Cause, Diagnostic, Gap, Severity

if TYPE_CHECKING:
    from catalog.records import Rule

Checked = TypeVar("Checked")
"""What a rule reads: a ModelFacts, a FineTune, or a FileFault."""


@dataclass(frozen=True, slots=True)
class RuleDefinition(Generic[Checked]):
    check: Callable[[Checked], Iterable[Report]]
    name: str
    severity: Severity
    fixable: Fixable | None
    needs: tuple[Gap, ...]
    follows: tuple[str, ...]

    def page(self) -> "Rule":
        """Return the rule's entry in the manual, from the four paragraphs of its docstring."""
        # Workers run rules, and would spend a tenth of their start on importing the records.
        from catalog.records import Rule

        # `python -OO` drops docstrings, so this one is read from the source.
        source = inspect.getsource(sys.modules[self.check.__module__])
        paragraphs = (ast.get_docstring(ast.parse(source)) or "").split("\n\n")
        summary, explanation, consequence, fix = (" ".join(p.split()) for p in paragraphs)
        consequence, fix = consequence.removeprefix("Why it matters: "), fix.removeprefix("Fix: ")
        return Rule(self.name, self.severity, summary, explanation, consequence, fix, self.fixable)

    def diagnostics(self, reports: Iterable[Report], reported: Set[Cause]) -> list[Diagnostic]:
        """Make findings of what `check` yields."""
        return list(map(self._with_own_fields, unexplained(reports, reported)))

    def _with_own_fields(self, found: Diagnostic) -> Diagnostic:
        milder = max(found.severity, self.severity, key=SEVERITIES.index)
        # What is only worth knowing may be deliberate, so changing it takes judgement.
        fixable = "unsafe" if found.fixable and milder == "info" else found.fixable
        return replace(found, rule=self.name, severity=milder, fixable=fixable)


def rule(
    severity: Severity,
    *,
    fixable: Fixable | None = None,
    needs: tuple[Gap, ...] = ("files",),
    follows: tuple[str, ...] = (),
) -> Callable[[Callable[[Checked], Iterable[Report]]], RuleDefinition[Checked]]:
    """Declare the rule that is named after the function's module.

    `severity` is the gravest that its findings have, and `fixable` the best that their fixes are.
    `needs` is what it cannot run without. If the rule is selected and cannot run, a check fails.
    `follows` names the rules whose findings can be the cause of the `Symptoms` that it yields.
    """

    def define(check: Callable[[Checked], Iterable[Report]]) -> RuleDefinition[Checked]:
        name = check.__module__.rpartition(".")[2].replace("_", "-")
        return RuleDefinition(check, name, severity, fixable, needs, follows)

    return define
