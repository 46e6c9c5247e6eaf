"""Searches folders on disk, and yields each model once however many links lead to it."""

import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

from msgspec.structs import replace

from catalog.core.candidate import Candidate, Refusal, Scope
from catalog.sources import coverage
from catalog.sources.file_names import meaning_of
from catalog.sources.folders import (
    groups_by_file,
    inside,
    is_within,
    join,
    lineage,
    list_folder,
    path_below,
    refusal,
    stat_files,
)
from catalog.sources.gone import is_gone
from catalog.sources.grouping import (
    FileGroup,
    GroupedFile,
    group_files,
    loose_file,
    sibling_members,
)
from catalog.sources.opening import explain_dead_link
from catalog.sources.real_paths import as_listed, is_link, real_path
from catalog.sources.skipping import ENVIRONMENT_FILE, ENVIRONMENT_FOLDER, Exclusions, is_skipped
from catalog.sources.stores import lookup

Found = Iterator[Candidate | Refusal]
Place = tuple[str, str]
"""A folder's absolute path, and its path below the source."""
OnLink = Callable[[str, str], object]
"""It is called with the name and the path of each link, even if its target is found anyway."""
_FILE_ENDING = re.compile(r"^\.|\.(log|out|err|lock|sock|pid|py|sh|md|txt|json|yaml|so(\.\d+)*)$")
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class Walk:
    """One search of some sources.

    Only the places where a search began are remembered, not each folder it passed, so memory does
    not grow with the number of models. Links are followed last: a model that can be reached
    without one is named after where it really is.
    """

    def __init__(
        self, sources: Iterable[str], exclusions: Exclusions, on_link: OnLink, dead_links: bool
    ) -> None:
        self._reports_dead_links = dead_links
        self._on_link = on_link
        self._sources = [(source, real_path(source)) for source in sources]
        self._sources.sort(key=lambda pair: _is_link_to_model(*pair))
        self._source_paths = {real for _, real in self._sources}
        self._exclusions = exclusions
        self._source_as_given = ""
        self._searched: set[str] = set()
        # This also has the sources still to come, whose models are left for later and so get their
        # real names.
        self._claimed = set(self._source_paths)
        self._seen_singly: set[str] = set()
        # A shell's `*.json` names thousands of files in one folder.
        self._groups_by_file = lru_cache(maxsize=1)(_groups_by_file_if_listable)
        # Each `run-N/tokenizer` looks at the folder that holds all the runs.
        self._names_in = lru_cache(maxsize=8)(_names_if_listable)
        self._folder_links: deque[Place] = deque()
        self._file_links: deque[Candidate] = deque()

    def __iter__(self) -> Iterator[Scope | Candidate | Refusal]:
        for source, real in self._sources:
            self._source_as_given = _as_given(source, real)
            self._exclusions = self._exclusions.within(real, self._source_as_given)
            yield Scope(real, None if self._source_as_given == real else self._source_as_given)
            try:
                is_folder = stat.S_ISDIR(os.stat(source).st_mode)
            except OSError as error:
                refused = refusal(source, explain_dead_link(source, error))
                if isinstance(error, FileNotFoundError) and _HUB_ID.fullmatch(source):
                    refused = Refusal(source, f"{refused.cause}. For the Hub, write hf://{source}")
                yield refused
                continue
            if not is_folder:
                candidate = self._named_file(source)
                self._report_if_link(candidate.name, candidate.via_link or candidate.path)
                yield from self._single_file(source, candidate, self._searched)
                continue
            if self._source_as_given != real:
                self._report_if_link(os.path.basename(self._source_as_given), self._source_as_given)
            if not coverage.enters(self._searched, real, self._exclusions):
                yield from self._search(real, "")
                yield from self._follow_links()

    def _report_if_link(self, name: str, via_link: str) -> None:
        """Report a link, unless it is in a cache, whose links are not names that a user chose."""
        if is_link(via_link) and not lookup.store_holding(via_link):
            self._on_link(name, via_link)

    def _search(self, root: str, below: str) -> Found:
        self._searched.add(root)
        self._claimed.add(root)
        if store := lookup.store_holding(root):
            return self._from_store(lookup.store_models(store, root), root, below)
        return self._tree(root, below)

    def _tree(self, root: str, root_below: str) -> Found:
        has_exclusions = bool(self._exclusions)
        pending = [(root, root_below)]
        while pending:
            folder, below = pending.pop()
            try:
                files, folders, links = list_folder(folder)
            except OSError as error:
                yield refusal(folder, error)
                continue
            if below and (ENVIRONMENT_FILE in files or ENVIRONMENT_FOLDER in folders):
                continue
            if folders or links:
                if lookup.is_store(folder):
                    yield from self._from_store(lookup.store_models(folder, folder), folder, below)
                    continue
                pending += reversed(self._to_enter(folder, below, folders))
                self._folder_links += self._to_enter(folder, below, links)
            if has_exclusions:
                files = [name for name in files if not self._exclusions.match(join(below, name))]
            if self._reports_dead_links:
                yield from _dead_links(folder, files)
            for group in group_files(tuple(files)):
                candidate = self._candidate(folder, below, group, self._source_as_given)
                if group.layout != "folder":
                    yield from self._file_in_tree(candidate)
                elif folder not in self._seen_singly:
                    yield candidate

    def _to_enter(self, folder: str, below: str, names: list[str]) -> list[Place]:
        prefix, below_prefix = os.path.join(folder, ""), below and below + "/"
        if self._exclusions:
            names = [name for name in names if not self._exclusions.match(below_prefix + name)]
        return [
            (path, below_prefix + name)
            for name in sorted(names)
            if (path := prefix + name) not in self._searched and not is_skipped(path, name)
        ]

    def _file_in_tree(self, candidate: Candidate) -> Found:
        named = candidate.path in self._source_paths
        if _is_unreadable_loose_file(candidate) and not named:
            return
        if os.path.islink(candidate.path):
            self._file_links.append(candidate)
        elif candidate.identity not in self._seen_singly:
            yield replace(candidate, named=True) if named else candidate

    def _follow_links(self) -> Found:
        while self._folder_links:
            link, below = self._folder_links.popleft()
            target = real_path(link)
            loops = is_within(link, target)
            self._on_link(below, inside(self._source_as_given, below.replace("/", os.sep)))
            if not loops and not coverage.enters(self._claimed, target, self._exclusions):
                yield from self._search(target, below)
        while self._file_links:
            candidate = self._file_links.popleft()
            self._on_link(candidate.name, candidate.via_link or candidate.path)
            yield from self._single_file(candidate.path, candidate, self._claimed)

    def _named_file(self, source: str) -> Candidate:
        folder, name = os.path.split(source)
        folder = real_path(folder)
        name = as_listed(name, self._names_in(folder))
        group = self._groups_by_file(folder).get(name) or loose_file(name)
        folder_as_given = _as_given(os.path.dirname(source), folder)
        return replace(self._candidate(folder, "", group, folder_as_given), named=True)

    def _candidate(
        self, folder: str, below: str, group: FileGroup, root_as_given: str
    ) -> Candidate:
        """Build a group's candidate. `below` is the folder's path from `root_as_given`."""
        members = group.members
        if group.may_have_siblings:
            members += self._siblings(folder, below, group)
        files, change_key = stat_files(folder, members)
        if group.layout == "folder":
            path, name = folder, below or os.path.basename(root_as_given) or folder
        else:
            path, name = files[0].location, join(below, group.stem)
        entry = below if group.layout == "folder" else join(below, group.entry)
        entry = entry.replace("/", os.sep)
        # Joining paths is slow, and most paths are reached through no link.
        is_direct = path == f"{root_as_given}{os.sep}{entry}"
        via_link = path if is_direct else inside(root_as_given, entry)
        return Candidate(
            path,
            path,
            name,
            group.layout,
            files,
            change_key,
            via_link=None if via_link == path else via_link,
        )

    def _siblings(self, folder: str, below: str, group: FileGroup) -> tuple[GroupedFile, ...]:
        found = sibling_members(group, os.path.basename(folder), partial(self._files_in, folder))
        return tuple(each for each in found if not self._exclusions.match_sibling(below, each.name))

    def _files_in(self, folder: str, relative: str) -> frozenset[str]:
        return self._names_in(os.path.normpath(os.path.join(folder, relative)))

    def _single_file(self, file: str, candidate: Candidate, roots: set[str]) -> Found:
        """Yield the model of a named or linked file, unless a search of the roots finds it."""
        if in_store := lookup.models_behind(file):
            yield from self._unseen(in_store)
            return
        if os.path.exists(candidate.path):
            real = real_path(candidate.path)
            via_link = candidate.via_link or (None if real == candidate.path else candidate.path)
            candidate = replace(candidate, identity=real, path=real, via_link=via_link)
            if coverage.finds(roots, candidate, self._exclusions):
                return
        yield from self._unseen([candidate])

    def _from_store(self, models: Found, folder: str, below: str) -> Found:
        excluded = self._exclusions.match_any_part
        return self._unseen(
            found
            for found in models
            if not excluded(join(below, path_below(folder, found.path)))
            and not (isinstance(found, Candidate) and excluded(found.name))
        )

    def _unseen(self, models: Iterable[Candidate | Refusal]) -> Found:
        for found in models:
            if found.path not in self._seen_singly:
                self._seen_singly.add(found.path)
                yield found


