"""Keeps what was worked out most recently, since neighbouring models often have equal parts."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_BYTES_KEPT = 80_000_000
# One large value would push out hundreds of small ones.
_LARGEST_ENTRY = 4_000_000
_EACH_ENTRY = 5_000


class Recent:
    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def once(self, key: Hashable, size: int, make: Callable[[], T]) -> T:
        """Return the value kept under this key, or else make it. Nobody may change that value.

        `size` is an estimate of the memory that it takes, in bytes.
        """
        with self._lock:
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
                kept: T = entry[0]
                return kept
        value = make()
        if size <= _LARGEST_ENTRY:
            self._keep(key, value, size + _EACH_ENTRY)
        return value

    def _keep(self, key: Hashable, value: object, size: int) -> None:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, size
                self._bytes += size
            while self._bytes > _BYTES_KEPT:
                self._bytes -= self._entries.popitem(last=False)[1][1]
