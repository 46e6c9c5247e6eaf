"""Turns bytes into text, in whichever Unicode encoding an editor or shell saved them."""

import json
import re

from catalog.core.documents import FileProblem
from catalog.core.repairs import Repair, Repairs

_REPAIR_BY_ENCODING = {
    "utf-8-sig": Repair.BYTE_ORDER_MARK,
    **dict.fromkeys(("utf-16", "utf-16-le", "utf-16-be"), Repair.UTF_16),
    **dict.fromkeys(("utf-32", "utf-32-le", "utf-32-be"), Repair.UTF_32),
}
_BYTE_ORDER_MARK = "\ufeff"
_CONFLICT = re.compile(r"^<{7} .*$", re.MULTILINE)


def _encoding_of(data: bytes) -> str:
    # A vocabulary's first token may be NUL, which would pass for half of a UTF-16 character.
    return json.detect_encoding(data.removeprefix(b"\0\n").removeprefix(b"\0\r\n"))


def peek_text(head: bytes) -> str:
    """Decode the start of a file leniently, well enough to recognise the file by."""
    return head.decode(_encoding_of(head), errors="replace").lstrip(_BYTE_ORDER_MARK)


def decode_text(data: bytes, repairs: Repairs) -> str:
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _bad_encoding(error) from None
    if repair := _REPAIR_BY_ENCODING.get(encoding):
        repairs.append(repair)
    # The codec takes one mark away, and a file that was converted twice has more.
    return text.lstrip(_BYTE_ORDER_MARK)


def unify_line_ends(text: str, repairs: Repairs) -> str:
    """Make every line end a line feed. Use this only where a lone CR cannot be part of a token."""
    for line_end, repair in (("\r\n", Repair.CRLF), ("\r", Repair.CR)):
        if line_end in text:
            repairs.append(repair)
            text = text.replace(line_end, "\n")
    return text


def refuse_conflict_markers(text: str) -> None:
    if "\n>>>>>>> " in text and "\n=======" in text and (marker := _CONFLICT.search(text)):
        raise problem_at(text, marker.start(), "an unresolved merge conflict")


def problem_at(text: str, offset: int, cause: str) -> FileProblem:
    """Return a problem that names the line and column of an offset in the text."""
    line = text.count("\n", 0, offset) + 1
    column = offset - text.rfind("\n", 0, offset)
    return FileProblem(f"line {line}, column {column}: {cause}", line=line)


def problem_on_line(line: int, cause: str) -> FileProblem:
    return FileProblem(f"line {line}: {cause}", line=line)


def _bad_encoding(error: UnicodeDecodeError) -> FileProblem:
    data, encoding = error.object, error.encoding.upper()
    if error.reason in ("unexpected end of data", "truncated data"):
        cause = "the file is cut off in the middle of a character"
    elif encoding != "UTF-8":
        cause = f"not valid {encoding}: save the file as UTF-8"
    else:
        cause = (
            f"byte 0x{data[error.start]:02X} is not UTF-8, so the file may be in a legacy "
            "code page such as Windows-1252: save it as UTF-8"
        )
    before = unify_line_ends(peek_text(data[: error.start]), [])
    return problem_at(before, len(before), cause)
