"""Quotes the few characters of a prompt that show a fault."""

import json

from catalog.core.text import visible
from catalog.loaders.templates.turns import MARKER

_LONGEST = 80
_BEFORE, _AFTER = 12, 24


def excerpt(prompt: str, start: int = 0, end: int | None = None) -> str:
    """Quote a part of a prompt, with white space and control codes visible and its middle cut."""
    part = prompt[max(start, 0) : end]
    if len(part) > _LONGEST:
        part = f"{part[: _LONGEST // 2]}…{part[-_LONGEST // 2 :]}"
    quoted = visible(part)
    # Unlike a token, a piece of a prompt has no clear end without its quotes.
    return quoted if quoted.startswith('"') else json.dumps(part, ensure_ascii=False)


def excerpt_around(prompt: str, place: int) -> str:
    """Quote what comes just before and after a place in a prompt, in whole markers and words."""
    start, end = max(place - _BEFORE, 0), place + _AFTER
    for marker in MARKER.finditer(prompt, max(start - _LONGEST, 0), end + _LONGEST):
        start = marker.start() if marker.start() < start < marker.end() else start
        end = marker.end() if marker.start() < end < marker.end() else end
    while start and prompt[start - 1 : start + 1].isalpha() and place - start < _LONGEST // 3:
        start -= 1
    while end < len(prompt) and prompt[end - 1 : end + 1].isalpha() and end - place < _LONGEST // 2:
        end += 1
    return excerpt(prompt, start, end)


def excerpt_from(prompt: str, first: str, last: str | None = None) -> str:
    """Quote a prompt from the last word of one of its texts, to the next text or to its end."""
    found = prompt.rfind(first)
    start = found + first.rfind(" ") + 1 if found >= 0 else 0
    end = prompt.find(last, start) if last else -1
    return excerpt(prompt, start, end + len(last.split()[0]) if last and end >= 0 else None)
