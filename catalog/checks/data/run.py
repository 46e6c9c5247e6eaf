"""Runs the rules about datasets on a batch of rows, and makes findings of a whole file's faults."""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

from catalog.checks import data_rules
from catalog.checks.data.faults import CheckedRows, FaultyRows, FileFault
from catalog.checks.data.rule import DataRule
from catalog.checks.data.training import Training
from catalog.checks.registry import causes_first
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow


def check_rows(rows: Iterable[FedRow], training: Training) -> CheckedRows:
    checked, rules, stop_ids = CheckedRows(), _rules(), training.model.stop_ids
    for row in rows:
        checked.rows += 1
        if row.sequences:
            first = row.sequences[0]
            checked.lengths[max(len(fed.ids) for fed in row.sequences)] += 1
            checked.trained_by.add(first.trained_by)
            checked.rows_with_a_stop += first.text is None and not stop_ids.isdisjoint(first.ids)
        at_fault: set[str] = set()
        for rule in rules:
            if not at_fault or at_fault.isdisjoint(rule.follows):
                for fault in rule.find(row, training):
                    at_fault.add(rule.name)
                    if not (found := checked.faults.get((rule.name, fault.kind))):
                        found = FaultyRows(fault.example(), fault.subject, row.row.line)
                        checked.faults[rule.name, fault.kind] = found
                    if found.last != row.row.number:
                        found.last = row.row.number
                        found.add([row.row.number], 1)
    return checked


def diagnostics_of(file: CheckedRows, fault_of: Callable[..., FileFault]) -> Iterator[Diagnostic]:
    """`fault_of` makes a FileFault from its `kind`, `found` and `file`."""
    rules = {rule.name: rule for rule in _rules()}
    for (name, kind), found in sorted(file.faults.items(), key=lambda item: item[0]):
        yield from rules[name].diagnostics(fault_of(kind=kind, found=found, file=file), frozenset())


def _rules() -> tuple[DataRule, ...]:
    return cast(tuple[DataRule, ...], causes_first(data_rules))
