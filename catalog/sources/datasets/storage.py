"""The few things that are asked of the place where a dataset is, and how a disk does them."""

import glob
import os
import stat
from typing import BinaryIO, Protocol

from catalog.sources.datasets.shard import is_address


class Storage(Protocol):
    """Each method raises OSError or FileProblem."""

    def location(self, path: str) -> str:
        """Return the path in a form that means the same in another process."""

    def status(self, path: str) -> tuple[bool, int | None]:
        """Return whether it is a folder, and its size. Raise FileNotFoundError if it is missing."""

    def files_below(self, folder: str) -> dict[str, int | None]:
        """Return the size of each file at any depth, by its path below the folder, with `/`."""

    def glob(self, pattern: str) -> list[str]: ...

    def open(self, path: str) -> BinaryIO: ...


def storage_of(path: str) -> Storage:
    if not is_address(path):
        return _Disk()
    from catalog.sources.datasets.addresses import Remote

    return Remote(path)


class _Disk:
    def location(self, path: str) -> str:
        return os.path.join(os.getcwd(), path) if ".." in path else os.path.abspath(path)

    def status(self, path: str) -> tuple[bool, int | None]:
        found = os.stat(path)
        return stat.S_ISDIR(found.st_mode), found.st_size

    def files_below(self, folder: str) -> dict[str, int | None]:
        files: dict[str, int | None] = {}
        seen = set()
        for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
            seen.add(os.path.realpath(parent))
            folders[:] = [
                name
                for name in sorted(folders)
                if name[0] != "." and os.path.realpath(os.path.join(parent, name)) not in seen
            ]
            for path in (os.path.join(parent, name) for name in names):
                below = os.path.relpath(path, folder).replace(os.sep, "/")
                # A broken link stays, so that opening it reports the missing shard.
                if os.path.isfile(path) or not os.path.exists(path):
                    files[below] = os.path.getsize(path) if os.path.exists(path) else None
        return files

    def glob(self, pattern: str) -> list[str]:
        return glob.glob(pattern, recursive=True)

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")


def _raise(error: OSError) -> None:
    raise error
