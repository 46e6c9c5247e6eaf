"""A row starts with two bos tokens.

Fires for ids that start with two, and for a text that starts with the bos token although the
tokenizer adds one as well. Such a text is most often a chat that was rendered beforehand. TRL 1.21
adds no second bos to it, but `tokenizer(text)` and other trainers do.

Why it matters: The model is trained with a start that it never sees at inference.

Fix: Take the bos off the texts, or encode them with `add_special_tokens=False`.
"""

from collections.abc import Iterator
from itertools import dropwhile, islice

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.dataset import Chat, Text
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow
from catalog.core.wording import shown


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    if training.model.bos is None:
        return
    token, bos = training.model.bos
    for fed in row.sequences:
        if isinstance(fed.sample, Text) and training.first_id == bos:
            if fed.sample.text.lstrip().startswith(token):
                yield Fault(lambda: f"its text starts with {shown(token)}", "text")
        elif fed.text is None:
            # Ids may be padded on the left, and then a bos that is the pad token tells nothing.
            unpadded = dropwhile(lambda id_: id_ == training.model.pad_id, fed.ids)
            if list(islice(unpadded, 2)) == [bos, bos]:
                yield Fault(lambda: f"its ids start with {bos}, {bos}", "ids", "ids")
        elif list(fed.ids[:2]) == [bos, bos] and fed.text.startswith(token * 2):
            made_by = "template" if isinstance(fed.sample, Chat) else "text"
            yield Fault(lambda: f"its ids start with {bos}, {bos}", "ids", made_by)


_FIXES = {
    "text": "take one bos token off the start of these texts",
    "template": "take the bos token off the first message, or out of the chat template if that "
    "writes it twice",
    "ids": "tokenize these rows again, with add_special_tokens=False if their text has the bos",
}


@data_rule("warning", find)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    if fault.kind == "text":
        yield fault.diagnostic(
            "the text starts with the bos token, and the tokenizer adds another. TRL 1.21 leaves "
            "the second out, but `tokenizer(text)` gives both",
            "take the bos token off the start of these texts, or encode them with "
            "add_special_tokens=False",
        )
    else:
        yield fault.diagnostic("the bos token comes twice", _FIXES[fault.found.subject])
