"""Opens a model's file, and makes sure that it does not change while it is read."""

import errno
import io
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from operator import attrgetter
from typing import BinaryIO, NamedTuple

from catalog.core.candidate import SourceFile
from catalog.core.limits import MEGABYTE
from catalog.core.text import printable, storable
from catalog.sources.remote import is_remote
from catalog.sources.remote_file import FirstBlock, open_remote_file

_SECOND = 1_000_000_000
# File times advance in steps: up to 16 ms with a kernel's clock, 2 s on FAT.
_FINE_TICK = _SECOND // 50
_COARSE_TICK = 2 * _SECOND
_SMALL_FILE_BYTES = 64 * MEGABYTE
_IDENTITY = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")
_NOT_FILES = {
    stat.S_IFDIR: "a directory",
    stat.S_IFIFO: "a named pipe (FIFO)",
    stat.S_IFSOCK: "a socket",
    stat.S_IFCHR: "a device",
    stat.S_IFBLK: "a device",
}


class FileChanged(Exception):
    """A file was written, replaced or removed while it was read."""


class _State(NamedTuple):
    """Both `stat` and `fstat`. They disagree on Windows, so each is compared with itself."""

    at_path: os.stat_result
    opened: os.stat_result


def open_file(
    file: SourceFile, first_block: FirstBlock | None = None
) -> AbstractContextManager[BinaryIO]:
    """Open a file for reading and seeking.

    A file on disk raises OSError with the cause in `strerror`, and FileChanged on leaving the
    block if it is no longer what was opened. A remote file raises SourceError.
    """
    if is_remote(file.location):
        return open_remote_file(file, first_block)
    return _open_watched(file.location)


def read_small_file(path: str) -> bytes:
    """Read a small regular file, such as a store's own records, up to a limit on its size."""
    stream, state = _open_regular(path)
    with stream:
        return stream.read(min(state.opened.st_size, _SMALL_FILE_BYTES))


def explain_dead_link(path: str, error: OSError) -> OSError:
    """Return an error that names the missing target if the path is a dangling link."""
    if error.errno == errno.ENOENT and os.path.islink(path):
        target = printable(storable(os.readlink(path)))
        return OSError(errno.ENOENT, f"dangling symbolic link: {target} does not exist", path)
    return error


@contextmanager
def _open_watched(path: str) -> Iterator[BinaryIO]:
    stream, before = _open_regular(path)
    with stream:
        if _waits_out_tick(before.opened):
            before = _state(path, stream)
        try:
            yield stream
        except Exception:
            # A half-written file fails to parse, but the change is the real cause.
            _require_unchanged(path, stream, before)
            raise
        _require_unchanged(path, stream, before)


def _open_regular(path: str) -> tuple[BinaryIO, _State]:
    try:
        # Merely opening a device can set it going.
        _require_regular(path, at_path := os.stat(path))
    except OSError as error:
        raise explain_dead_link(path, error) from None
    # With a size for its buffer, Python does not ask whether the file is a terminal.
    stream = open(path, "rb", io.DEFAULT_BUFFER_SIZE, opener=_open_without_blocking)  # noqa: SIM115
    try:
        _require_regular(path, opened := os.fstat(stream.fileno()))
    except OSError:
        stream.close()
        raise
    return stream, _State(at_path, opened)


def _open_without_blocking(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _require_regular(path: str, status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        what = _NOT_FILES.get(stat.S_IFMT(status.st_mode), "a special file")
        raise OSError(errno.EINVAL, f"{what}, not a regular file", path)


def _waits_out_tick(status: os.stat_result) -> bool:
    """If a file is new, wait for the clock's next tick, so that a later write changes its times."""
    # On Windows, `st_ctime` may be the time at which the file was made.
    changed_at = status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns
    tick = _FINE_TICK if changed_at % _SECOND else _COARSE_TICK
    age = time.time_ns() - changed_at
    if is_new := abs(age) < tick:
        time.sleep((tick - age) / _SECOND)
    return is_new


def _require_unchanged(path: str, stream: BinaryIO, before: _State) -> None:
    if [*map(_IDENTITY, _state(path, stream))] != [*map(_IDENTITY, before)]:
        raise FileChanged("changed while it was read")


def _state(path: str, stream: BinaryIO) -> _State:
    try:
        return _State(os.stat(path), os.fstat(stream.fileno()))
    except OSError:
        raise FileChanged("removed while it was read") from None
