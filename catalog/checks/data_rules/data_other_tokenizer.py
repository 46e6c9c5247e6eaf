"""A row's ids seem to come from another tokenizer.

Fires for an id that fits the embedding but has no token. It also decodes the start of each row of
ids and encodes that text again. A tokenizer gives nearly all of its own ids back, while those of
another decode to scraps that it would split otherwise. Ids that were sampled from a model, or made
with dropout, may differ too. Two tokenizers that differ in only a few ids are not told apart.

Why it matters: The model is trained on noise, and nothing fails.

Fix: Tokenize the dataset again with this model's tokenizer, and clear any cache of the old ids.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import Fed, FedRow

_TELLING_SHARE = 0.1
_TOKENS_QUOTED = 16


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    end = training.model.token_end
    for fed in row.sequences:
        if fed.text is None and fed.ids:
            if end and (highest := max(fed.ids)) >= end:
                yield Fault(partial("it has id {}, for which there is no token".format, highest))
            elif row.share_changed >= _TELLING_SHARE:
                yield Fault(partial(_example, fed, row.share_changed, training))


def _example(fed: Fed, share: float, training: Training) -> str:
    start = excerpt(training.text_of(fed.ids[:_TOKENS_QUOTED]))
    return f"it starts {start}, and {share:.0%} of its ids change if its text is encoded again"


@data_rule("warning", find, follows=("data-id-out-of-range",))
def check(fault: FileFault) -> Iterator[Diagnostic]:
    yield fault.diagnostic(
        "the ids seem to come from another tokenizer",
        "tokenize the dataset again with this model's tokenizer, and clear any cache of old ids",
    )
