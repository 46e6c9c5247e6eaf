"""Decodes ids and encodes their text again, to count those that the tokenizer would not give."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice

from catalog.loaders.engines.backends.loaded import Loaded

_ID_END = 2**31
# Any byte comes back from a tokenizer that has a token for each, but texts do not hold these.
_NOT_IN_TEXT = frozenset(bytes([code]) for code in range(32) if code not in b"\b\t\n\v\f\r\x1b")
_MOST_BYTES_OF_A_PART = 3
_MOST_IDS_OF_A_PART = 4


def has_room(token_id: int) -> bool:
    """Return whether an engine can be asked about an id. One that overflows makes it fail."""
    return 0 <= token_id < _ID_END


def spelt(tokenizer: Loaded, ids: Sequence[int]) -> str:
    return b"".join(map(tokenizer.piece, filter(has_room, ids))).decode(errors="replace")


def encoded_again(
    tokenizer: Loaded, rows: Sequence[Sequence[int]], special_ids: frozenset[int]
) -> list[tuple[int, int]]:
    """Return for each row how many ids were tested, and how many changed or are control codes."""
    is_special = (special_ids | tokenizer.unknown_ids).__contains__
    rows = [list(filter(has_room, row)) for row in rows]
    if _starts_words_with_a_space(tokenizer):
        rows = [_from_first_word(tokenizer, row, is_special) for row in rows]
    rows = [_whole_characters(tokenizer, row) for row in rows]
    passages = [(at, ids) for at, row in enumerate(rows) for ids in _split(row, is_special)]
    tested, changed = [0] * len(rows), [0] * len(rows)
    counts = _changed(tokenizer, [ids for _, ids in passages], lambda text: [text])
    # Texts that were tokenized apart are most often joined at white space.
    parts = []
    for (at, ids), count in zip(passages, counts, strict=True):
        tested[at] += len(ids)
        changed[at] += sum(tokenizer.piece(id_) in _NOT_IN_TEXT for id_ in ids)
        if count:
            parts += [(at, part) for part in _split(ids, lambda i: tokenizer.piece(i).isspace())]
    counts = _changed(tokenizer, [ids for _, ids in parts], _with_each_start)
    for (at, _), count in zip(parts, counts, strict=True):
        changed[at] += count
    return [(total, min(count, total)) for total, count in zip(tested, changed, strict=True)]


def _with_each_start(text: str) -> list[str]:
    """A tokenizer may put a space before a text. One of these spellings makes up for that."""
    return [text, text[1:] if text.startswith(" ") else f"\n{text}"]


def _changed(
    tokenizer: Loaded, passages: Sequence[list[int]], spellings: Callable[[str], list[str]]
) -> list[int]:
    """Count the ids of each passage that the nearest of its spellings does not give."""
    texts = [spellings(spelt(tokenizer, ids)) for ids in passages]
    try:
        encoded = iter(tokenizer.encode([t for own in texts for t in own], False) if texts else ())
    except Exception:  # A tokenizer without an unknown token may fail on what it cannot spell.
        return [0] * len(passages)
    return [
        min((Counter(ids) - Counter(again)).total() for again in islice(encoded, len(own)))
        for ids, own in zip(passages, texts, strict=True)
    ]


def _split(ids: Sequence[int], is_gap: Callable[[int], bool]) -> Iterator[list[int]]:
    return (list(part) for is_left_out, part in groupby(ids, is_gap) if not is_left_out)


def _starts_words_with_a_space(tokenizer: Loaded) -> bool:
    with suppress(Exception):  # A tokenizer of a small alphabet may have no token for this.
        return spelt(tokenizer, tokenizer.encode(["a"], False)[0]).startswith(" ")
    return False


def _from_first_word(
    tokenizer: Loaded, row: Sequence[int], is_special: Callable[[int], bool]
) -> Sequence[int]:
    """Leave out the first ids of a row that was cut inside a word."""
    for at, token_id in enumerate(row[:_MOST_IDS_OF_A_PART]):
        if is_special(token_id) or tokenizer.piece(token_id).startswith(b" "):
            return row[at:]
    return row[_MOST_IDS_OF_A_PART:]


def _whole_characters(tokenizer: Loaded, row: Sequence[int]) -> list[int]:
    """Leave out the ids at each end of a row that was cut inside a character."""
    ids, reach = list(row), _MOST_BYTES_OF_A_PART + 1
    for _ in range(_MOST_BYTES_OF_A_PART):
        if spelt(tokenizer, ids[:reach]).startswith("\ufffd"):
            del ids[0]
        if spelt(tokenizer, ids[-reach:]).endswith("\ufffd"):
            del ids[-1]
    return ids
