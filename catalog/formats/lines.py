"""Splits a text file into lines, without what a copy from a web page or a chat put round them."""

import re

from catalog.core.file_kinds import USUAL_NAMES
from catalog.core.repairs import Repair, Repairs
from catalog.formats.encoding import decode_text, refuse_conflict_markers, unify_line_ends
from catalog.formats.guards import check_tokens

_PADDING = "\0\x1a"
# In a vocabulary any line may be a token, so the only title that is safe to drop is a file name.
_NAMES = "|".join(re.escape(name) for name in USUAL_NAMES if name.endswith(".txt"))
_TITLE = re.compile(rf"[^\n]{{0,200}}(?:{_NAMES}|\.tiktoken)[^\w\n]{{0,9}}\n+")
_OPENING_FENCE = re.compile(r"```[\w.-]*\n")
_CLOSING_FENCE = "\n```"
_LINE = re.compile(r"(.*)\n")
_TABLE_RULE = re.compile(r"\|?|\| ?:?-{3,}:? ?\|")


def split_lines(data: bytes, repairs: Repairs) -> list[str]:
    return ended_lines(data, repairs)[1].split("\n")[:-1]


def ended_lines(data: bytes, repairs: Repairs) -> tuple[int, str]:
    """Return the number of the first line, and the text with a line feed after each line.

    A CR or U+2028 within a line stays, as part of a token.
    """
    text = decode_text(data, repairs)
    if "\n" not in text:
        text = unify_line_ends(text, repairs)
    elif "\r\n" in text:
        repairs.append(Repair.CRLF)
        text = text.replace("\r\n", "\n")
    refuse_conflict_markers(text)
    check_tokens(text.count("\n"), "lines")
    text, lines_above = unwrap(text, repairs)
    if text and not text.endswith("\n"):
        text += "\n"
    return lines_above + 1, _without_table_pipes(text, repairs)


def unwrap(text: str, repairs: Repairs) -> tuple[str, int]:
    """Strip a title, a fence and padding. Return the text, and how many lines were above it."""
    if text.endswith(tuple(_PADDING)) and text.rstrip(_PADDING).endswith("\n"):
        repairs.append(Repair.TRAILING_NUL)
        text = text.rstrip(_PADDING)
    start, end = 0, len(text)
    if title := _TITLE.match(text):
        repairs.append(Repair.TEXT_ABOVE)
        start = title.end()
    if (fence := _OPENING_FENCE.match(text, start)) and text.rstrip().endswith(_CLOSING_FENCE):
        repairs.append(Repair.MARKDOWN_FENCE)
        start, end = fence.end(), text.rindex(_CLOSING_FENCE) + 1
    return text[start:end], text.count("\n", 0, start)


def _without_table_pipes(text: str, repairs: Repairs) -> str:
    cells = []
    for line in _LINE.finditer(text):
        if _TABLE_RULE.fullmatch(row := line[1]):
            continue
        if not (row.startswith("| ") and row.endswith(" |")):
            return text
        cells.append(row[2:-2] + "\n")
    if not cells:
        return text
    repairs.append(Repair.TABLE_PIPES)
    return "".join(cells)
