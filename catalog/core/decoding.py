"""How a parser avoids decoding a vocabulary that has been decoded before."""

from collections.abc import Callable, Sequence
from typing import Protocol

import msgspec

from catalog.core.vocabulary import Merges, Vocabulary

RawBytes = bytes | memoryview | msgspec.Raw


class Decoded(msgspec.Struct, frozen=True):
    """The costly part of a file."""

    vocabulary: Vocabulary | None = None
    merges: Merges | None = None
    notes: bytes = b""
    """Whatever else the parser learnt in decoding, in a form of its own choosing."""


class DecodeCache(Protocol):
    def fetch(self, label: str, raw: Sequence[RawBytes], decode: Callable[[], Decoded]) -> Decoded:
        """Give what `decode` gave for this label and these bytes before, or else call it."""
