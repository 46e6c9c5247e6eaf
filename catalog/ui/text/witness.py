"""Writes the result of a search for a text that two models split differently."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from catalog.core.text import counted, visible
from catalog.records import Probing, Witness
from catalog.ui.text.splits import token_lines
from catalog.ui.text.wrap import Heading, prose

_INDENT = "  "
_MOST_CHARACTERS = 60
_MOST_PIECES = 12
_PIECES_BEFORE = 3


def outcome(witness: Witness | None, probing: Probing | None) -> Iterator[str]:
    if probing is None:
        return
    agreed = f"{probing.agreed:,} of {counted(probing.tried, 'text')} got the same ids"
    engines = ", ".join(probing.engines)
    if witness:
        yield from _witness(witness)
        aside = ", special tokens aside" if witness.special else ""
        yield from prose(f"{agreed}{aside} ({engines}).", _INDENT)
    elif probing.engines:
        yield Heading("No witness was found, which proves nothing")
        yield from prose(f"{agreed} ({engines}).", _INDENT)
        if probing.agreed < probing.tried and not probing.problems:
            yield from prose("The others hold a token that only one model has.", _INDENT)
    else:
        yield Heading("No text could be tried")
    for problem in probing.problems:
        yield from prose(problem, _INDENT, _INDENT * 2)


def _witness(witness: Witness) -> Iterator[str]:
    engines = " and ".join(dict.fromkeys((witness.a_engine, witness.b_engine)))
    yield Heading(f"A text that gets other ids in {engines}")
    more = f"… ({len(witness.text):,} characters)" if len(witness.text) > _MOST_CHARACTERS else ""
    yield from prose(visible(witness.text[:_MOST_CHARACTERS]) + more, f"{_INDENT}Text: ")
    same = first_difference(witness.a, witness.b) or 0
    is_long = max(len(witness.a), len(witness.b)) > _MOST_PIECES
    start = max(same - _PIECES_BEFORE, 0) if is_long else 0
    yield from _side("A", witness.a, witness.a_tokens, start)
    yield from _side("B", witness.b, witness.b_tokens, start)


def first_difference(a: Sequence[object], b: Sequence[object]) -> int | None:
    """Return the first position at which two sequences differ or only one has an item."""
    return next((at for at, pair in enumerate(zip_longest(a, b)) if pair[0] != pair[1]), None)


def _side(side: str, ids: Sequence[int], tokens: Sequence[str], start: int) -> Iterator[str]:
    shown = slice(start, start + _MOST_PIECES)
    part = f", from number {start + 1:,}" if len(ids[shown]) < len(ids) else ""
    yield f"{_INDENT}{side}: {counted(len(ids), 'token')}{part}"
    yield from token_lines(ids[shown], tokens[shown], _INDENT * 2)
