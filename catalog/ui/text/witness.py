"""Writes the result of a search for a text that two models split differently."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from catalog.compare.wording import Names
from catalog.core.text import counted, visible
from catalog.records import Probing, Witness
from catalog.ui.text.splits import token_lines
from catalog.ui.text.wrap import Heading, prose

TRY_PROBING = "Add --probe to search for a text that the two split differently."
_INDENT = "  "
_MOST_CHARACTERS = 60
_MOST_PIECES = 12
_PIECES_BEFORE = 3


def outcome(witness: Witness | None, probing: Probing | None, names: Names) -> Iterator[str]:
    if probing is None:
        return
    tried = f"Of {counted(probing.tried, 'text')} tried with {', '.join(probing.engines)}"
    agreed = f"{tried}, {probing.agreed:,} got the same ids from both"
    if witness:
        yield from _witness(witness, names)
        aside = ", not counting the special tokens that are added" if witness.special else ""
        yield from prose(f"{agreed}{aside}.", _INDENT)
    elif probing.engines:
        yield Heading("No text was found that they split differently, but one may exist")
        yield from prose(f"{agreed}.", _INDENT)
        if probing.agreed < probing.tried and not probing.problems:
            yield from prose("The others hold a token that only one of the models has.", _INDENT)
    else:
        yield Heading("No text could be tried on both models")
    for problem in probing.problems:
        yield from prose(problem, _INDENT, _INDENT * 2)


def _witness(witness: Witness, names: Names) -> Iterator[str]:
    engines = " and ".join(dict.fromkeys((witness.a_engine, witness.b_engine)))
    yield Heading(f"A text to which they give different ids, in {engines}")
    more = f"… ({len(witness.text):,} characters)" if len(witness.text) > _MOST_CHARACTERS else ""
    yield from prose(visible(witness.text[:_MOST_CHARACTERS]) + more, f"{_INDENT}Text: ")
    same = first_difference(witness.a, witness.b) or 0
    is_long = max(len(witness.a), len(witness.b)) > _MOST_PIECES
    start = max(same - _PIECES_BEFORE, 0) if is_long else 0
    yield from _side(names[0], witness.a, witness.a_tokens, start)
    yield from _side(names[1], witness.b, witness.b_tokens, start)


def first_difference(a: Sequence[object], b: Sequence[object]) -> int | None:
    """Return the first position at which two sequences differ or only one has an item."""
    return next((at for at, pair in enumerate(zip_longest(a, b)) if pair[0] != pair[1]), None)


def _side(name: str, ids: Sequence[int], tokens: Sequence[str], start: int) -> Iterator[str]:
    shown = slice(start, start + _MOST_PIECES)
    part = f", shown from token {start + 1:,}" if len(ids[shown]) < len(ids) else ""
    yield f"{_INDENT}{name}: {counted(len(ids), 'token')}{part}"
    yield from token_lines(ids[shown], tokens[shown], _INDENT * 2)
