"""The shorter texts to try in place of a witness."""

from itertools import combinations

_MOST_CUTS, _FEWEST_CUTS = 48, 4
# The parts of a text add up to a sixth of its length times the square of the cuts.
_WORK = 400_000


def parts_of(text: str) -> list[str]:
    """Shortest first, and none empty. A long text is cut only in some places."""
    if len(text) < 2:
        return []
    count = min(len(text), _MOST_CUTS, max(_FEWEST_CUTS, int((_WORK / len(text)) ** 0.5)))
    cuts = [len(text) * number // count for number in range(count + 1)]
    parts = dict.fromkeys(text[start:end] for start, end in combinations(cuts, 2))
    del parts[text]
    # A text that can be seen says more than bare spaces do.
    return sorted(parts, key=lambda part: (part.isspace() and not text.isspace(), len(part)))
