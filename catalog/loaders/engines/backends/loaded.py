"""What every engine makes of a model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple


class Loaded(NamedTuple):
    encode: Callable[[Sequence[str], bool], Sequence[Sequence[int]]]
    """The ids of each text, with or without special tokens. Nothing is cut or padded."""
    token: Callable[[int], str]
    """As the vocabulary spells it."""
    piece: Callable[[int], bytes]
    """The bytes that it stands for."""
    unknown_ids: frozenset[int]
