"""Tests whether the ids that rows bring are those that the tokenizer would give their text."""

from collections.abc import Sequence

from catalog.core.dataset import MASKED
from catalog.core.training import Fed, FedRow
from catalog.loaders.engines.encoder import Encoder

_TOKENS_TESTED = 256


def note_changed_ids(encoder: Encoder, rows: Sequence[FedRow], special_ids: frozenset[int]) -> None:
    """Set `ids_tested` and `ids_changed` in each row that has ids of its own."""
    own = [row for row in rows if row.sequences and row.sequences[0].text is None]
    starts = [_start(row.sequences[0], special_ids) for row in own]
    counts = encoder.encoded_again(starts, special_ids | {MASKED}) if own else ()
    for row, (tested, changed) in zip(own, counts, strict=True):
        row.ids_tested, row.ids_changed = tested, changed


def _start(fed: Fed, special_ids: frozenset[int]) -> list[int]:
    """Return the first ids after any padding, with MASKED between a prompt and its answer.

    The two are often tokenized apart, and then their ids are not those of the whole text.
    """
    first = next((at for at, id_ in enumerate(fed.ids) if id_ not in special_ids), 0)
    ids = list(fed.ids[first : first + _TOKENS_TESTED])
    edges = [edge - first for run in fed.trained or () for edge in run]
    for edge in reversed([edge for edge in edges if 0 < edge < len(ids)]):
        ids.insert(edge, MASKED)
    return ids
