"""What an ingest has done so far."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Outcome = Literal["added", "changed", "unchanged", "moved", "removed"]
_MOST_EVENTS_TOLD = 10_000


@dataclass
class Tally:
    counts: Counter[Outcome] = field(default_factory=Counter)
    events: list[int] = field(default_factory=list)
    """The first lines of the log that the report should repeat."""
    no_models: list[int] = field(default_factory=list)
    """Stored rows that have turned out to be no model, and are yet to be removed."""
    may_free: bool = False
    """Whether some shared rows may have lost their last user."""
    is_cut_off: bool = False
    """Whether a remote source failed to give a model's files."""

    def tell(self, events: Sequence[int]) -> None:
        self.events += events[: _MOST_EVENTS_TOLD - len(self.events)]

    def add(self, other: "Tally") -> None:
        self.counts += other.counts
        self.tell(other.events)
        self.no_models += other.no_models
        self.may_free |= other.may_free
        self.is_cut_off |= other.is_cut_off
