"""tiktoken's ranks: on each line a token's bytes in base64, and its id."""

import binascii
import re
from functools import partial

from catalog.core import limits
from catalog.core.documents import FileProblem, Tiktoken
from catalog.core.repairs import Repairs
from catalog.core.spelling import spell_bytes, spell_each
from catalog.core.vocabulary import Vocabulary
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.encoding import peek_text, problem_on_line
from catalog.formats.json.shapes import excerpt
from catalog.formats.lines import ended_lines
from catalog.formats.registry import OpenFile, parser

_FIRST_LINES = re.compile(
    r"\s*(?:```\w*\s+)?(?:[| ]*(?:[\w+/]{4})*[\w+/]{2}(?:==|[\w+/]=|[\w+/]{2}) \d+[| ]*[\r\n]+)+",
    re.ASCII,
)
_PAIRS = re.compile(r"\s*+(?:\S++[^\S\n]++\S++[^\S\n]*+\n\s*+)*+")
# This is how Whisper's multilingual vocabulary writes an empty token.
_EMPTY_TOKEN = "="


def looks_like_tiktoken(head: bytes) -> bool:
    """Return whether the file opens with base64 tokens and ranks.

    Some token must be padded, because a list of four-letter words and counts is valid base64 too.
    """
    first_lines = _FIRST_LINES.match(peek_text(head[:1024]))
    return first_lines is not None and "= " in first_lines[0]


def spell_base64(written: str) -> str:
    """Spell a base64 token in the byte-level alphabet. Raises ValueError if it is not base64."""
    return spell_bytes(_from_base64([written])[0])


def _from_base64(written: list[str]) -> list[bytes]:
    return [b"" if w == _EMPTY_TOKEN else binascii.a2b_base64(w, strict_mode=True) for w in written]


@parser("tiktoken", fits_head=looks_like_tiktoken)
def read_tiktoken(file: OpenFile) -> Tiktoken:
    repairs: Repairs = []
    found = decode_once(file.cache, "tiktoken", [file.data], partial(_decode, file.data), repairs)
    assert found.vocabulary is not None
    return Tiktoken(vocabulary=found.vocabulary, repairs=tuple(repairs))


def _decode(data: bytes, repairs: Repairs) -> Parsed:
    first_number, text = ended_lines(data, repairs)
    try:
        return Parsed(_vocabulary(text))
    except ValueError:
        for number, line in enumerate(text.split("\n"), first_number):
            _check_line(number, line)
        raise FileProblem("the file is empty") from None


def _vocabulary(text: str) -> Vocabulary:
    """Read all lines at once. Raises ValueError if any line is wrong, or if there is none."""
    fields = text.split()
    ranks = list(map(int, fields[1::2]))
    if not _PAIRS.fullmatch(text) or min(ranks) < 0 or max(ranks) > limits.HIGHEST_ID:
        raise ValueError
    tokens = spell_each(_from_base64(fields[::2]))
    if ranks == list(range(len(ranks))):
        return Vocabulary.from_list(tokens)
    return Vocabulary.from_mapping(dict(zip(tokens, ranks, strict=True)))


def _check_line(number: int, line: str) -> None:
    if not (fields := line.split()):
        return
    try:
        written, rank = fields
        spell_base64(written)
        token_id = int(rank)
    except ValueError:
        cause = f"expected a token in base64 and its rank, found {excerpt(line)}"
        raise problem_on_line(number, cause) from None
    if not 0 <= token_id <= limits.HIGHEST_ID:
        cause = f"expected a rank from 0 to {limits.HIGHEST_ID:,}, found {excerpt(rank)}"
        raise problem_on_line(number, cause)
