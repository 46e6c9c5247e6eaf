"""Finds where a text has each of its tokens, and which tokens lie in a part of it."""

import codecs
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence

from catalog.core.text import Span
from catalog.loaders.engines.backends.loaded import Loaded


def runs_in(spans: Iterable[Span], count: int, offset: Callable[[int], Span]) -> list[Span]:
    """Return for each span the tokens of which any part lies in it, as transformers' mask does."""
    runs = (
        (
            bisect_right(range(count), start, key=lambda index: offset(index)[1]),
            bisect_left(range(count), end, key=lambda index: offset(index)[0]),
        )
        for start, end in spans
    )
    return [(first, last) for first, last in runs if first < last]


def pieces_of(tokenizer: Loaded, ids: Iterable[int]) -> tuple[str, ...]:
    # A character goes to the piece that completes it, so the pieces before that are empty.
    decode = codecs.getincrementaldecoder("utf-8")("replace").decode
    return tuple(decode(tokenizer.piece(id_)) for id_ in ids)


def ids_and_offsets(
    tokenizer: Loaded, text: str, special: bool
) -> tuple[Sequence[int], tuple[Span, ...] | None]:
    """Return a text's ids, and where it has each. Those that the tokenizer adds are at (0, 0)."""
    if tokenizer.with_offsets:
        [encoding] = tokenizer.with_offsets([text], special)
        return encoding.ids, tuple(encoding.offsets)
    ids = list(tokenizer.encode([text], special)[0])
    # Only a second run tells which of the ids the tokenizer has added.
    own = list(tokenizer.encode([text], False)[0]) if special else ids
    added = len(ids) - len(own)
    starts = [at for at in range(added + 1) if ids[at : at + len(own)] == own]
    offsets = offsets_of(pieces_of(tokenizer, own), text)
    # With several starts, the text's own tokens cannot be told from the added ones.
    if offsets is None or (own and len(starts) != 1):
        return ids, None
    return ids, ((0, 0),) * starts[0] + offsets + ((0, 0),) * (added - starts[0])


def offsets_of(pieces: Sequence[str], text: str) -> tuple[Span, ...] | None:
    """Return each piece's start and end, or None if they differ from the text by more than spaces.

    A tokenizer may put a space before a word, and a marker may swallow the white space beside it.
    """
    offsets, at = [], 0
    for piece in pieces:
        if not text.startswith(piece, at):
            piece = piece.strip()
            while piece and text[at : at + 1].isspace():
                at += 1
            if not text.startswith(piece, at):
                return None
        # An empty piece is a part of the character that a later piece completes.
        offsets.append((at, at + max(len(piece), 1)))
        at += len(piece)
    return None if text[at:].strip() else tuple(offsets)
