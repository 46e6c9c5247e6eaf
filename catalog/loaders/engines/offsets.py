"""Finds where a text has each of its tokens, for an engine that does not say."""

from collections.abc import Sequence


def offsets_of(pieces: Sequence[str], text: str) -> tuple[tuple[int, int], ...] | None:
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
