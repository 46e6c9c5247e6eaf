"""The chosen and the rejected answer of a preference pair have the same ids.

Compares the two after truncation. They may be equal as they are written, differ only in what the
template or the tokenizer drops, or differ only in the part that is cut off.

Why it matters: The pair shows no preference, so it teaches nothing and still counts in the loss.

Fix: Raise the maximum length, or remove the pairs.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.advice.lengths import length_advice
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow
from catalog.loaders.templates.turns import shared_length


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    if len(row.sequences) != 2:
        return
    chosen, rejected = row.sequences
    if chosen.ids == rejected.ids:
        is_copy = chosen.sample == rejected.sample
        dropped = "they differ only in what the template or the tokenizer drops"
        why = "they are equal as written" if is_copy else dropped
        yield Fault(lambda: why, "equal", "" if is_copy else "dropped")
    elif chosen.ids[: training.max_length] == rejected.ids[: training.max_length]:
        shared = partial(shared_length, chosen.ids, rejected.ids)
        yield Fault(lambda: f"the two first differ after {shared()} tokens", "cut")


@data_rule("warning", find, follows=("data-unknown-role",))
def check(fault: FileFault) -> Iterator[Diagnostic]:
    if fault.kind == "cut":
        what = f"chosen and rejected are equal after {fault.truncation}"
        yield fault.diagnostic(what, length_advice(fault))
    else:
        keep = "use a template and a tokenizer that keep their difference, or "
        fix = f"{keep if fault.found.subject else ''}remove these pairs"
        yield fault.diagnostic("chosen and rejected have the same ids", fix)
