"""Finds the model that a fine-tune was made from: the one given, or the one an adapter records."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from catalog.core.model import Model, NamedModel
from catalog.errors import NoCatalogError, StorageError
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.targets.lookup import is_stored
from catalog.queries.targets.objects import name_of
from catalog.queries.targets.paths import Target, model_at
from catalog.sources import is_remote
from catalog.sources.bases import cached_snapshot, holds_a_model, untokenized_files
from catalog.sources.hub.address import DEFAULT_BRANCH, HUB_START, repository_address
from catalog.sources.real_paths import real_path

FoundBase = str | Path
"""A stored model's name, or a folder."""


def base_model(catalog: CatalogFile, target: Target) -> NamedModel:
    """Load a base from its path or the catalog. A stored one is read again if it has changed."""
    if is_stored(catalog, target):
        return catalog.stored.load_up_to_date(os.fspath(target))
    return NamedModel(name_of(target), base_at(os.fspath(target)))


def base_at(path: str) -> Model:
    """Read a base from a path. A folder with only a config or weights is enough."""
    if files := untokenized_files(path):
        from catalog.checks.untokenized import read_untokenized

        return read_untokenized(files)
    return model_at(path).model


def identities_in(catalog: CatalogFile) -> dict[str, str]:
    """Return each stored model's name by its identity, or nothing if there is no catalog."""
    if os.path.exists(catalog.path):
        with suppress(NoCatalogError, StorageError):
            return catalog.stored.names_by_identity()
    return {}


def _addresses(adapter_path: str, recorded: str) -> Iterator[str]:
    """Yield the addresses to try: the recorded one, or a path from the adapter and its parents."""
    if is_remote(recorded):
        yield recorded.rstrip("/")
    # On the Hub, a relative path does not lead to the owner's other repositories.
    elif not (posixpath.isabs(recorded) or HUB_START.match(adapter_path)):
        protocol, _, folder = adapter_path.partition("://")
        while folder:
            yield f"{protocol}://{posixpath.normpath(posixpath.join(folder, recorded))}"
            folder = folder.rpartition("/")[0]


class RecordedBases:
    """Looks up what adapters record, by exact identity.

    Where a folder is both on disk and in the catalog, `read_now` says which is meant.
    """

    def __init__(self, identities: Callable[[], dict[str, str]], *, read_now: bool) -> None:
        self._stored = identities
        self._read_now = read_now
        # Many adapters share their parent folders and what they record.
        self._from_above = cache(self._from_here_up)
        self._from_anywhere = cache(self._from_working_folder_or_hub)

    def find(self, recorded: str, revision: str | None, adapter_path: str) -> FoundBase | None:
        if "\0" in recorded:
            return None
        near: list[tuple[str, FoundBase]] = []
        if is_remote(recorded) or is_remote(adapter_path):
            places = _addresses(adapter_path, recorded)
            near = [(place, self._names[place]) for place in places if place in self._names]
        elif not os.path.isabs(recorded):
            near = self._from_here_up(adapter_path, recorded)
        found = (*near, *self._from_anywhere(recorded, revision))
        return next((base for place, base in found if place != adapter_path), None)

    def _from_here_up(self, folder: str, recorded: str) -> list[tuple[str, FoundBase]]:
        parent = os.path.dirname(folder)
        above = self._from_above(parent, recorded) if parent != folder else []
        return [*self._at(os.path.normpath(os.path.join(folder, recorded))), *above]

    def _from_working_folder_or_hub(
        self, recorded: str, revision: str | None
    ) -> list[tuple[str, FoundBase]]:
        found = list(self._at(os.path.abspath(recorded)))
        name = recorded if revision in (None, DEFAULT_BRANCH) else f"{recorded}@{revision}"
        if stored := self._names.get(repository_address(name)):
            found.append((repository_address(name), stored))
        if snapshot := cached_snapshot(recorded, revision):
            found += self._at(os.path.abspath(snapshot))
        if name in self._identities:
            found.append((self._identities[name], name))
        return found

    def _at(self, path: str) -> Iterator[tuple[str, FoundBase]]:
        on_disk = holds_a_model(path)
        path = real_path(path) if on_disk else path
        if not (on_disk and self._read_now) and path in self._names:
            yield path, self._names[path]
        elif on_disk:
            yield path, Path(path)

    @cached_property
    def _names(self) -> dict[str, str]:
        return self._stored()

    @cached_property
    def _identities(self) -> dict[str, str]:
        return {name: identity for identity, name in self._names.items()}
