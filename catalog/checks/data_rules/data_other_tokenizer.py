"""A row's ids seem to come from another tokenizer.

Decodes the start of each tokenized row, and encodes that text again. A tokenizer gets nearly all of
its own ids back. Another tokenizer's ids decode to control characters, or to fragments that this
one would split differently. An id that has no token is a sign too. If a file as a whole seems to
come from another tokenizer, the finding also names rows with weaker signs: those in which only a
few ids change, and short ones that lack the model's bos or stop token. Ids that were made with BPE
dropout may be reported wrongly. The rule misses ids that happen to decode to whole words, as most
do with T5, and two tokenizers that differ in only a few ids.

Why it matters: The model is trained on noise, and nothing fails.

Fix: Tokenize the dataset again with this model's tokenizer, and clear any cache of the old ids.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.data.faults import Fault, FileFault, Holds
from catalog.checks.data.foreign import lacked_token, sign_in
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.text import counted
from catalog.core.training import FedRow
from catalog.core.wording import shown

_TOKENS_QUOTED = 16


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    if row.sequences and row.sequences[0].text is None and (sign := sign_in(row, training)):
        holds: Holds = "always" if sign == "sure" else "if foreign"
        yield Fault(partial(_example, row, training), holds=holds)


def _example(row: FedRow, training: Training) -> str:
    ids, end = row.sequences[0].ids, training.model.token_end
    start = f"its start decodes to {excerpt(training.text_of(ids[:_TOKENS_QUOTED]))}"
    if end and max(ids) >= end:
        return f"{start}, and it has id {shown(str(max(ids)))}, for which there is no token"
    if row.ids_changed:
        share = f"{row.ids_changed} of {counted(row.ids_tested, 'id')}"
        return f"{start}, and {share} are control codes or change when decoded and encoded again"
    return f"{start}, and it lacks {lacked_token(row, training)}"


@data_rule("warning", find)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    yield fault.diagnostic(
        "the ids seem to come from another tokenizer",
        "tokenize the dataset again with this model's tokenizer, and clear any cache of old ids",
    )
