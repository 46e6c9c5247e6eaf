"""Chooses the widths of a table's columns, so that few rows need a second line."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

GAP = 2
# A cell widens its column unless it is this much longer than nearly all the others.
_FAR_LONGER = 24
_SHORT_CELL = 24
_NARROWEST_LAST = 20
_MOST_BREAKS_IN_A_ROW = 2


class Column(NamedTuple):
    least: int
    cells: Counter[int]
    """How many cells have each width."""
    holds_names: bool

    def usual(self) -> int:
        """Return the width that holds every cell but a few that are far longer than the rest."""
        lengths = sorted(self.cells.elements())
        common = lengths[max(len(lengths) - 2 - len(lengths) // 5, 0)]
        return max(self.least, *(n for n in self.cells if n <= common + _FAR_LONGER))

    def longer_than(self, width: int) -> int:
        return sum(count for length, count in self.cells.items() if length > width)

    def cost(self, width: int, is_last: bool) -> int:
        """Score how badly the cells that are too long for this width would read."""
        return sum(
            n * self._harm(size, width, is_last) for size, n in self.cells.items() if size > width
        )

    def _harm(self, length: int, width: int, is_last: bool) -> int:
        if is_last and length > _SHORT_CELL:
            return (length - 1) // width  # A sentence or a list just wraps.
        if self.holds_names:
            return 2
        return 6 if length > _SHORT_CELL else 20


def widths(columns: Sequence[Column], room: int) -> list[int] | None:
    """Return the cheapest widths that fit, or None if the table would be too broken up to read."""
    usual = [column.usual() for column in columns]
    *leading, last = columns
    if sum(usual) + GAP * len(leading) <= room or not leading:
        return usual
    least_last = max(last.least, min(usual[-1], _NARROWEST_LAST))
    # `best` maps each position where the next column could start to the cheapest widths that end
    # there.
    best: dict[int, tuple[int, list[int]]] = {0: (0, [])}
    for index, column in enumerate(leading):
        choices = {column.least, *(n for n in column.cells if column.least < n <= usual[index])}
        if column.holds_names and index == 0:
            choices.add(0)  # Each name, and their title, above the rest of its row.
        before, best = best, {}
        for choice in sorted(choices):
            added = column.cost(choice, is_last=False) + (choice < column.least)
            for start, (cost, chosen) in before.items():
                end, option = start + choice + GAP, (cost + added, [*chosen, choice])
                if end + least_last <= room:
                    best[end] = min(option, best.get(end, option))
    options = [
        (cost + last.cost(room - start, is_last=True), [*chosen, min(usual[-1], room - start)])
        for start, (cost, chosen) in best.items()
    ]
    if not options:
        return None
    _, chosen = min(options)
    breaks = sum(map(Column.longer_than, leading, chosen))
    return chosen if breaks < _MOST_BREAKS_IN_A_ROW * last.cells.total() else None
