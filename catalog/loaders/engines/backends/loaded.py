"""The interface that every engine gives to a tokenizer that it has loaded."""

from collections.abc import Callable, Sequence
from typing import NamedTuple


class Loaded(NamedTuple):
    encode: Callable[[Sequence[str], bool], Sequence[Sequence[int]]]
    """Returns the ids of each text, with or without special tokens. Nothing is cut or padded."""
    token: Callable[[int], str]
    """Returns an id's token, as the vocabulary spells it."""
    piece: Callable[[int], bytes]
    """Returns the bytes that an id stands for."""
    unknown_ids: frozenset[int]
    offsets: Callable[[str], Sequence[tuple[int, int]]] | None = None
    """Returns where each token of a text starts and ends, if the engine can tell."""
    sanitized: Sequence[str] = ()
    """The tokens that `apply_chat_template` may split as plain text if a message holds them."""
