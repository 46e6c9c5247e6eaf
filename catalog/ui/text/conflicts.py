"""Shows conflicting added tokens, and folds those that count up together into one row."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from catalog.core.text import fold_runs, natural_key
from catalog.records import Conflict
from catalog.results import Listing
from catalog.ui.text.table import more_rows, names_cell, table
from catalog.ui.text.wrap import Heading

# The sides of one conflict.
Sides = list[Conflict]

_SHORTEST_RUN = 3
_HEADINGS = {
    "token": "Added tokens that have different ids in different models",
    "id": "Ids that stand for different added tokens in different models",
}
_NONE = {
    "token": "No added token has different ids in different models.",
    "id": "No id stands for different added tokens in different models.",
}


def conflicts(found: Listing[Conflict], by: str, limit: int | None) -> Iterator[str]:
    contested = [list(sides) for _, sides in groupby(found, attrgetter(by))]
    order = slice(None, None, 1 if by == "token" else -1)
    rows: list[tuple[str, ...]] = []
    shown = 0
    for run in _runs(contested) if limit else ([sides] for sides in contested):
        for index, folded in enumerate(_by_holders(run)):
            if len(rows) != limit:
                key, other = _cells(folded)[order]
                names = names_cell(folded[0].models, folded[0].size)
                rows.append(("" if index else key, other, names))
                shown += len(folded)
    if found:
        yield Heading(_HEADINGS[by])
    yield from table((*("token", "id")[order], "models"), rows)
    yield from (
        more_rows(shown, found.total, unit="pairs of a token and an id") if found else [_NONE[by]]
    )
    if any(side.size > len(side.models) for side in found):
        yield "--limit 0 names every model."


def _cells(folded: Sequence[Conflict]) -> tuple[str, ...]:
    ids = f"{folded[0].id}…{folded[-1].id}" if len(folded) > 1 else str(folded[0].id)
    return " ".join(fold_runs(side.token for side in folded)), ids


def _by_holders(run: list[Sides]) -> list[list[Conflict]]:
    """Return, for each set of models, its side of every conflict in the run."""
    by_holders = [{_holders(side): side for side in sides} for sides in run]
    return [[first, *(each[_holders(first)] for each in by_holders[1:])] for first in run[0]]


def _holders(side: Conflict) -> tuple[int, tuple[str, ...]]:
    return side.size, side.models


def _runs(contested: list[Sides]) -> Iterator[list[Sides]]:
    """Split the conflicts into runs whose token numbers and ids count up or down together."""
    start = 0
    while start < len(contested):
        end = start + 1
        steps = _steps(*contested[start : start + 2]) if end < len(contested) else None
        while steps and end < len(contested) and _steps(*contested[end - 1 : end + 1]) == steps:
            end += 1
        end = end if end - start >= _SHORTEST_RUN else start + 1
        yield contested[start:end]
        start = end


def _steps(before: Sides, after: Sides) -> list[tuple[int, int]] | None:
    """Return how each side's token number and id change, or None unless all change by one."""
    if sorted(map(_holders, before)) != sorted({_holders(side) for side in after}):
        return None
    steps = []
    for old, new in zip(sorted(before, key=_holders), sorted(after, key=_holders), strict=True):
        old_key, new_key = natural_key(old.token), natural_key(new.token)
        step = (new_key[2] - old_key[2], new.id - old.id)
        if old_key[:2] != new_key[:2] or min(old_key[2], new_key[2]) < 0 or {*step} - {1, -1}:
            return None
        steps.append(step)
    return steps
