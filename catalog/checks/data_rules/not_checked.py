"""Reports, under the name of the rule for models, the rows that could not be made into ids."""

import re
from collections.abc import Iterator

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    if (problem := row.problem) and problem.kind == "not built":
        # A cause that starts so is about the model, and here "it" would be read as the row.
        yield Fault(lambda: re.sub("^it(?= has)", "the model", problem.cause))


@data_rule("error", find)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    yield fault.diagnostic(
        "nothing was checked, because the row could not be tokenized",
        "check with the tokenizer and the chat template that you will train with. If you train "
        "without a template, first write each row as your trainer will, in a `text` column",
        shows_row=False,
    )
