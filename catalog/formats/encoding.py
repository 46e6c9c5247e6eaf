"""From bytes to text, in whichever Unicode encoding an editor or shell saved them."""

import codecs
import re

from catalog.domain.documents import FileProblem

Repairs = list[str]
"""What has been mended so far. Parsers append to it; repeats are dropped at the end."""

BYTE_ORDER_MARK = "\ufeff"
# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
}
_ANY_MARK = tuple(_MARKS)
# Without a mark, two ASCII characters at the start show the width and the byte order.
_UNMARKED = {
    re.compile(rb"(?:[^\0]\0\0\0){2}"): "UTF-32-LE",
    re.compile(rb"(?:\0\0\0[^\0]){2}"): "UTF-32-BE",
    re.compile(rb"(?:[^\0]\0){2}"): "UTF-16-LE",
    re.compile(rb"(?:\0[^\0]){2}"): "UTF-16-BE",
}
_CONFLICT = re.compile(r"^<{7} .*$", re.MULTILINE)


def _encoding_of(data: bytes) -> str:
    if data.startswith(_ANY_MARK):
        return next(name for mark, name in _MARKS.items() if data.startswith(mark))
    if b"\0" in data[:4]:
        return next((name for start, name in _UNMARKED.items() if start.match(data)), "UTF-8")
    return "UTF-8"


def peek_text(head: bytes) -> str:
    """The start of a file as text, good enough to recognise it by."""
    return head.decode(_encoding_of(head), errors="replace").lstrip(BYTE_ORDER_MARK)


def decode_text(data: bytes, repairs: Repairs) -> str:
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _bad_encoding(data, encoding, error) from None
    if encoding != "UTF-8":
        repairs.append(encoding.rpartition("-")[0])
    elif text.startswith(BYTE_ORDER_MARK):
        repairs.append("byte order mark")
    return text.lstrip(BYTE_ORDER_MARK)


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


def _bad_encoding(data: bytes, encoding: str, error: UnicodeDecodeError) -> FileProblem:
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
