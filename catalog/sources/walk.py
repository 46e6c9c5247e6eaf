"""Searching folders on disk, so that each model is met once however many ways lead to it."""

import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator

from catalog.domain.candidate import Candidate, Refusal, Scope
from catalog.sources import hub_cache, ollama
from catalog.sources.file_names import meaning_of
from catalog.sources.folders import examine, inside, join, lineage, list_folder, refusal
from catalog.sources.grouping import Group, group_files, loose_file
from catalog.sources.opening import explain
from catalog.sources.skipping import Exclusions, is_environment, is_skipped

Found = Iterator[Candidate | Refusal]


class Walk:
    """One search of some sources.

    Only the places where a search began are remembered, not each folder it passed, so memory does
    not grow with the number of models. Links are followed last: a model that can be reached
    without one is named after where it really is.
    """

    def __init__(self, sources: Iterable[str], exclusions: Exclusions) -> None:
        self._sources = [(source, os.path.realpath(source)) for source in sources]
        self._exclusions = exclusions
        self._source_paths = {real for _, real in self._sources}
        self._searched: set[str] = set()
        self._met_singly: set[str] = set()
        self._folder_links: deque[tuple[str, str]] = deque()
        self._file_links: deque[Candidate] = deque()

    def __iter__(self) -> Iterator[Scope | Candidate | Refusal]:
        for source, real in self._sources:
            yield Scope(real)
            try:
                is_folder = stat.S_ISDIR(os.stat(source).st_mode)
            except OSError as error:
                yield refusal(source, explain(source, error))
                continue
            if not is_folder:
                yield from self._named_file(source)
            elif not self._is_reached(real, self._searched):
                yield from self._search(real, "")
                yield from self._follow_links()

    def _search(self, root: str, below: str) -> Found:
        if (store := _store_models(root)) is not None:
            yield from self._unmet(store, root)
        else:
            yield from self._tree(root, below)
        self._searched.add(root)

    def _tree(self, root: str, root_below: str) -> Found:
        exclusions = self._exclusions or None
        pending = [(root, root_below)]
        while pending:
            folder, below = pending.pop()
            try:
                files, folders, links = list_folder(folder)
            except OSError as error:
                yield refusal(folder, error)
                continue
            if below and is_environment(files, folders):
                continue
            if exclusions:
                files = [name for name in files if not exclusions.match(join(below, name))]
            for group in group_files(tuple(files)):
                candidate = _candidate(folder, below, group)
                if group.layout != "folder" and os.path.islink(candidate.path):
                    self._file_links.append(candidate)
                elif candidate.identity not in self._met_singly:
                    yield candidate
            if not folders and not links:
                continue
            if folder != root and (store := _store_at(folder, folders + links)) is not None:
                yield from self._unmet(store, root)
                continue
            pending += reversed(self._to_enter(folder, below, folders))
            self._folder_links += self._to_enter(folder, below, links)

    def _to_enter(self, folder: str, below: str, names: list[str]) -> list[tuple[str, str]]:
        path_prefix, below_prefix = os.path.join(folder, ""), below and below + "/"
        places = ((name, path_prefix + name, below_prefix + name) for name in sorted(names))
        return [
            (path, below)
            for name, path, below in places
            if not (path in self._searched or is_skipped(path, name))
            and not self._exclusions.match(below)
        ]

    def _follow_links(self) -> Found:
        while self._folder_links:
            link, below = self._folder_links.popleft()
            target = os.path.realpath(link)
            if not self._is_reached(target, self._searched, self._source_paths):
                yield from self._search(target, below)
        while self._file_links:
            candidate = _at_real_path(self._file_links.popleft())
            if not self._is_listed(candidate.path, self._searched, self._source_paths):
                yield from self._once(candidate)

    def _named_file(self, source: str) -> Found:
        folder, name = os.path.split(source)
        folder = os.path.realpath(folder)
        path = os.path.join(folder, name)
        group = _group_holding(folder, name)
        if found := list(_store_models(inside(folder, group.entry), only=True) or ()):
            yield from self._unmet(found, path)
            return
        candidate = _at_real_path(_candidate(folder, "", group, named=True))
        if not self._is_listed(os.path.join(folder, name), self._searched):
            yield from self._once(candidate)

    def _unmet(self, store: Iterable[Candidate | Refusal], root: str) -> Found:
        """The models of a cache or an Ollama store, less the excluded and those already met."""
        for found in store:
            if isinstance(found, Refusal):
                yield found
            elif not self._exclusions.match_any_part(found.name) and not (
                self._exclusions.match_any_part(os.path.relpath(found.path, root))
            ):
                yield from self._once(found)

    def _once(self, candidate: Candidate) -> Found:
        if candidate.identity not in self._met_singly:
            self._met_singly.add(candidate.identity)
            yield candidate

    def _is_listed(self, file: str, *roots: set[str]) -> bool:
        """Whether a search from one of the roots takes this file up."""
        folder, name = os.path.split(file)
        if meaning_of(name).kind in ("other", "companion") or self._exclusions.match(name):
            return False
        return self._is_reached(folder, *roots)

    def _is_reached(self, folder: str, *roots: set[str]) -> bool:
        """Whether a search from one of the roots enters this folder without following a link."""
        paths = lineage(folder)
        for depth, root in enumerate(paths):
            if any(root in known for known in roots):
                return not any(self._is_left_out(path, root) for path in paths[:depth])
        return False

    def _is_left_out(self, folder: str, root: str) -> bool:
        return (
            is_skipped(folder, os.path.basename(folder))
            or self._exclusions.match(os.path.relpath(folder, root).replace(os.sep, "/"))
            or os.path.exists(os.path.join(folder, "pyvenv.cfg"))
            or os.path.exists(os.path.join(folder, "conda-meta"))
        )


def _store_at(folder: str, subfolders: list[str]) -> Found | None:
    if "snapshots" in subfolders or "manifests" in subfolders:
        return _store_models(folder)
    return None


def _store_models(path: str, only: bool = False) -> Found | None:
    """The models at or below a path in a cached repository or an Ollama store; None elsewhere."""
    for folder in lineage(path):
        if hub_cache.is_repository(folder):
            return hub_cache.cached_models(folder, path, only)
        if ollama.is_store(folder):
            return ollama.stored_models(folder, path)
    return None


def _group_holding(folder: str, name: str) -> Group:
    try:
        files = list_folder(folder)[0]
    except OSError:  # A folder may forbid listing and still let a file be opened.
        files = [name]
    groups = (group for group in group_files(tuple(files)) if group.holds(name))
    return next(groups, loose_file(name))


def _candidate(folder: str, below: str, group: Group, named: bool = False) -> Candidate:
    files, signature = examine(folder, group.members)
    if group.layout == "folder":
        path, name = folder, below or os.path.basename(folder) or folder
    else:
        path, name = inside(folder, group.entry), join(below, group.stem)
    return Candidate(path, path, name, group.layout, files, signature, named=named)


def _at_real_path(candidate: Candidate) -> Candidate:
    from msgspec.structs import replace

    if not os.path.exists(candidate.path):
        return candidate
    real = os.path.realpath(candidate.path)
    return replace(candidate, identity=real, path=real)
