"""Carries what a parser learns in decoding through the cache, along with the vocabulary."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from catalog.core.decoding import DecodeCache, Decoded, RawBytes
from catalog.core.repairs import Repair, Repairs
from catalog.core.vocabulary import Merges, Vocabulary


class Parsed(NamedTuple):
    vocabulary: Vocabulary | None = None
    merges: Merges | None = None
    facts: Any = None
    """Anything that JSON can hold. It comes back as plain JSON data."""


def decode_once(
    cache: DecodeCache,
    label: str,
    raw: Sequence[RawBytes],
    decode: Callable[[Repairs], Parsed],
    repairs: Repairs,
) -> Parsed:
    """Give what `decode` finds in these bytes, and its repairs, running it only for new bytes."""

    def decode_with_notes() -> Decoded:
        made: Repairs = []
        found = decode(made)
        notes = msgspec.json.encode([list(dict.fromkeys(made)), found.facts])
        return Decoded(found.vocabulary, found.merges, notes)

    decoded = cache.fetch(label, raw, decode_with_notes)
    made, facts = msgspec.json.decode(decoded.notes)
    repairs += map(Repair, made)
    return Parsed(decoded.vocabulary, decoded.merges, facts)
