"""Lists and opens the files at an fsspec address."""

import errno
import io
import os
import re
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar

from catalog.core.documents import FileProblem
from catalog.sources.buckets.storage import failure_at, file_system

T = TypeVar("T")
_BLOCK_BYTES = 5 * 2**20


class Remote:
    def __init__(self, address: str) -> None:
        self._address = address
        self._system = self.ask(lambda: file_system(address))
        self._system.invalidate_cache()
        self._is_web = address.startswith(("http://", "https://"))

    def ask(self, request: Callable[[], T]) -> T:
        """Call the back end. Its own errors are not passed on, because they may quote a secret."""
        failure: Exception
        try:
            return request()
        except Exception as error:  # Each back end has errors of its own.
            failure = self._explained(error)
        raise failure

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, FileNotFoundError):
            # The back ends for HTTP and the Hub report every failure as a missing file.
            cause = error.__cause__
            status = getattr(cause, "status", None)
            if not isinstance(cause, Exception) or not (isinstance(cause, OSError) or status):
                return _missing()
            # The Hub says so if what is missing is a whole repository, or a revision.
            headers = getattr(getattr(cause, "response", None), "headers", {})
            if status == 404 or headers.get("x-error-code") == "EntryNotFound":
                return _missing()
            error = cause
        if isinstance(error, ValueError) and "range requests" in str(error):
            return FileProblem("the server cannot send a part of a file: download the file first")
        return FileProblem(str(failure_at(self._address, error)))

    def location(self, path: str) -> str:
        return path

    def status(self, path: str) -> tuple[bool, int | None]:
        if self._is_web and path.endswith("/"):
            return True, None
        info = self.ask(lambda: self._system.info(path))
        return info["type"] == "directory", info.get("size")

    def files_below(self, folder: str) -> dict[str, int | None]:
        root = self._inner(folder).rstrip("/") + "/"
        found = self.ask(lambda: self._system.find(folder, detail=True))
        return {
            name.removeprefix(root): info.get("size")
            for name, info in found.items()
            if name.startswith(root)
        }

    def glob(self, pattern: str) -> list[str]:
        if self._is_web and "*" not in pattern.partition("?")[0]:
            raise _missing()
        # The back end's own names lack the host and the login, so the typed start is kept.
        start = re.split(r"[*?[]", pattern)[0].rpartition("/")[0] + "/"
        root = self._inner(start).rstrip("/") + "/"
        names = self.ask(lambda: self._system.glob(pattern))
        return [start + name.removeprefix(root) for name in names]

    def open(self, path: str) -> BinaryIO:
        file = self.ask(lambda: self._system.open(path, "rb", block_size=_BLOCK_BYTES))
        # In memory, every reader is given the same object, and so the same position.
        if isinstance(file, io.BytesIO):
            return io.BytesIO(file.getvalue())
        return io.BufferedReader(_File(self, file))

    def _inner(self, path: str) -> str:
        return str(self._system._strip_protocol(path))


def _missing() -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


class _File(io.RawIOBase):
    def __init__(self, remote: Remote, file: Any) -> None:
        self._remote, self._file = remote, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._remote.ask(lambda: self._file.read(len(buffer)))
        buffer[: len(data)] = data
        return len(data)

    def tell(self) -> int:
        return int(self._file.tell())

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._remote.ask(lambda: self._file.seek(offset, whence))
        return self.tell()

    def close(self) -> None:
        self._file.close()
        super().close()
