"""Counts what an ingest has done so far, and notes what is left for its last stage."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Outcome = Literal["added", "changed", "unchanged", "moved", "removed"]
_MOST_EVENTS_REPORTED = 10_000


@dataclass
class Outcomes:
    counts: Counter[Outcome] = field(default_factory=Counter)
    events: list[int] = field(default_factory=list)
    """The ids of the first log entries that the report should repeat."""
    non_models: list[int] = field(default_factory=list)
    """The ids of stored rows that turned out not to be models, and have yet to be removed."""
    may_have_unused_rows: bool = False
    """Whether some shared rows may have lost their last user."""
    fetch_failed: bool = False
    """Whether a remote source failed to deliver a model's files."""

    def add_events(self, events: Sequence[int]) -> None:
        self.events += events[: _MOST_EVENTS_REPORTED - len(self.events)]

    def add(self, other: "Outcomes") -> None:
        self.counts += other.counts
        self.add_events(other.events)
        self.non_models += other.non_models
        self.may_have_unused_rows |= other.may_have_unused_rows
        self.fetch_failed |= other.fetch_failed
