"""Refuses to change files that another program or other models rely on."""

import os
import shlex
import shutil
import stat
import subprocess
from collections.abc import Iterable, Sequence

from catalog.checks.fix import CannotFix
from catalog.checks.fix.draft import FileChange
from catalog.core.candidate import Candidate
from catalog.sources import is_remote
from catalog.sources.folders import lineage
from catalog.sources.real_paths import is_link, real_path
from catalog.sources.stores import hub_cache
from catalog.sources.stores.lookup import store_holding

_COPY = "Copy the folder with `cp -RL`, and fix the copy"


def folder_of(candidate: Candidate) -> str:
    """Return the model's real folder. Raises CannotFix unless that is a plain folder on disk."""
    is_whole = candidate.layout == "folder" or is_remote(candidate.path)
    path = candidate.path if is_whole else os.path.dirname(candidate.path)
    refuse_elsewhere(path, candidate.in_ollama)
    return real_path(path)


def refuse_elsewhere(path: str, in_ollama: bool = False) -> None:
    """Raise CannotFix for a remote address, and for a path in a Hub cache or an Ollama store."""
    if is_remote(path):
        raise CannotFix("it is at a remote address. Copy the folder to disk, and fix the copy")
    store = store_holding(real_path(path))
    if store and hub_cache.is_repository(store):
        raise CannotFix(f"it is in a Hub cache, where several revisions share each file. {_COPY}")
    if store or in_ollama:
        raise CannotFix(
            "it is in an Ollama store, where several models share each file. Copy the folder that "
            "it was made from, fix the copy, and create the model again"
        )


def refuse_links(changes: Iterable[FileChange], folder: str) -> None:
    for change in changes:
        if os.path.realpath(change.path) != change.path:
            name = os.path.relpath(change.path, folder)
            raise CannotFix(f"{name} is a link to a file that others may share. {_COPY}")


def places_without_links(paths: Iterable[str]) -> set[str]:
    """Return the real folder of each path that was given without a link in it."""
    given = (os.path.join(os.getcwd(), path) for path in paths)
    # A link at the top, such as /tmp on macOS, is how the system is laid out.
    direct = (real_path(path) for path in given if not any(map(is_link, lineage(path)[:-2])))
    return {path if os.path.isdir(path) else os.path.dirname(path) for path in direct}


def refuse_linked_folder(folder: str, places: set[str]) -> None:
    """Raise CannotFix if the folder is outside all of the places, since a link then led to it."""
    if places.isdisjoint(lineage(folder)):
        raise CannotFix(
            "it is reached through a symbolic link, and others may share it. To fix it there, "
            f"give its real path: {shlex.quote(folder)}"
        )


def refuse_read_only(path: str) -> None:
    """Raise CannotFix for a read-only file or folder. The permission bits count even for root."""
    for each in filter(os.path.exists, (os.path.dirname(path), path)):
        is_marked = not os.stat(each).st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
        if is_marked or not os.access(each, os.W_OK):
            raise CannotFix(f"{each} is read-only. Make it writable, or fix a copy")


def ignored_by_git(paths: Sequence[str]) -> str | None:
    """Return the first of these files that the working folder's repository ignores."""
    if not shutil.which("git"):
        raise CannotFix("a hook needs git to tell which files are ignored, and it is not on PATH")
    asked = subprocess.run(
        ["git", "check-ignore", "--stdin", "-z"],
        input=b"\0".join(map(os.fsencode, paths)),
        capture_output=True,
    )
    if asked.returncode > 1:
        cause = os.fsdecode(asked.stderr).strip().removeprefix("fatal: ")
        raise CannotFix(f"Git cannot tell whether its files are in the commit: {cause}")
    return os.fsdecode(asked.stdout.partition(b"\0")[0]) or None
