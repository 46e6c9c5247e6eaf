"""Remembers decoded vocabularies, so that a thousand fine-tunes of one base decode it once."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec
import xxhash

from catalog.core.decoding import DecodeCache, Decoded, RawBytes
from catalog.core.reader_version import decoder_version
from catalog.core.recent import Recent
from catalog.core.repairs import Repair, Repairs
from catalog.core.vocabulary import Merges, Vocabulary

_BYTES_KEPT = 150_000_000
_ENTRIES_KEPT = 300


def _memory_of(decoded: Decoded) -> int:
    vocabulary = decoded.vocabulary.memory() if decoded.vocabulary else 0
    return vocabulary + (decoded.merges.memory() if decoded.merges else 0) + len(decoded.notes)


class RecentDecodes:
    """A DecodeCache in memory. On a miss it asks `find_stored` before it decodes."""

    def __init__(self, find_stored: Callable[[bytes], Decoded | None] | None = None) -> None:
        self.recent = Recent()
        self._find_stored = find_stored
        self._decodes: OrderedDict[bytes, Decoded] = OrderedDict()
        self._used: dict[bytes, Decoded] = {}
        # The lock is held while decoding too, so that threads which meet one vocabulary decode it
        # once.
        self._lock = threading.RLock()

    def fetch(self, label: str, raw: Sequence[RawBytes], decode: Callable[[], Decoded]) -> Decoded:
        digest = xxhash.xxh3_128(label.encode())
        for part in raw:
            digest.update(b"%d:" % len(part))
            digest.update(memoryview(part))
        key = decoder_version() + digest.digest()
        with self._lock:
            if (decoded := self._decodes.get(key)) is None:
                decoded = (self._find_stored(key) if self._find_stored else None) or decode()
                self._decodes[key] = decoded
                self._forget_oldest()
            self._decodes.move_to_end(key)
            self._used[key] = decoded
        return decoded

    def take_used(self) -> dict[bytes, Decoded]:
        """Return, by key, what was fetched since the last call."""
        with self._lock:
            used, self._used = self._used, {}
            self._forget_oldest()
        return used

    def _forget_oldest(self) -> None:
        """Evict entries. All are measured again, because a vocabulary grows when it is unpacked."""
        held = sum(map(_memory_of, self._decodes.values()))
        while len(self._decodes) > (1 if held > _BYTES_KEPT else _ENTRIES_KEPT):
            held -= _memory_of(self._decodes.popitem(last=False)[1])


class Parsed(NamedTuple):
    """What a parser's decoding step returns."""

    vocabulary: Vocabulary | None = None
    merges: Merges | None = None
    facts: Any = None
    """Whatever else the parser needs. It is cached as JSON, so it comes back as plain data."""


def decode_once(
    cache: DecodeCache,
    label: str,
    raw: Sequence[RawBytes],
    decode: Callable[[Repairs], Parsed],
    repairs: Repairs,
) -> Parsed:
    """Return what `decode` finds in these bytes and add its repairs. It runs only for new bytes."""

    def decode_with_notes() -> Decoded:
        made: Repairs = []
        found = decode(made)
        notes = msgspec.json.encode([list(dict.fromkeys(made)), found.facts])
        return Decoded(found.vocabulary, found.merges, notes)

    decoded = cache.fetch(label, raw, decode_with_notes)
    made, facts = msgspec.json.decode(decoded.notes)
    repairs += map(Repair, made)
    return Parsed(decoded.vocabulary, decoded.merges, facts)
