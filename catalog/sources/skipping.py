"""Decides what a search leaves out: the folders of other tools, and what the user excluded."""

import os
import re
from collections.abc import Iterator, Sequence
from copy import copy
from fnmatch import fnmatchcase, translate

from catalog.sources.grouping import path_from
from catalog.sources.real_paths import real_path

# A folder with either of these entries is a virtual or conda environment.
ENVIRONMENT_FILE = "pyvenv.cfg"
ENVIRONMENT_FOLDER = "conda-meta"
# Where `check --fix` keeps the files that it replaces.
ORIGINALS_FOLDER = ".tokcat-originals"

_TOOL_FOLDERS = frozenset(
    {".git", ".locks", "__pycache__", "node_modules", "site-packages", "dist-packages"}
    # What Windows and macOS keep at the top of a disk: deleted files, and some that none may read.
    | {"$RECYCLE.BIN", "$Recycle.Bin", "System Volume Information", ".Trash", ".Trashes"}
    | {".Spotlight-V100", ".fseventsd", ".TemporaryItems", ".DocumentRevisions-V100"}
)
# `hf download --local-dir` keeps its notes in these.
_DOWNLOAD_NOTES = tuple(
    os.sep + os.path.join(".cache", "huggingface", name) for name in ("download", "trees")
)
_OTHER_REPOSITORIES = ("datasets--", "spaces--")
_WILDCARD = re.compile(r"[*?[]")


def is_skipped(path: str, name: str) -> bool:
    """Whether a subfolder's name rules it out."""
    if is_tool_folder(path, name):
        return True
    return is_other_repository(name) and os.path.isdir(os.path.join(path, "snapshots"))


def is_tool_folder(path: str, name: str) -> bool:
    return name in _TOOL_FOLDERS or name == ORIGINALS_FOLDER or path.endswith(_DOWNLOAD_NOTES)


def is_other_repository(name: str) -> bool:
    """Whether a Hub cache would keep a data set or a Space under this name."""
    return name.startswith(_OTHER_REPOSITORIES)


def is_environment(folder: str) -> bool:
    marks = (ENVIRONMENT_FILE, ENVIRONMENT_FOLDER)
    return any(os.path.lexists(os.path.join(folder, mark)) for mark in marks)


class Exclusions:
    """The user's globs. Each is tried on a path below the source, and on its last part.

    One with a `/` in it may also be a path that leads through a source, as a shell completes it.
    Only the exclusions `within` that source match by it.
    """

    def __init__(self, globs: Sequence[str] = ()) -> None:
        self._plain = {glob: _slashed(glob).removeprefix("./").rstrip("/") for glob in globs}
        self._paths = [(glob, parts) for glob in globs for parts in _as_paths(glob)]
        self._patterns = {glob: _pattern([plain]) for glob, plain in self._plain.items()}
        self._any = _pattern(list(self._plain.values()))
        self._from_source: dict[str, re.Pattern[str]] = {}
        self._unmatched = set(globs)

    def __bool__(self) -> bool:
        return bool(self._plain)

    def within(self, *spellings: str) -> "Exclusions":
        """Return the exclusions for one source, given its absolute paths or its address."""
        if not self._paths:
            return self
        rests: dict[str, list[str]] = {}
        for source in spellings:
            for glob, rest in self._through(source):
                rests.setdefault(glob, []).append(rest)
        inner = copy(self)
        inner._from_source = {glob: _pattern(rest) for glob, rest in rests.items()}
        for glob, _ in self._paths:
            # The path may lie in a folder that the search skips anyway, and so never be tried.
            below = rests.get(glob, [self._plain[glob]])[0]
            if glob in self._unmatched and os.path.lexists(f"{spellings[0]}/{below}"):
                self._unmatched.discard(glob)
        return inner

    def covers(self, source: str) -> bool:
        """Whether a path leaves out a whole source, as with `models/* --exclude models/nas`."""
        if not self._paths:
            return False
        spellings = [source] if "://" in source else [os.path.abspath(source), real_path(source)]
        globs = {glob for each in spellings for glob, rest in self._through(each) if not rest}
        self._unmatched -= globs
        return bool(globs)

    def match(self, path: str) -> bool:
        if not self._plain:
            return False
        name = path.rpartition("/")[2]
        globs = [glob for glob, pattern in self._from_source.items() if pattern.match(path)]
        is_matched = bool(globs or self._any.match(path) or self._any.match(name))
        if is_matched and self._unmatched:
            globs += (
                g for g, each in self._patterns.items() if each.match(path) or each.match(name)
            )
            self._unmatched.difference_update(globs)
        return is_matched

    def match_any_part(self, path: str) -> bool:
        """Whether a path or any folder above it matches, for a path that no walk led to."""
        while path and not self.match(path):
            path = path.rpartition("/")[0]
        return bool(path)

    def match_sibling(self, below: str, relative: str) -> bool:
        """Match a file such as `../model/config.json`, which may lie outside the source."""
        parts = path_from(below, relative).split("/")
        return self.match_any_part("/".join(part for part in parts if part != ".."))

    def unmatched(self) -> list[str]:
        """Return the globs that have matched nothing so far, in any source."""
        return [glob for glob in self._plain if glob in self._unmatched]

    def names_one_place(self, glob: str) -> bool:
        return "/" in self._plain[glob] and not _WILDCARD.search(glob)

    def _through(self, source: str) -> Iterator[tuple[str, str]]:
        """Yield each glob that leads to or through a source, with its rest below that source."""
        folders = _parts(source)
        for glob, parts in self._paths:
            if all(f == p or fnmatchcase(f, p) for f, p in zip(folders, parts, strict=False)):
                yield glob, "/".join(parts[len(folders) :])


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/")


def _parts(path: str) -> tuple[str, ...]:
    return tuple(_slashed(path).rstrip("/").split("/"))


def _as_paths(glob: str) -> set[tuple[str, ...]]:
    """Return the parts of the absolute paths that a glob may stand for, with links and without."""
    path = _slashed(glob).rstrip("/")
    first, slash, _ = path.partition("/")
    # `*/tmp` is meant below each source, although it would match a source's own name too.
    if not slash or _WILDCARD.search(first) or "\0" in path:
        return set()
    if "://" in path:
        return {_parts(path)}
    absolute = os.path.abspath(os.path.expanduser(path))
    folder, name = os.path.split(absolute)
    return {_parts(absolute), _parts(os.path.join(real_path(folder), name))}


def _pattern(globs: Sequence[str]) -> re.Pattern[str]:
    """Compile globs. Each also matches its own text, because a name may hold a `[`."""
    return re.compile("|".join(rf"{translate(glob)}|{re.escape(glob)}\Z" for glob in globs))
