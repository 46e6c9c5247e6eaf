"""Breaks text at the terminal's edge, and never inside a name."""

import os
import re
import shutil
import sys
from collections.abc import Iterator

from catalog.core.text import printable

NO_EDGE = sys.maxsize
_NARROWEST = 20
_INDENT_KEPT = 4
_CONTINUED = "↩"
# A quoted token or a command is one word, because its spaces matter.
_WORD = re.compile(r'( *)(\(?(?:"(?:[^"\\]|\\.)*"|`[^`]{1,40}`)(?=[,.:;)…]| |$)[^ ]*|[^ ]+)')
_NAME = re.compile(r'(?!\(?["`]).*\w')


class Heading(str):
    """A line to be shown in bold."""


class Unbroken(str):
    """A line that is never wrapped, such as a command that is to be copied."""


def edge() -> int:
    """Return how wide a line may be. A pipe gets whole lines, for `grep`, unless COLUMNS is set."""
    if os.environ.get("COLUMNS", "").isdecimal() or sys.stdout.isatty():
        return max(shutil.get_terminal_size().columns, _NARROWEST)
    return NO_EDGE


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def prose(text: str, first: str = "", rest: str | None = None) -> list[str]:
    """Wrap a text that follows the label `first`.

    Later lines start with `rest`, or align with it.
    """
    return wrapped(printable(text), first, " " * width(first) if rest is None else rest, edge())


def fitted(line: str, room: int) -> list[str]:
    """Wrap a line that is wider than `room`, and indent its later parts."""
    if isinstance(line, Unbroken) or width(line) <= room:
        return [line]
    text = line.lstrip(" ")
    indent = line[: len(line) - len(text)]
    # A heading is indented further, or its end would be mistaken for the text below it.
    rest = indent + " " * (4 if isinstance(line, Heading) else 2)
    return list(map(type(line), wrapped(text, indent, rest, room)))


def wrapped(text: str, first: str, rest: str, room: int, has_names: bool = True) -> list[str]:
    """Wrap a text at spaces.

    A word too long for its place moves left, onto a line of its own.

    One that is too long for any line is broken, unless it may be a name.
    """
    if width(first) + width(text) <= room:
        return [first + text]
    lines: list[str] = []
    line = first
    for gap, word in _WORD.findall(text):
        if width(line + gap + word) <= room:
            line += gap + word
            continue
        lines += [line.rstrip(" ")] * bool(line.strip(" "))
        if width(word) > room and not (has_names and _NAME.match(word)):
            *full, line = broken(word, rest[: room // 2], room)
            lines += full
        else:
            # Moving left would not make a very long name fit, and would only hide what it is under.
            indent = room - width(word) if width(word) <= room else _INDENT_KEPT
            line = (rest if line.strip(" ") else line)[:indent] + word
    return [*lines, line]


def broken(text: str, indent: str, room: int) -> Iterator[str]:
    """Break a text at any character, and mark each line that continues below."""
    room -= len(indent)
    start = used = 0
    for at, character in enumerate(text if width(text) > room else ""):
        if used + width(character) >= room:
            yield indent + text[start:at] + _CONTINUED
            start, used = at, 0
        used += width(character)
    yield indent + text[start:]
