"""Finds where each value of a long JSON text ends, without decoding it or holding the text."""

import re
from typing import TextIO

from catalog.core.limits import ROW_BYTES

_PIECE_CHARACTERS = 2**13
_SPACE = re.compile(r"\s*")
_REST_OF_STRING = r'(?:[^"\\]++|\\.)*+'
_IN_STRING = re.compile(_REST_OF_STRING, re.DOTALL)
_IN_BRACKETS = re.compile(rf'(?:[^"\[\]{{}}]++|"{_REST_OF_STRING}")*+', re.DOTALL)
_IN_SCALAR = re.compile(r'[^"\[\]{},]*+')


class Scanner:
    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._piece = ""
        self._at = 0
        self.line = 1

    def peek(self) -> str:
        """Skip white space, and return the next character, or "" at the end."""
        self._pass(self._end_of(_SPACE, self._at))
        while self._at == len(self._piece) and self._read_on():
            self._pass(self._end_of(_SPACE, self._at))
        return self._piece[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        if is_next := self.peek() == character:
            self._at += 1
        return is_next

    def value(self) -> str | None:
        """Return the text of the next value, which may be invalid, or None if it is too large."""
        parts: list[str] = []
        size = depth = 0
        in_string = is_complete = False
        while not is_complete:
            end, piece = self._at, self._piece
            while not is_complete:
                inside = _IN_STRING if in_string else _IN_BRACKETS if depth else _IN_SCALAR
                end = self._end_of(inside, end)
                # A backslash at the end of a piece waits for the character that it escapes.
                if (mark := piece[end : end + 1]) in ("", "\\"):
                    break
                if mark == '"':
                    in_string = not in_string
                elif mark in "[{":
                    depth += 1
                elif depth:
                    depth -= 1
                else:
                    is_complete = True
                    break
                end += 1
                is_complete = not depth and not in_string
            size += end - self._at
            part = self._pass(end)
            if size <= ROW_BYTES:
                parts.append(part)
            if not is_complete and not self._read_on():
                # A value that never ends has taken all the rows after it, so it is not just large.
                return "" if depth or in_string or size > ROW_BYTES else "".join(parts)
        return "".join(parts) if size <= ROW_BYTES else None

    def _end_of(self, pattern: re.Pattern[str], start: int) -> int:
        match = pattern.match(self._piece, start)
        return match.end() if match else start

    def _pass(self, end: int) -> str:
        part, self._at = self._piece[self._at : end], end
        self.line += part.count("\n")
        return part

    def _read_on(self) -> bool:
        more = self._text.read(_PIECE_CHARACTERS)
        self._piece, self._at = self._piece[self._at :] + more, 0
        return bool(more)
