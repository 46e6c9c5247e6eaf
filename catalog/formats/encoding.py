"""From bytes to text, in whichever Unicode encoding an editor or shell saved them."""

import json
import re

from catalog.core.documents import FileProblem

Repairs = list[str]
"""What has been mended so far. Parsers append to it; repeats are dropped at the end."""

_BYTE_ORDER_MARK = "\ufeff"
_CONFLICT = re.compile(r"^<{7} .*$", re.MULTILINE)


def _encoding_of(data: bytes) -> str:
    # A vocabulary's first token may be NUL, which would pass for half of a UTF-16 character.
    return json.detect_encoding(data.removeprefix(b"\0\n").removeprefix(b"\0\r\n"))


def peek_text(head: bytes) -> str:
    """The start of a file as text, good enough to recognise it by."""
    return head.decode(_encoding_of(head), errors="replace").lstrip(_BYTE_ORDER_MARK)


def decode_text(data: bytes, repairs: Repairs) -> str:
    encoding = _encoding_of(data)
    name = encoding.upper().removesuffix("-LE").removesuffix("-BE")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _bad_encoding(error) from None
    if name != "UTF-8":
        repairs.append("byte order mark" if name == "UTF-8-SIG" else name)
    # The codec takes one mark away, and a file that was converted twice has more.
    return text.lstrip(_BYTE_ORDER_MARK)


def unify_line_ends(text: str, repairs: Repairs) -> str:
    """Make every line end a line feed. Only for text in which a lone CR can be nothing else."""
    for line_end, name in (("\r\n", "CRLF"), ("\r", "CR")):
        if line_end in text:
            repairs.append(f"{name} line ends")
            text = text.replace(line_end, "\n")
    return text


def refuse_conflict_markers(text: str) -> None:
    if "\n>>>>>>> " in text and "\n=======" in text and (marker := _CONFLICT.search(text)):
        raise FileProblem(f"{place(text, marker.start())}: an unresolved merge conflict")


def place(text: str, offset: int) -> str:
    line = text.count("\n", 0, offset) + 1
    column = offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


def _bad_encoding(error: UnicodeDecodeError) -> FileProblem:
    data, encoding = error.object, error.encoding.upper()
    before = unify_line_ends(peek_text(data[: error.start]), [])
    where = place(before, len(before))
    if error.reason in ("unexpected end of data", "truncated data"):
        return FileProblem(f"{where}: the file is cut off in the middle of a character")
    if encoding != "UTF-8":
        return FileProblem(f"{where}: not valid {encoding}: save the file as UTF-8")
    return FileProblem(
        f"{where}: byte 0x{data[error.start]:02X} is not UTF-8, so the file may be in a legacy "
        "code page such as Windows-1252: save it as UTF-8"
    )
