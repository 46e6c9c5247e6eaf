"""Keeps what was worked out most recently, since neighbouring models often have equal parts."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")
_Entry = tuple[Hashable, Any, int]
"""A key, its value and the size of both."""

_BYTES_KEPT = 80_000_000
# One large value would push out hundreds of small ones.
_LARGEST_ENTRY = 4_000_000
_EACH_ENTRY = 5_000


class Recent:
    def __init__(self) -> None:
        self._entries: OrderedDict[int, _Entry] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def once(self, key: Hashable, size: int, make: Callable[[], T]) -> T:
        """Return the value kept under this key, or else make it. Nobody may change that value.

        `size` is an estimate of the memory that it takes, in bytes.
        """
        # A key may hold thousands of tokens, so it is hashed only once.
        slot = hash(key)
        with self._lock:
            if (entry := self._entries.get(slot)) and entry[0] == key:
                self._entries.move_to_end(slot)
                kept: T = entry[1]
                return kept
        value = make()
        if size <= _LARGEST_ENTRY:
            self._keep(slot, (key, value, size + _EACH_ENTRY))
        return value

    def _keep(self, slot: int, entry: _Entry) -> None:
        with self._lock:
            if self._entries.setdefault(slot, entry) is entry:
                self._bytes += entry[2]
            while self._bytes > _BYTES_KEPT:
                self._bytes -= self._entries.popitem(last=False)[1][2]
