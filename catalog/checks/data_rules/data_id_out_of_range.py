"""A row has an id that the model's embedding has no row for.

Compares each id and each label with the size of the embedding, or with the tokenizer's highest id
if that size is unknown. A label may also be -100. In a dataset that is already tokenized, such an
id most often comes from another tokenizer. In a text, it belongs to a token that was added without
resizing the embedding.

Why it matters: Training stops with an index error, on a GPU as a "device-side assert".

Fix: Tokenize the dataset again with this model's tokenizer, or resize the embedding.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.dataset import MASKED, Ids
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow
from catalog.core.wording import shown


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    model = training.model
    if not (end := model.embedding_rows.tokens if model.embedding_rows else model.token_end):
        return
    for fed in row.sequences:
        if isinstance(fed.sample, Ids):
            used = set(fed.ids) | (set(fed.sample.labels or ()) - {MASKED})
            if used and (max(used) >= end or min(used) < 0):
                wrong = max(used) if max(used) >= end else min(used)
                is_own = 0 <= wrong < (model.token_end or 0)
                yield Fault(partial(_example, wrong, training), subject="own" if is_own else "")
        # A text can get an id that no file has, since some classes append tokens as they load.
        elif model.embedding_rows and (wrong := max(fed.ids[: training.max_length] or [0])) >= end:
            yield Fault(partial(_example, wrong, training), subject="own")


def _example(token_id: int, training: Training) -> str:
    [token] = training.tokens_of([token_id])
    spelt = shown(token) if token else "for which there is no token"
    return f"it has id {shown(str(token_id))}, {spelt}"


@data_rule("error", find)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    rows = fault.model.embedding_rows
    ids = f"the embedding's {rows.tokens} rows ({rows.source})" if rows else "the vocabulary"
    fix = "tokenize the dataset again with this model's tokenizer, and mask labels with -100"
    if fault.found.subject:
        fix = "call model.resize_token_embeddings(len(tokenizer)) before training"
    yield fault.diagnostic(f"an id lies outside {ids}", fix)
