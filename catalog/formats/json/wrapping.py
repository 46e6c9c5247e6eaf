"""Finds JSON inside what a copy from a web page or a chat puts round it."""

import re

from catalog.core.repairs import Repair, Repairs
from catalog.formats.encoding import problem_at

# No line of JSON starts with a pipe, and no string spans lines, so these never match in one.
_TABLE_ROW = re.compile(r"^[ \t]*+\|.*", re.MULTILINE)
_TABLE_RULE = re.compile(r"[\s|:-]*")
_ROW_START = re.compile(r"\s*\|(?:\s*+\d++\s*+\|(?=.*\|))?")
_LEADING_COMMENTS = re.compile(r"(?:\s++|//.*+|/\*(?s:.*?)\*/)*+")
_OPENING_LINE = re.compile(
    r"^(?:[^\S\n]|[\u200b\ufeff])*+(?:```\w*+ *+)?(?=\{|\[\s*+\{)", re.MULTILINE
)
# Text like this before or after the object means that the object is only a part of the JSON.
_JSON_LINE = re.compile(r'^[^\S\n]*+(?:[]{},]|\[\s*+(?:["{[]|$)|"[^"\n]*+"\s*+[:,])', re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)[\w ]*+", re.MULTILINE)


def blank(text: str) -> str:
    """Return spaces in place of the text, with its line breaks kept."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def remove_table_pipes(text: str, repairs: Repairs) -> str:
    text, rows = _TABLE_ROW.subn(_cell_of_row, text)
    if rows:
        repairs.append(Repair.TABLE_PIPES)
    return text


def _cell_of_row(match: re.Match[str]) -> str:
    row = match[0]
    start = _ROW_START.match(row)
    if start is None or _TABLE_RULE.fullmatch(row):
        return blank(row)
    return (blank(start[0]) + row[start.end() :].rstrip().removesuffix("|")).ljust(len(row))


def find_start(text: str, repairs: Repairs) -> int:
    """Return where the JSON starts, after any comments, title and opening fence."""
    first = _skip_comments(text, 0, repairs)
    opening = _OPENING_LINE.search(text[first:])
    if opening is None or _JSON_LINE.search(above := text[first : first + opening.end()]):
        return first
    _note_wrapping(above, Repair.TEXT_ABOVE, repairs)
    return first + opening.end()


def check_text_after(text: str, end: int, repairs: Repairs) -> None:
    """Let a closing fence or a remark follow the JSON, but nothing that may be more of it."""
    end = _skip_comments(text, end, repairs)
    after = text[end:]
    if after.rstrip() == ",":
        repairs.append(Repair.TRAILING_COMMAS)
    elif after.startswith(":"):
        raise problem_at(text, end, "the JSON's opening brace is missing")
    elif more := _JSON_LINE.search(after):
        is_document = more[0].lstrip().startswith(("{", "["))
        cause = "a second JSON document" if is_document else "more JSON after the closing brace"
        offset = end + more.end() - len(more[0].lstrip())
        raise problem_at(text, offset, f"{cause}: keep one object in the file")
    else:
        _note_wrapping(after, Repair.TEXT_BELOW, repairs)


def _skip_comments(text: str, start: int, repairs: Repairs) -> int:
    skipped = _LEADING_COMMENTS.match(text, start)
    assert skipped, "the pattern matches nothing at all, too"
    if skipped[0].strip():
        repairs.append(Repair.COMMENTS)
    elif not skipped[0].isascii():
        repairs.append(Repair.NON_BREAKING_SPACES)
    return skipped.end()


def _note_wrapping(wrapping: str, repair: Repair, repairs: Repairs) -> None:
    rest, fences = _FENCE.subn("", wrapping)
    if fences:
        repairs.append(Repair.MARKDOWN_FENCE)
    if rest.strip():
        repairs.append(repair)
