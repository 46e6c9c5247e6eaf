"""Runs the rules about datasets on a batch of rows, and makes findings of a whole file's faults."""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

from catalog.checks import data_rules
from catalog.checks.data import foreign
from catalog.checks.data.faults import CheckedRows, FaultyRows, FileFault
from catalog.checks.data.rule import DataRule
from catalog.checks.data.training import Training
from catalog.checks.registry import causes_first
from catalog.core.dataset import Text
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow


def check_rows(rows: Iterable[FedRow], training: Training) -> CheckedRows:
    checked, rules = CheckedRows(), _rules()
    for row in rows:
        _count(row, training, checked)
        at_fault: set[str] = set()
        is_suspected = False
        for rule in rules:
            if at_fault and not at_fault.isdisjoint(rule.follows):
                continue
            for fault in rule.find(row, training):
                holds = fault.holds
                if holds == "if foreign":
                    is_suspected = True
                else:
                    at_fault.add(rule.name)
                    if is_suspected and foreign.RULE in rule.follows:
                        holds = "unless foreign"
                if not (found := checked.faults.get(key := (rule.name, fault.kind, holds))):
                    found = FaultyRows(fault.example(), fault.subject, row.row.line)
                    checked.faults[key] = found
                if found.last != row.row.number:
                    found.last = row.row.number
                    found.add([row.row.number], 1)
    return checked


def _count(row: FedRow, training: Training, checked: CheckedRows) -> None:
    checked.rows += 1
    if not row.sequences:
        return
    first = row.sequences[0]
    checked.lengths[max(len(fed.ids) for fed in row.sequences)] += 1
    checked.trained_by.add(first.trained_by)
    if isinstance(first.sample, Text):
        checked.ended_texts += training.ends_in_stop(first.sample.text)
    elif first.text is None:
        end, stop_ids = training.before_padding(first, (0, len(first.ids))), training.model.stop_ids
        checked.packed_rows += not stop_ids.isdisjoint(first.ids[: max(end - 1, 0)])
        checked.padded_rows += len(first.ids) - end > (training.model.pad_id in stop_ids)
        checked.signs = checked.signs.plus(foreign.signs_of(row, training))


def diagnostics_of(file: CheckedRows, fault_of: Callable[..., FileFault]) -> Iterator[Diagnostic]:
    """`fault_of` makes a FileFault from its `kind`, `found` and `file`."""
    rules = {rule.name: rule for rule in _rules()}
    for (name, kind), found in sorted(foreign.faults_that_hold(file).items()):
        reports = rules[name].check(fault_of(kind=kind, found=found, file=file))
        yield from rules[name].diagnostics(reports, frozenset())


def _rules() -> tuple[DataRule, ...]:
    return cast(tuple[DataRule, ...], causes_first(data_rules))
