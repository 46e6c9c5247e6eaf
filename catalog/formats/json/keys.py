"""Finds the top-level keys of a JSON object that is broken, or of which only the start was read."""

import re
from collections.abc import Mapping, Set
from typing import Any

import msgspec

from catalog.formats.encoding import unify_line_ends
from catalog.formats.json.repair import COMMENT, STRING
from catalog.formats.json.wrapping import find_start, remove_table_pipes

_LEXEME = re.compile(rf"{STRING}|{COMMENT}|[][{{}}:]|[\w.+-]+")
_MOST_KEYS = 500
_MOST_LINES_ABOVE = 3
_COMMENT_OR_FENCE = re.compile(r"/\*(?s:.*?)(?:\*/|\Z)|^[ \t]*+(?://|```).*", re.MULTILINE)


def top_level_keys(text: str) -> dict[str, Any] | None:
    """Return each key with its value, or None if the text holds no object.

    Nested objects and lists are left empty.
    """
    text = remove_table_pipes(unify_line_ends(text, []), [])
    start = find_start(text, [])
    if not text.startswith("{", start) or _is_prose(text[:start]):
        return None
    members: dict[str, Any] = {}
    depth, before, last = 0, "", ""
    for match in _LEXEME.finditer(text, start):
        lexeme = match[0]
        if lexeme[0] in "/#":
            continue
        is_cut = match.end() == len(text) and lexeme not in "{["
        if depth == 1 and last == ":" and not is_cut:
            members[str(_value(before))] = _value(lexeme)
        depth += (lexeme in "{[") - (lexeme in "}]")
        if depth == 0 or len(members) == _MOST_KEYS:
            break
        before, last = last, lexeme
    return members


def is_most_of(members: Mapping[str, Any], keys: Set[str]) -> bool:
    """Return whether more than half of an object's keys are among `keys`."""
    return 2 * len(keys & members.keys()) > len(members)


def _is_prose(above: str) -> bool:
    """Return whether more than a title stands above the JSON, which makes it a mere example."""
    lines = _COMMENT_OR_FENCE.sub("", above).split("\n")
    return sum(bool(line.strip()) for line in lines) > _MOST_LINES_ABOVE


def _value(lexeme: str) -> object:
    try:
        return msgspec.json.decode({"{": "{}", "[": "[]"}.get(lexeme, lexeme))
    except msgspec.DecodeError:
        return lexeme
