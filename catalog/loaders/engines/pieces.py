"""The text that tokens stand for. A token may hold only a part of a character."""

import codecs
import re
from collections.abc import Iterable

from catalog.core.spelling import WORD_END, Spelling, decode, spell_bytes

_BYTE_OF_LETTER = {letter: byte for byte, letter in enumerate(spell_bytes(bytes(range(256))))}
_BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")


def bytes_of(token: str, spelling: Spelling) -> bytes:
    if byte := _BYTE_PIECE.fullmatch(token):
        return bytes.fromhex(byte[1])
    stem = token.removesuffix(WORD_END) if spelling == "clip" else token
    if spelling in ("byte-level", "clip") and _BYTE_OF_LETTER.keys() >= set(stem):
        return bytes(_BYTE_OF_LETTER[letter] for letter in stem) + b" " * (stem != token)
    return decode(token, spelling).encode(errors="replace")


def as_text(pieces: Iterable[bytes]) -> tuple[str, ...]:
    """A character goes to the piece that completes it, so the pieces before that are empty."""
    return tuple(map(codecs.getincrementaldecoder("utf-8")("replace").decode, pieces))
