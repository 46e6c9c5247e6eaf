"""A row is longer than the model can take, even after truncation.

Fires when both `--max-length` and the row are longer than the model's limit. That limit is the
number of positions in the model's config, or else its `model_max_length`.

Why it matters: A model with learned positions crashes on the row. One with rotary positions takes
it, but was not trained on such lengths.

Fix: Shorten, split or drop the rows, unless you mean to extend the model's context.
"""

from collections.abc import Iterator

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    most = training.model.most_tokens
    longest = max((len(fed.ids) for fed in row.sequences), default=0)
    if most and longest > most.tokens and training.is_kept(most.tokens):
        yield Fault(lambda: f"it has {longest} tokens")


@data_rule("warning", find)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    if most := fault.model.most_tokens:
        yield fault.diagnostic(
            f"the row is longer than the model's limit of {most.tokens} tokens ({most.source}), "
            "even after truncation",
            "shorten, split or drop these rows, unless you mean to extend the model's context",
        )
