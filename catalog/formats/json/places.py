"""Finds where in a JSON text a key is written, scanning only the containers that lead to it."""

import json
import re
from typing import NamedTuple

from catalog.core.edits import KeyPath
from catalog.formats.encoding import peek_text, unify_line_ends
from catalog.formats.json.repair import COMMENT, STRING
from catalog.formats.json.wrapping import find_start, remove_table_pipes

_GAP = rf"(?:\s++|{COMMENT})*+"
_SEPARATOR = re.compile(rf"{_GAP},?{_GAP}")
_KEY = re.compile(rf"({STRING}){_GAP}:{_GAP}")
_SCALAR = re.compile(rf"{STRING}|[\w.+-]++")
_NO_BRACKET = rf'[^][{{}}"/#]++|{STRING}|{COMMENT}'
# Flat lists are passed over in the same match, because a file may have a million merges.
_TO_BRACKET = re.compile(rf"(?:{_NO_BRACKET}|\[(?:{_NO_BRACKET})*+\])*+([][{{}}])")


class Place(NamedTuple):
    """The offsets of a member of an object or an item of a list. An item's key has no length."""

    key: str | int
    start: int
    key_end: int
    value_start: int
    end: int


def line_of(data: bytes, path: KeyPath) -> int | None:
    """Return the line, from 1, of the last key of the path that the file has, or None for no key.

    Of duplicate keys the last counts, as it does in loading.
    """
    text = remove_table_pipes(unify_line_ends(peek_text(data), []), [])
    start, found = find_start(text, []), None
    for key in path:
        place = {place.key: place for place in places_in(text, start)}.get(key)
        if place is None:
            break
        start, found = place.value_start, place
    return None if found is None else text.count("\n", 0, found.start) + 1


def places_in(text: str, start: int) -> list[Place]:
    """Return the members of the object or list at `start`, as far as they can be read."""
    places: list[Place] = []
    if not text.startswith(("{", "["), start):
        return places
    end = start + 1
    while gap := _SEPARATOR.match(text, end):
        key: str | int = len(places)
        key_end = value_start = gap.end()
        if text[start] == "{":
            if not (written := _KEY.match(text, gap.end())):
                break
            key, key_end, value_start = _unquoted(written[1]), written.end(1), written.end()
        if (end := value_end(text, value_start)) == value_start:
            break
        places.append(Place(key, gap.end(), key_end, value_start, end))
    return places


def value_end(text: str, start: int) -> int:
    """Return where the value at `start` ends.

    That is `start` if no value starts there, and the end of the text if the value is never closed.
    """
    if not text.startswith(("{", "["), start):
        scalar = _SCALAR.match(text, start)
        return scalar.end() if scalar else start
    depth, end = 1, start + 1
    while depth and (bracket := _TO_BRACKET.match(text, end)):
        depth += 1 if bracket[1] in "{[" else -1
        end = bracket.end()
    return len(text) if depth else end


def _unquoted(key: str) -> str:
    try:
        return str(json.loads(key)) if "\\" in key else key[1:-1]
    except ValueError:
        return key
