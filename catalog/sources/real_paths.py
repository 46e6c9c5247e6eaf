"""Gives each place on disk one spelling, on systems where many spellings lead to it."""

import os
import re
import stat
import sys
import unicodedata
from collections.abc import Collection
from contextlib import suppress

_LONGEST_MACOS_PATH = 1024
_WINDOWS_PREFIX = re.compile(r"^\\\\\?\\(?:(?=[A-Za-z]:)|UNC(\\))")


def real_path(path: str) -> str:
    """Return the absolute path without links, with its folders spelt as the file system does."""
    real = os.path.realpath(path)
    if sys.platform == "darwin":
        # Only folders are opened: to close the catalog's file would drop SQLite's locks on it.
        folder, name = os.path.split(real)
        real = _as_macos_spells(real) or os.path.join(_as_macos_spells(folder) or folder, name)
    elif sys.platform == "win32":
        plain = _WINDOWS_PREFIX.sub(r"\1\1", real)
        # A long path may be out of reach without its prefix.
        real = plain if plain != real and os.path.exists(plain) else real
    return real


def as_listed(name: str, listing: Collection[str]) -> str:
    """Return the folder's own spelling of the name of a file that is known to be in it."""
    if name in listing:
        return name
    return next((listed for listed in listing if _folded(listed) == _folded(name)), name)


def is_link(path: str) -> bool:
    """Whether a path is a symbolic link or a Windows junction."""
    try:
        return os.path.islink(path) or _is_junction(os.lstat(path))
    except OSError:
        return False


def is_link_entry(entry: os.DirEntry[str]) -> bool:
    """Like `is_link`, but without another system call."""
    is_windows = sys.platform == "win32"
    return entry.is_symlink() or (is_windows and _is_junction(entry.stat(follow_symlinks=False)))


def _is_junction(status: os.stat_result) -> bool:
    if sys.platform == "win32":
        return status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


def _as_macos_spells(folder: str) -> str | None:
    """Return a folder's true spelling on macOS, where `realpath` keeps the case as typed."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):
            opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                answer = fcntl.fcntl(opened, fcntl.F_GETPATH, bytes(_LONGEST_MACOS_PATH))
            finally:
                os.close(opened)
            spelt = os.fsdecode(answer.partition(b"\0")[0])
            return spelt if _folded(spelt) == _folded(folder) else None
    return None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
