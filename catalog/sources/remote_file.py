"""A remote file, fetched only as far as it is read."""

import atexit
import io
import os
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, BinaryIO

from catalog.core.candidate import SourceFile
from catalog.core.limits import SNIFF_BYTES
from catalog.sources.remote import is_read_in_threads, remote_kind

if TYPE_CHECKING:
    from multiprocessing.pool import ThreadPool

    from _typeshed import WriteableBuffer

FirstBlock = Callable[[], bytes]
"""Waits for the prefetched start of a file, and returns it or raises SourceError."""

REQUESTS_AT_ONCE = 64
_WEIGHT_ENDINGS = (".safetensors", ".gguf")
_LARGEST_BLOCK = 16 * 1024 * 1024
_starting = threading.Lock()


def is_weights(file: SourceFile) -> bool:
    return file.name.lower().endswith(_WEIGHT_ENDINGS)


def first_block_size(file: SourceFile) -> int:
    """Return the whole size, unless the start of the file may be all that is needed."""
    may_stop_early = is_weights(file) or file.usual_name is None or file.size > _LARGEST_BLOCK
    return min(file.size, SNIFF_BYTES) if may_stop_early else file.size


def ask_ahead(file: SourceFile) -> FirstBlock:
    """Start to fetch a file's first block in the background, unless that takes another login."""
    request = file, 0, first_block_size(file)
    if not is_read_in_threads(file.location):
        return partial(remote_kind(file.location).fetch, *request)
    with _starting:
        threads = _fetch_threads(os.getpid())
    return threads.apply_async(remote_kind(file.location).fetch, request).get


def open_remote_file(file: SourceFile, first_block: FirstBlock | None) -> BinaryIO:
    return io.BufferedReader(_RemoteBytes(file, first_block() if first_block else b""))


@cache
def _fetch_threads(_process: int) -> "ThreadPool":
    """Return this process's thread pool. Unlike an executor's, its threads do not delay Ctrl-C."""
    from multiprocessing.pool import ThreadPool

    pool = ThreadPool(REQUESTS_AT_ONCE)
    # A pool that is still running when Python exits may print a traceback.
    atexit.register(pool.close)
    return pool


class _RemoteBytes(io.RawIOBase):
    """Most files come in one request. A weight file's header comes in blocks that double."""

    def __init__(self, file: SourceFile, first_block: bytes) -> None:
        self._file = file
        self._size = file.size
        self._block_size = first_block_size(file) * (2 if first_block else 1)
        self._block = memoryview(first_block)
        self._block_start = 0
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if origin + offset < 0:
            raise ValueError("negative seek position")
        self._position = origin + offset
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        if self._position >= self._size:
            return 0
        if not 0 <= self._position - self._block_start < len(self._block):
            self._fetch(len(target))
        data = self._block[self._position - self._block_start :][: len(target)]
        target[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _fetch(self, wanted: int) -> None:
        start = self._position
        end = min(start + max(wanted, self._block_size), self._size)
        self._block = memoryview(remote_kind(self._file.location).fetch(self._file, start, end))
        self._block_start = start
        self._block_size = min(2 * self._block_size, _LARGEST_BLOCK)
