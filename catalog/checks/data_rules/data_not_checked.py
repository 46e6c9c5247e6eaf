"""Some rows were checked only in part.

Fires where it is unknown which tokens of a row are trained on. Either the template has no
`{% generation %}` blocks and its turns cannot be told apart, or the labels are those of an
encoder-decoder model. It also fires where no file gives the model's stop token, or the size of its
embedding or vocabulary. Rows that could not be tokenized at all are an error of `not-checked`.

Why it matters: A masked or missing stop token, or a row with nothing to train on, goes unreported.

Fix: Give `--response-template`, or check with the model's whole folder.
"""

from collections.abc import Iterator

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow

_WHAT_AND_FIX = {
    "trained": (
        "it is unknown which tokens are trained on, so masks and stop tokens were not checked",
        "give the text that starts an answer with --response-template, or use a template with "
        "{% generation %} blocks",
    ),
    "labels": (
        "the labels are a separate target text, so only the range of their ids was checked",
        "none is needed for an encoder-decoder model",
    ),
    "stop": ("the stop token was not checked", "give the model an eos_token"),
}


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for fed in row.sequences:
        if fed.trained is None and fed.trained_by == "labels":
            yield Fault(lambda: "it does not have one label for each id", "labels")
        elif fed.trained is None:
            yield Fault(lambda: "the assistant's turns cannot be found in its text", "trained")
        elif training.model.is_decoder and not training.model.stop_ids:
            yield Fault(lambda: "no file of the model says at which token it stops", "stop")


@data_rule("info", find, follows=("data-labels-differ", "data-unknown-role"))
def check(fault: FileFault) -> Iterator[Diagnostic]:
    yield fault.diagnostic(*_WHAT_AND_FIX[fault.kind], shows_row=False)
