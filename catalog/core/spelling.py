"""How each family of tokenizers spells the text that a token stands for."""

import codecs
import re
from collections.abc import Sequence
from typing import Literal

Spelling = Literal["plain", "byte-level", "sentencepiece", "wordpiece", "clip"]

SPACE_MARK = "▁"
WORD_END = "</w>"
CONTINUATION = "##"
UTF8_BYTES = (*range(0xC0), *range(0xC2, 0xF5))
"""The bytes that can occur in UTF-8."""
_NO_TEXT = b"\xc0\xc1"
_BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")


def _byte_alphabet() -> str:
    """Return a letter for each byte: the byte itself if it prints, else the next from U+0100."""
    spare = iter(range(256, 512))
    prints = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    return "".join(chr(byte if byte in prints else next(spare)) for byte in range(256))


_ALPHABET = _byte_alphabet()
_LETTERS = frozenset(_ALPHABET)
_BYTE_OF_LETTER = {ord(letter): byte for byte, letter in enumerate(_ALPHABET)}


def spell_bytes(data: bytes) -> str:
    """Write bytes in the byte-level alphabet, where a space is `Ġ`."""
    return codecs.charmap_decode(data, "strict", _ALPHABET)[0]


def spell_each(tokens: Sequence[bytes]) -> list[str]:
    joined = _NO_TEXT.join(tokens)
    # Spelling all at once is three times quicker, but works only if no token holds the separator.
    if joined.count(_NO_TEXT) == len(tokens) - 1:
        return spell_bytes(joined).split(spell_bytes(_NO_TEXT))
    return list(map(spell_bytes, tokens))


def _read_bytes(token: str) -> str:
    if not _LETTERS.issuperset(token):
        return token
    return token.translate(_BYTE_OF_LETTER).encode("latin-1").decode(errors="replace")


def decode(token: str, spelling: Spelling) -> str:
    """Return the text that a token stands for. A part of a character becomes U+FFFD."""
    match spelling:
        case "byte-level":
            return _read_bytes(token)
        case "clip":
            stem = token.removesuffix(WORD_END)
            return _read_bytes(stem) + " " * (stem != token)
        case "sentencepiece":
            if byte := _BYTE_PIECE.fullmatch(token):
                return bytes.fromhex(byte[1]).decode(errors="replace")
            return token.replace(SPACE_MARK, " ")
        case "wordpiece":
            stem = token.removeprefix(CONTINUATION)
            return stem if stem and stem != token else " " + token
        case "plain":
            return token


def bytes_of(token: str, spelling: Spelling) -> bytes:
    """Return the bytes that a token stands for, which may be only a part of a character."""
    if byte := _BYTE_PIECE.fullmatch(token):
        return bytes.fromhex(byte[1])
    stem = token.removesuffix(WORD_END) if spelling == "clip" else token
    if spelling in ("byte-level", "clip") and _LETTERS.issuperset(stem):
        return stem.translate(_BYTE_OF_LETTER).encode("latin-1") + b" " * (stem != token)
    return decode(token, spelling).encode(errors="replace")


def traces_of(text: str) -> tuple[str, str]:
    """Return two texts, one of which is in any token that decodes to something with this text."""
    word = max(text.split(" "), key=len)
    # One byte may be written as <0x41>, and U+FFFD stands for many bytes.
    if len(word.encode()) < 2 or "\ufffd" in word:
        return "", ""
    return word, spell_bytes(word.encode())


def spellings_of(text: str, spelling: Spelling) -> set[str]:
    """Return every token that would stand for exactly this text."""
    data = text.encode()
    as_bytes = spell_bytes(data)
    if spelling == "clip" and text.startswith(" ") and " " not in text[1:]:
        # CLIP marks where a word ends, not where it starts, so this is its whole word.
        return {spell_bytes(data[1:]) + WORD_END}
    guesses = {
        text,
        as_bytes,
        as_bytes[:-1] + WORD_END,
        text.replace(" ", SPACE_MARK),
        f"<0x{data.hex().upper()}>",
        CONTINUATION + text,
        text[1:],
    }
    return {token for token in guesses if decode(token, spelling) == text}
