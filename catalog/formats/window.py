"""Reads the start of a file in few, growing reads, since each may be a request to a server."""

import io
from typing import BinaryIO

from catalog.core import limits
from catalog.formats.guards import check_bytes

_GROWTH = 4
_LONGEST_READ_AHEAD = 8_000_000


class Window:
    def __init__(self, stream: BinaryIO, size: int) -> None:
        self._stream = stream
        self.size = size
        self.data = b""
        """The file from its first byte, as far as it has been read."""

    def head(self, length: int) -> bytes:
        """Return the first `length` bytes, or all of a shorter file, and read no further."""
        while (missing := length - len(self.data)) > 0 and (more := self._stream.read(missing)):
            self.data += more
        return self.data[:length]

    def reach(self, end: int) -> bool:
        """Extend `data` at least as far as `end`. Return False if the file is shorter than that."""
        if len(self.data) < end <= self.size:
            ahead = min(len(self.data) * (_GROWTH - 1), _LONGEST_READ_AHEAD)
            self.head(min(max(end, len(self.data) + ahead), self.size))
        return end <= len(self.data)

    def read_all(self) -> None:
        # The file may have grown since it was listed.
        size = max(self.size, self._stream.seek(0, io.SEEK_END))
        check_bytes("the file", size, limits.FILE_BYTES)
        self._stream.seek(0)
        self.data = self._stream.read(size)
