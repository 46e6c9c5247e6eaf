"""Cuts rendered prompts into the texts that a template puts round each turn."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

MARKER = re.compile(r"<[^<>\n]{1,80}>|\[[^\[\]\s]{1,80}\]|〈[^〈〉\s]{1,80}〉")
"""A text in brackets, such as `<|im_end|>` or `[INST]`, which may well be one token."""

marks_part_of_a_turn = re.compile(
    r"tool|function|call|python|think|thought|reason|channel|header", re.IGNORECASE
).search
"""Whether a token is named for a tool call, reasoning or the like, after which a turn goes on."""


class Ending(NamedTuple):
    """What follows an assistant's text, cut into the pieces that could be tokens."""

    markers: list[str]
    """The pieces in brackets, and the special tokens."""
    words: list[str]


class Cutter:
    """Cuts a text at its markers and its white space, so that no comparison splits a marker."""

    def __init__(self, special_tokens: Iterable[str]) -> None:
        longest_first = sorted(filter(None, special_tokens), key=len, reverse=True)
        markers = "|".join([*map(re.escape, longest_first), MARKER.pattern])
        self._markers = re.compile(markers)
        self._pieces = re.compile(rf"({markers}|\s)")

    def pieces(self, text: str) -> list[str]:
        return [piece for piece in self._pieces.split(text) if piece]

    def ending(self, text: str) -> Ending:
        return Ending(self._markers.findall(text), self._markers.sub(" ", text).split())

    def end_and_start(self, gap: str, opening: str, closing: str) -> tuple[str, str]:
        """Split the gap after an answer into the end of that turn and the start of the next.

        `opening` is what the prompt has before its first question, and `closing` what it has after
        its last answer. The turn ends as the last one does, and the next starts as the first did.
        """
        pieces = self.pieces(gap)
        start = len(pieces) - shared_length(pieces[::-1], self.pieces(opening)[::-1])
        end = shared_length(pieces, self.pieces(closing))
        if not end:
            # The last answer ends otherwise, and a default system prompt may end as this one does.
            end = start or int(bool(closing.strip()) and bool(self._markers.match(gap)))
            end += len(list(takewhile(str.isspace, pieces[end:]))) if end else 0
        elif start < len(pieces):
            end = max(start, end)
        if not "".join(pieces[end:]).strip():
            # As in GLM's templates for training, the user's header is also the end of an answer.
            return "".join(pieces[:end]), "".join(pieces[start:])
        return "".join(pieces[:end]), "".join(pieces[end:])

    def after_shared(self, text: str, other: str) -> str:
        """Return the rest of a text after the pieces with which both start."""
        pieces = self.pieces(text)
        return "".join(pieces[shared_length(pieces, self.pieces(other)) :])


def shared_length(a: Sequence[object], b: Sequence[object]) -> int:
    """Return how many items two sequences have in common at their start."""
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))


def between(prompt: str | None, before: str | None, after: str | None) -> str | None:
    """Return what a prompt has between two texts, where None stands for its start or its end."""
    if prompt is None:
        return None
    if before is not None:
        _, found, prompt = prompt.rpartition(before)
        if not found:
            return None
    if after is None:
        return prompt
    text, found, _ = prompt.partition(after)
    return text if found else None
