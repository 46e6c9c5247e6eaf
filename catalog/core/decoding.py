"""The interface by which a parser avoids decoding a vocabulary a second time."""

from collections.abc import Callable, Sequence
from typing import Protocol

import msgspec

from catalog.core.recent import Recent
from catalog.core.vocabulary import Merges, Vocabulary

RawBytes = bytes | memoryview | msgspec.Raw


class Decoded(msgspec.Struct, frozen=True):
    """The part of a file that is costly to decode."""

    vocabulary: Vocabulary | None = None
    merges: Merges | None = None
    notes: bytes = b""
    """Whatever else the parser learnt while decoding, in a form that the parser chooses."""


class DecodeCache(Protocol):
    recent: Recent
    """What is too small to be worth storing, and is kept in memory only."""

    def fetch(self, label: str, raw: Sequence[RawBytes], decode: Callable[[], Decoded]) -> Decoded:
        """Return the cached result for this label and these bytes, or else call `decode`."""