def _as_given(source: str, real: str) -> str:
    """Return the absolute path with its links left in, unless a `..` after one leads elsewhere."""
    via_link = os.path.abspath(source)
    is_linked = via_link != real and any(map(is_link, lineage(via_link)))
    return via_link if is_linked and real_path(via_link) == real else real


def _is_link_to_model(source: str, real: str) -> bool:
    via_link = os.path.abspath(source)
    return via_link != real and is_link(via_link) and os.path.isdir(real) and not is_gone(real)


def _groups_by_file_if_listable(folder: str) -> dict[str, FileGroup]:
    try:
        return groups_by_file(folder)
    except OSError:  # A folder may forbid listing and still let a file be opened.
        return {}


def _names_if_listable(folder: str) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()


def _dead_links(folder: str, files: list[str]) -> Iterator[Refusal]:
    """Yield a refusal for each dangling link whose name could be that of a folder."""
    for name in sorted(files):
        path = os.path.join(folder, name)
        is_file = meaning_of(name).kind != "other" or _FILE_ENDING.search(name)
        if not (is_file or is_skipped(path, name) or os.path.exists(path)) and is_link(path):
            yield Refusal(path, f"it is a link to {os.readlink(path)}, which is not there")


def _is_unreadable_loose_file(candidate: Candidate) -> bool:
    """Whether a candidate is a pipe or a dangling link, with no usual name to make it a model's."""
    file = candidate.files[0]
    return file.usual_name is None and not file.size and not os.path.isfile(file.location)
