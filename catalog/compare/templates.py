"""A unified diff of two texts, in time that grows only with their length."""

from collections.abc import Iterator
from difflib import Match, SequenceMatcher

# Longer than any template in use. Within it, the time grows with the square.
_WINDOW = 600


def unified_diff(old: list[str], new: list[str]) -> Iterator[str]:
    """Lines that moved by more than a window show as removed and added."""
    yield from ("--- A", "+++ B")
    for hunk in _Windowed(old, new).get_grouped_opcodes(1):
        first, last = hunk[0], hunk[-1]
        yield f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@"
        for tag, old_start, old_end, new_start, new_end in hunk:
            sign = " " if tag == "equal" else "-"
            yield from (sign + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from (f"+{line}" for line in new[new_start:new_end])


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


class _Windowed(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for a, b, size in _matches(self._old, self._new):
            if blocks and (a - blocks[-1].size, b - blocks[-1].size) == blocks[-1][:2]:
                a, b, size = blocks[-1].a, blocks[-1].b, blocks.pop().size + size
            blocks.append(Match(a, b, size))
        return [*blocks, Match(len(self._old), len(self._new), 0)]


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    a = b = 0
    while a < len(old) and b < len(new):
        windows = old[a : a + _WINDOW], new[b : b + _WINDOW]
        *found, _ = SequenceMatcher(None, *windows).get_matching_blocks()
        yield from ((a + match.a, b + match.b, match.size) for match in found)
        steps = [start + found[-1].size for start in found[-1][:2]] if found else [0, 0]
        if max(steps) < _WINDOW // 2 or max(len(old) - a, len(new) - b) <= _WINDOW:
            steps = [_WINDOW, _WINDOW]
        a, b = a + steps[0], b + steps[1]
