"""A dataset's rows as a trainer feeds them to a model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from math import ceil
from typing import Literal, NamedTuple

import msgspec

from catalog.core.dataset import DataRow, Sample

Run = tuple[int, int]
"""The index of the first of some tokens in a row, and of the one after the last."""

TrainedBy = Literal[
    "labels", "response template", "completion", "generation blocks", "assistant turns", "whole row"
]


class RowProblem(NamedTuple):
    """Why a row cannot be made into ids."""

    kind: Literal["broken", "refused", "not built"]
    """A trainer fails too on a row that is broken or that the template refuses."""
    cause: str


def problem_of(row: DataRow, results: Iterable[object]) -> RowProblem | None:
    """Return why a row is broken, or else the first problem among the results of its samples."""
    if row.problem:
        return RowProblem("broken", row.problem)
    return next((each for each in results if isinstance(each, RowProblem)), None)


class Fed(msgspec.Struct, frozen=True, gc=False):
    """One sequence of ids, before it is cut."""

    sample: Sample
    text: str | None
    """What is tokenized. None if the row has its own ids."""
    ids: Sequence[int]
    trained: Sequence[Run] | None
    """None if it is unknown which tokens are trained."""
    trained_by: TrainedBy
    prompt_left_out: Sequence[int] = ()
    """The last ids of the prompt alone, from where those of the whole row differ from them."""
    unknown_tokens: int = 0
    lost: str = ""
    """The characters of the text that the ids do not spell."""
    lacks_marker: bool = False
    """Whether there is a response template whose ids the row does not have."""


class FedRow(msgspec.Struct, gc=False):
    row: DataRow
    sequences: tuple[Fed, ...] = ()
    """One, or the chosen and the rejected one of a pair. There is none if there is a problem."""
    problem: RowProblem | None = None
    dropped: Mapping[str, str] = {}
    """Each part of a conversation that the template drops, with one of the texts that vanish."""
    ids_tested: int = 0
    """How many of a row's own ids were decoded and encoded again."""
    ids_changed: int = 0
    """How many of those did not come back, or are control codes that no text holds."""


class Lengths(Counter[int]):
    """How many rows have each number of tokens. It does not grow with the number of rows."""

    def percentile(self, percent: float) -> int:
        """Return the least length that this share of the rows does not pass."""
        left = ceil(self.total() * percent / 100)
        for length in sorted(self):
            if (left := left - self[length]) <= 0:
                return length
        return 0

    def histogram(self, most_bars: int) -> tuple[tuple[int, int, int], ...]:
        """Return the least and the greatest length of each bar, and its number of rows."""
        least, greatest = min(self), max(self)
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(s for s in steps if greatest // s - least // s < most_bars)
        bars: Counter[int] = Counter()
        for length, rows in self.items():
            bars[length // step] += rows
        every = range(least // step, greatest // step + 1)
        return tuple((bar * step, (bar + 1) * step - 1, bars[bar]) for bar in every)

    def over(self, limit: int) -> int:
        return sum(rows for length, rows in self.items() if length > limit)
