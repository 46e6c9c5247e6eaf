"""Tells added tokens, a whole vocabulary and a label map apart. Each maps text to numbers."""

import re
from collections.abc import Mapping

from catalog.domain.documents import FileProblem
from catalog.formats.shapes import as_ids

_BRACKETED = re.compile(r"<.+>|\[.+\]", re.DOTALL)
_MARKED = re.compile(r"<[^<>]+>|\[[^][]+\]|^##.|[Ġ▁]|@@\Z")
_UNKNOWN_TOKENS = ("<unk>", "[UNK]", "<UNK>")
# Labels are numbered from about 0; tokens added to a real vocabulary are not.
_HIGH_ID = 1000
_TOKEN_LIKE_SHARE = 0.1
# Ids lie close together, unlike counts and sizes.
_WIDEST_GAP = 100
_MOST_RESERVED_IDS = 10


def ids_in(members: Mapping[str, object]) -> Mapping[str, int] | None:
    """The members as ids, if every one is."""
    try:
        return as_ids(members, "", [])
    except FileProblem:
        return None


def holds_tokens(ids: Mapping[str, int], whole: bool) -> bool:
    """`whole` is false if these may be only the first of the file's entries."""
    if not ids:
        return False
    marked = sum(_MARKED.search(text) is not None for text in ids)
    letters = sum(len(text) == 1 for text in ids)
    if marked and marked + letters >= _TOKEN_LIKE_SHARE * len(ids):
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
