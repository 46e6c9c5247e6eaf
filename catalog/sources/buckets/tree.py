"""Finds the models under some addresses, as a walk would if the files were on disk."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from catalog.core.candidate import Candidate, Refusal, Scope, SourceFile
from catalog.core.file_kinds import TEMPLATE_FOLDER
from catalog.errors import SourceError
from catalog.sources.buckets.listing import Listing
from catalog.sources.buckets.storage import endpoint
from catalog.sources.credentials import without_secrets
from catalog.sources.folders import change_key_of, join
from catalog.sources.grouping import FileGroup, group_files, loose_file, sibling_members
from catalog.sources.remote import BucketScope
from catalog.sources.skipping import (
    ENVIRONMENT_FILE,
    ENVIRONMENT_FOLDER,
    Exclusions,
    is_other_repository,
    is_tool_folder,
)

_CHAIN = re.compile(r"::[\w+.-]+://")


def search(sources: Sequence[str], exclusions: Exclusions) -> Iterator[Scope | Candidate | Refusal]:
    """Yield the models of files that were named, and then each folder's Scope and its models."""
    listing = Listing()
    named_files = _Tree(listing, exclusions)
    causes: dict[str, str | None] = {}
    for source in sources:
        address = _normalised(without_secrets(source))
        try:
            _require_plain(source)
            listing.list_tree(address)
            if listing.has_folder(address):
                causes.setdefault(address, None)
            else:
                yield from named_files.model_of_file(address)
        except SourceError as error:
            causes[address] = str(error)
        except sqlite3.OperationalError as error:
            causes[address] = f"its listing does not fit in the temporary folder ({error})"
    for address, cause in causes.items():
        if cause:
            yield from (Scope(address, is_bucket=True), Refusal(address, cause))
            continue
        tree = _Tree(listing, exclusions.within(address))
        try:
            yield BucketScope(
                address, is_bucket=True, endpoint=endpoint(address), holds_model=tree.holds_model
            )
            yield from tree.models_under(address)
        except SourceError as error:
            yield Refusal(address, str(error))


def _normalised(source: str) -> str:
    protocol, _, path = source.partition("://")
    return f"{protocol}://{(os.path.abspath(path) if protocol == 'file' else path).rstrip('/')}"


def _require_plain(source: str) -> None:
    if without_secrets(source) != source:
        raise SourceError(
            "an address is stored and shown, so it cannot hold credentials or a query: "
            "give them in the environment, or in fsspec's configuration"
        )
    if _CHAIN.search(source):
        raise SourceError("chained addresses are not read: give the last part alone")
    if not source.partition("://")[2].strip("/"):
        raise SourceError("it names no bucket or folder")


class _Tree:
    def __init__(self, listing: Listing, exclusions: Exclusions) -> None:
        self._listing = listing
        self._exclusions = exclusions
        self._files_in = lru_cache(maxsize=8)(listing.files_if_allowed)
        self._groups_by_file = lru_cache(maxsize=8)(self._group)
        self._is_left_out = lru_cache(maxsize=64)(self._check_left_out)

    def models_under(self, root: str) -> Iterator[Candidate]:
        for folder in self._listing.folders(root):
            below = folder[len(root) + 1 :]
            parts = below.split("/") if below else []
            if any(self._is_left_out(root, "/".join(parts[: n + 1])) for n in range(len(parts))):
                continue
            names = (n for n in self._names(folder) if not self._exclusions.match(join(below, n)))
            for group in group_files(tuple(names)):
                yield from self._if_unseen(self._candidate(folder, below, group))

    def model_of_file(self, address: str) -> Iterator[Candidate]:
        folder, _, name = address.rpartition("/")
        if name not in self._listing.files_in(folder):
            raise SourceError("no such file or folder")
        candidate = self._candidate(folder, "", self._group_of(folder, name))
        return self._if_unseen(replace(candidate, named=True))

    def holds_model(self, address: str) -> bool:
        folder, _, name = address.rpartition("/")
        if self._listing.has_file(folder, name) and self._group_of(folder, name).entry == name:
            return True
        return "" in (group.entry for group in self._groups_by_file(address).values())

    def _group_of(self, folder: str, name: str) -> FileGroup:
        return self._groups_by_file(folder).get(name) or loose_file(name)

    def _group(self, folder: str) -> dict[str, FileGroup]:
        groups = group_files(tuple(self._names(folder)))
        return {member.name: group for group in groups for member in group.members}

    def _if_unseen(self, candidate: Candidate) -> Iterator[Candidate]:
        if self._listing.mark_seen(candidate.identity):
            yield candidate

    def _check_left_out(self, root: str, below: str) -> bool:
        folder, name = f"{root}/{below}", below.rpartition("/")[2]
        has_folder = self._listing.has_folder
        return (
            self._exclusions.match(below)
            or is_tool_folder(folder.replace("/", os.sep), name)
            or (is_other_repository(name) and has_folder(f"{folder}/snapshots"))
            or self._listing.has_file(folder, ENVIRONMENT_FILE)
            or has_folder(f"{folder}/{ENVIRONMENT_FOLDER}")
        )

    def _names(self, folder: str) -> list[str]:
        templates = self._files_in(f"{folder}/{TEMPLATE_FOLDER}")
        nested = (f"{TEMPLATE_FOLDER}/{name}" for name in templates if name.endswith(".jinja"))
        return [*self._files_in(folder), *nested]

    def _candidate(self, folder: str, below: str, group: FileGroup) -> Candidate:
        folder_name = folder.rpartition("/")[2]
        siblings = sibling_members(
            group, folder_name, lambda relative: self._files_in(_folder_at(folder, relative))
        )
        kept = (each for each in siblings if not self._exclusions.match_sibling(below, each.name))
        files = tuple(self._file(folder, *member) for member in (*group.members, *kept))
        # A file without a version may have changed at any time, so it gets a random one.
        state = (f"{f.name}\0{f.size} {f.version or os.urandom(16).hex()}" for f in files)
        if group.layout == "folder":
            path, name = folder, below or folder_name
        else:
            path, name = files[0].location, join(below, group.stem)
        return Candidate(path, path, name, group.layout, files, change_key_of("\0".join(state)))

    def _file(self, folder: str, name: str, usual_name: str | None) -> SourceFile:
        relative, _, own_name = name.rpartition("/")
        its_folder = _folder_at(folder, relative) if relative else folder
        _, size, version, modified = self._files_in(its_folder)[own_name]
        return SourceFile(name, usual_name, f"{its_folder}/{own_name}", size, modified, version)


def _folder_at(folder: str, relative: str) -> str:
    """Resolve a path such as `../model` from a folder, keeping a key's dots and double slashes."""
    for step in relative.split("/"):
        folder = folder.rpartition("/")[0] if step == ".." else f"{folder}/{step}"
    return folder
