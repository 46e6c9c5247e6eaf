"""The chat template raises an error for a row.

Renders each conversation with the model's template. Templates commonly refuse a system message,
two turns of one role in a row, several tool calls at once, and content that is missing or is a list
of parts. A row with an unknown role is left to `data-unknown-role`.

Why it matters: The trainer stops with that error when it prepares the dataset.

Fix: Change the rows as the template's message says, or train with a template that takes them.
"""

from collections.abc import Iterator

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    if (problem := row.problem) and problem.kind == "refused":
        yield Fault(lambda: problem.cause)


@data_rule("error", find, follows=("data-unknown-role",))
def check(fault: FileFault) -> Iterator[Diagnostic]:
    fix = "change these rows so that the template takes them, or train with a template that does"
    yield fault.diagnostic("the chat template refuses the conversation", fix)
