"""Turns JSON as people save it into strict JSON, or says where and why it cannot.

Each repair overwrites text outside strings with text of the same length, so a position in the
repaired text is the same position in the user's file.
"""

import json
import math
import re
from typing import Any

import msgspec

from catalog.core import limits
from catalog.core.documents import FileProblem
from catalog.core.repairs import Repair, Repairs
from catalog.formats.encoding import problem_at, refuse_conflict_markers, unify_line_ends
from catalog.formats.guards import check_count
from catalog.formats.json.shapes import FLOAT_KEY
from catalog.formats.json.wrapping import blank, check_text_after, find_start, remove_table_pipes

# A string that is never closed ends with its line, so that no text is scanned twice.
STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?'
COMMENT = r"//.*|#.*|/\*(?s:.*?)(?:\*/|\Z)"

_NOISE = re.compile(
    rf"{STRING}|(?P<comments>{COMMENT})|(?P<constants>\b(?:True|False|None)\b)"
    r"|(?P<spaces>[\xa0\u2000-\u200b\u202f\u2060\u3000\ufeff\f]+)"
)
_TRAILING_COMMA = re.compile(rf"{STRING}|(?P<commas>,)(?=\s*+[]}}])")
_REPAIR_BY_GROUP = {
    "comments": Repair.COMMENTS,
    "constants": Repair.PYTHON_CONSTANTS,
    "spaces": Repair.NON_BREAKING_SPACES,
    "commas": Repair.TRAILING_COMMAS,
}
PYTHON_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_LONE_SURROGATE = re.compile(r"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.IGNORECASE)
_LONG_NUMBER = re.compile(rf"{STRING}|(?<!\d)(\d{{{limits.NUMBER_DIGITS + 1}}})")
_UNFINISHED_WORD = re.compile(r"[\w.+\\-]{0,9}\s*\Z")
_CAUSES = {
    "Expecting ',' delimiter": "a comma or closing bracket is missing",
    "Expecting ':' delimiter": "a colon is missing",
    "Expecting property name": "a key in double quotes is missing",
    "Expecting value": "a value is missing",
    "Invalid control character": "a line break or control character inside a string",
    "Invalid \\": "a backslash that starts no valid escape",
}


def repair_json(text: str, repairs: Repairs) -> bytes:
    text = unify_line_ends(text, repairs)
    check_count("lines", text.count("\n"), limits.JSON_ITEMS)
    if text.rstrip().endswith(("\0", "\x1a")):
        repairs.append(Repair.TRAILING_NUL)
        text = text.rstrip("\0\x1a \t\n")
    if not text.strip():
        raise FileProblem("the file is empty")
    refuse_conflict_markers(text)
    text = remove_table_pipes(text, repairs)
    value = _parse_leniently(text, find_start(text, repairs), repairs)
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        cause = "half of a surrogate pair, which is no character"
        raise _problem_at_first(_LONE_SURROGATE, text, cause) from None


def _parse_leniently(text: str, start: int, repairs: Repairs) -> Any:
    try:
        value, end = _parse(text, start, repairs)
    except json.JSONDecodeError:
        for pattern in (_NOISE, _TRAILING_COMMA):
            text = text[:start] + _overwrite(pattern, text[start:], repairs)
        try:
            value, end = _parse(text, start, repairs)
        except json.JSONDecodeError as error:
            raise _syntax_problem(text, error) from None
    check_text_after(text, end, repairs)
    return value


def _parse(text: str, start: int, repairs: Repairs) -> tuple[Any, int]:
    def to_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            repairs.append(Repair.DUPLICATE_KEY)
        return members

    def to_integer(digits: str) -> int:
        if len(digits) > limits.NUMBER_DIGITS:
            cause = f"a number longer than the limit of {limits.NUMBER_DIGITS:,} digits"
            raise _problem_at_first(_LONG_NUMBER, text, cause)
        return int(digits)

    decoder = json.JSONDecoder(
        object_pairs_hook=to_object,
        parse_int=to_integer,
        parse_float=_to_float,
        parse_constant=_to_float,
    )
    return decoder.raw_decode(text, start)


def _to_float(written: str) -> float | dict[str, str]:
    """Parse a float. Strict JSON lacks NaN and Infinity, so they take transformers 5's form."""
    number = float(written)
    return number if math.isfinite(number) else {FLOAT_KEY: json.dumps(number)}


def _overwrite(pattern: re.Pattern[str], text: str, repairs: Repairs) -> str:
    def replacement(match: re.Match[str]) -> str:
        if match.lastgroup is None:
            return match[0]
        repairs.append(_REPAIR_BY_GROUP[match.lastgroup])
        return PYTHON_CONSTANTS.get(match[0]) or blank(match[0])

    return pattern.sub(replacement, text)


def _problem_at_first(pattern: re.Pattern[str], text: str, cause: str) -> FileProblem:
    offset = next((match.start(1) for match in pattern.finditer(text) if match[1]), 0)
    return problem_at(text, offset, cause)


def _syntax_problem(text: str, error: json.JSONDecodeError) -> FileProblem:
    if error.msg.startswith("Unterminated") or _UNFINISHED_WORD.match(text, error.pos):
        return problem_at(text, len(text.rstrip()), "the file is cut off before the JSON ends")
    found = text[error.pos]
    if found in "'‘’“”„":
        cause = f"{found} where JSON needs a straight double quote"
    elif text.startswith(("...", "…"), error.pos):
        cause = "an ellipsis: part of the file was left out"
    else:
        causes = (ours for theirs, ours in _CAUSES.items() if error.msg.startswith(theirs))
        cause = next(causes, error.msg)
    return problem_at(text, error.pos, f"not valid JSON: {cause}")
