"""A row of a dataset cannot be read, or does not have the shape of the others.

Fires for invalid JSON, a missing column, a value of the wrong type, a message without a role, and a
row over the size limit. The other rows are still checked.

Why it matters: Loading the dataset fails, or the trainer stops when it reaches the row.

Fix: Correct the rows, or remove them.
"""

from collections.abc import Iterator

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    if (problem := row.problem) and problem.kind == "broken":
        yield Fault(lambda: problem.cause)


@data_rule("error", find)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    yield fault.diagnostic(
        "the row cannot be used", "correct or remove these rows", shows_row=False
    )
