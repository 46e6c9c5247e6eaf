"""Tests whether the ids that rows bring are those that the tokenizer would give their text."""

from collections.abc import Sequence

from catalog.core.training import FedRow
from catalog.loaders.engines.encoder import Encoder

_TOKENS_TESTED = 256


def note_changed_ids(encoder: Encoder, rows: Sequence[FedRow], special_ids: frozenset[int]) -> None:
    """Set `share_changed` in each row that has ids of its own."""
    own = [row for row in rows if row.sequences and row.sequences[0].text is None]
    starts = [row.sequences[0].ids[:_TOKENS_TESTED] for row in own]
    for row, share in zip(
        own, encoder.shares_changed(starts, special_ids) if own else (), strict=True
    ):
        row.share_changed = share
