"""Shows a prompt with its white space visible, and marks where it parts from another."""

import re
from collections.abc import Iterator

from catalog.core.text import printable
from catalog.ui.text.wrap import broken, edge, width

LEGEND = "↵ is a line break, → a tab, and · a space that is easy to miss."
_SIGNS = {"\n": "↵", "\t": "→", " ": "·"}
# A single space between two other characters can be seen as it is.
_HIDDEN = re.compile(r"[\n\t↵→]|(?<!\S) | (?!\S)|·")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LINES_EACH_SIDE = 2


def spelt(text: str) -> list[str]:
    """Return how each character of a text is shown. A sign that the text itself has is escaped."""
    shown = list(map(printable, text))
    for match in _HIDDEN.finditer(text):
        sign = _SIGNS.get(match[0])
        shown[match.start()] = sign or match[0].encode("unicode_escape").decode()
    return shown


def prompt_lines(text: str, indent: str, mark: int | None = None, label: str = "") -> Iterator[str]:
    """Yield a prompt's lines, with a caret and the label below the character at `mark`."""
    shown = spelt(text)
    spans = [match.span() for match in _LINE.finditer(text)] or [(0, 0)]
    for start, end in spans:
        lines = list(broken("".join(shown[start:end]), indent, edge()))
        if mark is None or not (start <= mark < end or mark == end == len(text)):
            yield from lines
            continue
        before = len("".join(shown[start:mark]))
        for number, line in enumerate(lines, 1):
            yield line
            held = len(line) - len(indent) - (number < len(lines))
            if 0 <= before < held + (number == len(lines)):
                yield _caret(width(line[: len(indent) + before]), label)
            before -= held


def _caret(column: int, label: str) -> str:
    if column + len(label) + 2 <= edge():
        return f"{' ' * column}^ {label}".rstrip()
    return f"{label} ^".rjust(column + 1) if len(label) < column else "^".rjust(column + 1)


def around(text: str, mark: int) -> tuple[str, int]:
    """Return the few lines of a prompt that are round a character, and its place in them."""
    start = end = mark
    for _ in range(_LINES_EACH_SIDE + 1):
        start = max(text.rfind("\n", 0, start), 0)
    for _ in range(_LINES_EACH_SIDE + 1):
        end = text.find("\n", end) + 1 or len(text)
    start += start > 0
    return text[start:end], mark - start
