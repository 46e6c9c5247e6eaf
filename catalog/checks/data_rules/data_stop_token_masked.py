"""A row has its stop token, but that token is masked out of the loss.

Fires where an answer is trained on, but the stop token after it is left out by the labels, the
row's masks or the template's `{% generation %}` blocks. The usual cause is a collator that masks
every pad id, in a model whose pad token is its eos.

Why it matters: The model never learns to stop, although the loss looks fine.

Fix: Mask padding by its position and not by its id, or give the model a pad token of its own.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import IDS_AT_FAULT, data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import Fed, FedRow
from catalog.core.wording import shown

# A space or a line break may come between an answer and its stop token.
_FARTHEST = 2


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for fed in row.sequences if training.learns_to_stop else ():
        if fed.trained_by not in ("labels", "generation blocks"):
            continue
        for run in fed.trained or ():
            after = range(run[1], min(run[1] + _FARTHEST, len(fed.ids)))
            stop = next((at for at in after if fed.ids[at] in training.model.stop_ids), None)
            if stop is not None and training.stop_at_end(fed, run) is None:
                cause = "pad" if fed.ids[stop] == training.model.pad_id else "labels"
                subject = cause if fed.trained_by == "labels" else "template"
                yield Fault(partial(_example, fed, stop, training), subject=subject)


def _example(fed: Fed, stop: int, training: Training) -> str:
    [token] = training.tokens_of(fed.ids[stop : stop + 1])
    return (
        f"{shown(token)} (id {fed.ids[stop]}) is masked after {training.quoted_before(fed, stop)}"
    )


_FIXES = {
    "pad": "rebuild the labels, and mask padding by the attention mask and not by its id, since "
    "this token is also the pad token",
    "labels": "rebuild the labels so that each answer's stop token is not -100",
    "template": "in the chat template, write the stop token before {% endgeneration %}",
}


@data_rule("warning", find, follows=IDS_AT_FAULT)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    what = "the stop token is masked, so the model does not learn to stop"
    yield fault.diagnostic(what, _FIXES[fault.found.subject])
