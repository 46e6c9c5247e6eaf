"""Declares a rule about datasets: `find` looks at one row, and `check` words the finding."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from catalog.checks.causes import Report
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.training import Training
from catalog.checks.rule import RuleDefinition, rule
from catalog.core.model import Severity
from catalog.core.training import FedRow

Find = Callable[[FedRow, Training], Iterable[Fault]]

IDS_AT_FAULT = ("data-id-out-of-range", "data-other-tokenizer", "data-labels-differ")
"""The rules after whose findings a row's ids or labels say nothing about its stop token."""


@dataclass(frozen=True, slots=True)
class DataRule(RuleDefinition[FileFault]):
    find: Find


def data_rule(
    severity: Severity, find: Find, *, follows: tuple[str, ...] = ()
) -> Callable[[Callable[[FileFault], Iterable[Report]]], DataRule]:
    """A rule passes over a row in which one of those that it `follows` has found a fault."""

    def define(check: Callable[[FileFault], Iterable[Report]]) -> DataRule:
        name = rule(severity)(check).name
        return DataRule(check, name, severity, None, ("data",), follows, find)

    return define
