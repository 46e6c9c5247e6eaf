"""The interface that every engine gives to a tokenizer that it has loaded."""

from collections.abc import Callable, Sequence, Set
from typing import NamedTuple, Protocol

from catalog.loaders.engines.pieces import Pieces


class WithOffsets(Protocol):
    """An `Encoding` of the tokenizers library."""

    @property
    def ids(self) -> Sequence[int]: ...

    @property
    def offsets(self) -> Sequence[tuple[int, int]]: ...

    def token_to_chars(self, index: int, /) -> tuple[int, int]: ...


class Loaded(NamedTuple):
    encode: Callable[[Sequence[str], bool], Sequence[Sequence[int]]]
    """Returns the ids of each text, with or without special tokens. Nothing is cut or padded."""
    token: Callable[[int], str]
    """Returns an id's token, as the vocabulary spells it, or "" if it has none."""
    piece: Pieces
    """Returns the bytes that an id stands for."""
    decode: Callable[[Sequence[int]], str]
    """Returns the engine's own text for ids that have tokens, special tokens included."""
    special_ids: Callable[[], Set[int]]
    unknown_ids: frozenset[int]
    with_offsets: Callable[[Sequence[str], bool], Sequence[WithOffsets]] | None = None
    """Like `encode`, if the engine can tell where each token lies."""
    sanitized: Sequence[str] = ()
    """The tokens that `apply_chat_template` may split as plain text if a message holds them."""
    ignores_template: bool = False
    """Whether mistral-common builds a chat's ids. It splits markers in a text as plain text."""
