"""Truncation removes the end of a row, and with it the stop token.

Rows are truncated at `--max-length`, or else at the model's own limit. A row does not count if it
loses only tokens that are not trained on, such as the line break after its stop token. For a model
that does not generate text, the severity is info.

Why it matters: The model sees answers that never end, and learns to run on. The longer an answer,
the less likely it is to stop.

Fix: Raise the maximum length as far as the model allows, and shorten, split or drop longer rows.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.advice.lengths import length_advice
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic, Severity
from catalog.core.training import Fed, FedRow


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for fed in row.sequences:
        if training.is_kept(len(fed.ids) - 1):
            continue
        run = fed.trained[-1] if fed.trained else (0, len(fed.ids))
        stop = training.stop_at_end(fed, run)
        if not training.is_kept(run[1] - 1 if stop is None else stop):
            yield Fault(partial(_example, fed, training))


def _example(fed: Fed, training: Training) -> str:
    last = training.quoted_before(fed, training.max_length or 0)
    return f"it has {len(fed.ids)} tokens, and is cut after {last}"


@data_rule(
    "warning",
    find,
    follows=("data-nothing-trained", "data-response-template-missing", "data-pair-equal"),
)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    lost = "the end, and with it the stop token" if fault.model.is_decoder else "the end"
    severity: Severity = "warning" if fault.model.generates else "info"
    yield fault.diagnostic(f"{fault.truncation} removes {lost}", length_advice(fault), severity)
