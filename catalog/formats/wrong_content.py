"""Detects what a failed clone, download or copy leaves under a good file's name."""

import re

from catalog.core.documents import FileProblem
from catalog.core.text import printable
from catalog.formats.encoding import peek_text

_PEEKED_BYTES = 512
_LFS_POINTER = re.compile(r"version https://(git-lfs|hawser)\.github\.com/spec/")
_WEB_PAGE = re.compile(
    r"(?is)(?:<\?xml.*?>\s*|<!--.*?-->\s*)?(?:<!doctype html|<html[^>]*>\s*<(?:head|body))"
)
_SERVER_ERROR = re.compile(
    r"(?i)((?:entry|repository|revision) not found|(?:40[134]:? )(?:not found|forbidden|unauth\w+)"
    r"|not found|invalid username or password|invalid credentials in .*"
    r"|access to model \S+ is restricted.*|(?:found|temporary redirect)\. redirecting to .*"
    r'|\{\s*"error"\s*:\s*"[^"]*"\s*\})\.?\s*\Z'
)
_LINK_TARGET = re.compile(r"(?:\.\./)+(?:blobs|\.git/annex)/\S+\s*\Z|/annex/objects/\S+\s*\Z")
_COMPRESSED = {
    b"\x1f\x8b\x08": "gzip",
    b"\xfd7zXZ\x00": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
    **{b"BZh%d1AY&SY" % level: "bzip2" for level in range(1, 10)},
}
_OTHER_FORMATS = {
    **{bytes([0x80, protocol]): "a Python pickle" for protocol in range(2, 6)},
    b"PK\x03\x04": "a zip archive",
    b"\x89HDF\r\n": "an HDF5 file",
    b"\x93NUMPY": "a NumPy array",
    b"%PDF-": "a PDF document",
    b"{\\rtf1": "a rich text document",
    b"SQLite format 3\x00": "a SQLite database",
}
_WORD_VECTORS = re.compile(rb"\d+ \d+\r?\n\S+ (?:(?:-?\d\.\d+\S* ){4}|.{0,64}[\x00-\x08])", re.S)
_ANY_MAGIC = (*_COMPRESSED, *_OTHER_FORMATS)


def other_format(head: bytes) -> str | None:
    """Return what the file is, if it is plainly in some other program's format."""
    if _WORD_VECTORS.match(head):
        return "a word2vec file"
    return _by_magic(head, _OTHER_FORMATS)


def refuse_compressed(head: bytes) -> None:
    if compression := _by_magic(head, _COMPRESSED):
        raise FileProblem(f"compressed with {compression}: unpack it first")


def refuse_wrong_content(head: bytes) -> None:
    """Raise a FileProblem that says what the file really is, if its first bytes give it away."""
    # Indented JSON is the usual case, and of all the causes below only an error can look like it.
    if head.startswith(b"{\n") and b'"error"' not in head[:_PEEKED_BYTES].lower():
        return
    refuse_compressed(head)
    if found := other_format(head):
        raise FileProblem(f"it is {found}, whatever its name says")
    if head.startswith(b"\0") and not head.strip(b"\0"):
        raise FileProblem("it starts with nothing but zero bytes: copy or download it again")
    text = peek_text(head[:_PEEKED_BYTES]).lstrip()
    if _LFS_POINTER.match(text):
        raise FileProblem("Git LFS pointer: run git lfs pull", "lfs-pointer")
    if _WEB_PAGE.match(text):
        raise FileProblem("a saved HTML page, not the file itself: download the raw file")
    if error := _SERVER_ERROR.match(text):
        said = printable(error[1][:80])
        raise FileProblem(f"a server's error message ({said}), not the file: download it again")
    if _LINK_TARGET.match(text):
        raise FileProblem("a link saved as text: copy the file that it points to")


def _by_magic(head: bytes, names: dict[bytes, str]) -> str | None:
    if not head.startswith(_ANY_MAGIC):
        return None
    return next((name for magic, name in names.items() if head.startswith(magic)), None)
