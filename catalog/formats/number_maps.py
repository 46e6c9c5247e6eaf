"""Tells added tokens, a whole vocabulary and a label map apart. Each maps text to numbers."""

import re
from collections.abc import Mapping

from catalog.formats.json.shapes import whole_number

_BRACKETED = re.compile(r"<.+>|\[.+\]", re.DOTALL)
_MARKED = re.compile(r"<[^<>]+>|\[[^][]+\]|^##.|[Ġ▁]|@@\Z")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_UNKNOWN_TOKENS = ("<unk>", "[UNK]", "<UNK>")
# Labels are numbered from about 0; tokens added to a real vocabulary are not.
_HIGH_ID = 1000
_TOKEN_LIKE_SHARE = 0.1
# Ids lie close together, unlike counts and sizes.
_WIDEST_GAP = 100
_MOST_RESERVED_IDS = 10
_LONG_START = 200


def ids_in(members: Mapping[str, object]) -> Mapping[str, int]:
    """Return the members as a map of ids, or an empty map if they are not one.

    Among obvious tokens a few bad ids are passed over, so that the parser can report them.
    """
    numbers = {text: whole_number(value, []) for text, value in members.items()}
    ids = {text: number for text, number in numbers.items() if type(number) is int}
    is_map = len(ids) == len(members) or (
        2 * len(ids) >= len(members) and any(map(_MARKED.search, members))
    )
    return ids if is_map else {}


def holds_tokens(ids: Mapping[str, int], whole: bool) -> bool:
    """Return whether the keys look like tokens. `whole` is false if more entries may follow."""
    if not ids:
        return False
    marked = sum(_MARKED.search(text) is not None for text in ids)
    symbols = sum(len(text) == 1 or not _ALPHANUMERIC.search(text) for text in ids)
    # A vocabulary sorted by token starts with punctuation, and its marks come much later.
    if (
        marked or (not whole and len(ids) >= _LONG_START)
    ) and marked + symbols >= _TOKEN_LIKE_SHARE * len(ids):
        return True
    if any(token in ids for token in _UNKNOWN_TOKENS):
        return True
    numbers = set(ids.values())
    if len(numbers) < len(ids):
        return False
    is_close = max(numbers) - min(numbers) < _WIDEST_GAP * len(ids)
    return min(numbers) >= _HIGH_ID and (is_close or not whole)


def is_whole_vocabulary(ids: Mapping[str, int]) -> bool:
    starts_low = min(ids.values()) <= _MOST_RESERVED_IDS
    is_dense = max(ids.values()) < 2 * len(ids) + _MOST_RESERVED_IDS
    return starts_low and is_dense and not all(map(_BRACKETED.fullmatch, ids))
