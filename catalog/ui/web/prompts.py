"""Cuts a prompt into the runs that a page draws, with the command line's signs for white space."""

from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

from catalog.loaders.templates.turns import shared_length
from catalog.records import PromptDiff
from catalog.ui.text.prompt import spelt

# A template can write megabytes, and a page has a dozen prompts.
_LONGEST_SHOWN = 30_000
_Kind = Literal["plain", "sign", "escape", "mark"]


class Drawn(NamedTuple):
    runs: list[tuple[_Kind, str]]
    before: int
    """How many characters are left out before the runs."""
    after: int
    ends_at_mark: bool


def drawn(text: str, mark: int | None = None) -> Drawn:
    """Return a prompt, or of a very long one the part that holds the character at `mark`."""
    start = max(min((mark or 0) - _LONGEST_SHOWN // 2, len(text) - _LONGEST_SHOWN), 0)
    part = text[start : start + _LONGEST_SHOWN]
    characters = (
        ("mark" if at == mark else _kind(character, shown), shown + "\n" * (character == "\n"))
        for at, (character, shown) in enumerate(zip(part, spelt(part), strict=True), start)
    )
    runs = [
        (kind, "".join(shown for _, shown in run))
        for kind, run in groupby(characters, itemgetter(0))
    ]
    return Drawn(runs, start, len(text) - start - len(part), mark == len(text))


def _kind(character: str, shown: str) -> _Kind:
    if shown == character:
        return "plain"
    return "sign" if len(shown) == 1 else "escape"


def parting(found: PromptDiff) -> int | None:
    """Return where two prompts first differ, or None if one of the templates gives none."""
    return None if found.a is None or found.b is None else shared_length(found.a, found.b)
