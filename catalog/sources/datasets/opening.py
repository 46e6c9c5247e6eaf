"""Opens a shard's bytes, and unpacks them if they are compressed with gzip."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

from catalog.core.documents import FileProblem
from catalog.core.limits import SNIFF_BYTES
from catalog.sources.datasets.shard import Shard
from catalog.sources.datasets.storage import storage_of

_GZIP = b"\x1f\x8b\x08"


class BrokenOff(FileProblem):
    """The rest of a file cannot be read, though what came before it is sound."""


class Opened(NamedTuple):
    content: BinaryIO
    """The unpacked bytes. They cannot seek."""
    head: bytes
    """The start of the content, by which its kind is told."""
    stored: BinaryIO
    """The bytes as they are stored. Their position is the progress."""
    is_compressed: bool


@contextmanager
def opened(shard: Shard) -> Iterator[Opened]:
    """Raise OSError or FileProblem, which `file_errors.explaining` puts into words."""
    with storage_of(shard.location).open(shard.location) as stored:
        content = io.BufferedReader(_Filled(stored), SNIFF_BYTES)
        if is_compressed := content.peek().startswith(_GZIP):
            content = io.BufferedReader(_Filled(gzip.GzipFile(fileobj=content)), SNIFF_BYTES)
        yield Opened(content, content.peek(), stored, is_compressed)


class _Filled(io.RawIOBase):
    """Fills each buffer, so that `peek` sees enough, and gives all that precedes any damage."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._damage: str | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = 0
        try:
            while not self._damage and size < len(buffer):
                if not (data := self._file.read1(len(buffer) - size)):
                    break
                buffer[size : size + len(data)] = data
                size += len(data)
        except EOFError:
            self._damage = "the gzip file is cut off"
        except (gzip.BadGzipFile, zlib.error):
            self._damage = "the gzip file is damaged"
        if self._damage and not size:
            raise BrokenOff(self._damage)
        return size
