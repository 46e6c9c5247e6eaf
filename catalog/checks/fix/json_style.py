"""Writes a new JSON value in the style of the text around it."""

import json
import re
from typing import Any, NamedTuple

from catalog.formats.json.repair import STRING

_LINE_END = re.compile(r"\r\n|[\r\n]")
_FIRST_INDENT = re.compile(r"[\r\n]([ \t]*)(?=[^\s\]}])")
_FIRST_COLON = re.compile(rf"{STRING}([ \t]*:[ \t]?)")
_INDENT = re.compile(r"[ \t]*")
# The style shows within this many characters. Looking further would slow down each edit.
_NEAR = 4096


class Style(NamedTuple):
    line_end: str
    indent: str | None
    """One level of indentation, or None if everything is on one line."""
    colon: str
    escapes: bool

    @classmethod
    def of(cls, text: str) -> "Style":
        head = text[:_NEAR].lstrip()
        line_end, indent = _LINE_END.search(text), _FIRST_INDENT.search(head)
        colon = _FIRST_COLON.search(head)
        return cls(
            line_end=line_end[0] if line_end else "\n",
            indent=indent[1] if indent else None if colon else "  ",
            colon=colon[1] if colon else ": ",
            escapes=text.isascii() and "\\u" in text,
        )

    @property
    def comma(self) -> str:
        """The separator between items on one line."""
        return ", " if self.colon.endswith(" ") else ","

    def written(self, value: Any, margin: str | None = None) -> str:
        """Write a value on one line, or on several if `margin` gives the first one's indent."""
        indent = None if margin is None else self.indent
        separators = (self.comma if indent is None else ",", self.colon)
        text = json.dumps(value, ensure_ascii=self.escapes, indent=indent, separators=separators)
        return text.replace("\n", self.line_end + (margin or ""))


def margin_at(text: str, offset: int) -> str:
    """Return the indentation of the line that holds an offset."""
    before = text[max(offset - _NEAR, 0) : offset]
    margin = _INDENT.match(before, max(before.rfind("\n"), before.rfind("\r")) + 1)
    return margin[0] if margin else ""


def spans_lines(text: str) -> bool:
    return "\n" in text or "\r" in text
