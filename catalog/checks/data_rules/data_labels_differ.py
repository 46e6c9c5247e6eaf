"""A row's labels do not match its `input_ids`.

For a causal language model, each label must be -100 or the id at the same position, because the
model shifts the labels itself. It is an error if the two lists differ in length.

Why it matters: Labels that are already shifted teach the model to predict the token after next.

Fix: Copy `input_ids` to `labels` without shifting them, and use -100 for tokens not to train on.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.dataset import Ids
from catalog.core.model import Diagnostic
from catalog.core.text import counted
from catalog.core.training import FedRow


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for fed in row.sequences if training.model.is_decoder else ():
        if not isinstance(fed.sample, Ids) or (labels := fed.sample.labels) is None:
            continue
        if fed.trained is None:
            counts = f"it has {counted(len(fed.ids), 'id')} and {counted(len(labels), 'label')}"
            yield Fault(partial(str, counts), "number")
        for start, end in fed.trained or ():
            if list(labels[start:end]) != list(fed.ids[start:end]):
                yield Fault(partial(_example, fed.ids[start:], labels[start:end]), "values")
                break


def _example(ids: Sequence[int], labels: Sequence[int]) -> str:
    if len(labels) > 1 and list(labels[:-1]) == list(ids[1 : len(labels)]):
        return "each label is the next id, so they are already shifted"
    token_id, label = next(pair for pair in zip(ids, labels, strict=False) if pair[0] != pair[1])
    return f"id {token_id} has the label {label}"


@data_rule("error", find, follows=("data-id-out-of-range",))
def check(fault: FileFault) -> Iterator[Diagnostic]:
    yield fault.diagnostic(
        "the labels do not match the ids",
        "copy input_ids to labels without shifting them, and use -100 for tokens not to train on",
        "error" if fault.kind == "number" else "warning",
    )
