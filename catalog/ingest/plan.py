"""Decides, without opening a file, which candidates have to be read."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from catalog.core.candidate import Candidate, Refusal, Scope
from catalog.core.text import storable
from catalog.db.change_keys import stored_change_key, stored_link
from catalog.db.location import catalog_files, is_there
from catalog.queries.catalog_file import CatalogFile
from catalog.records import Problem
from catalog.sources.real_paths import real_path
from catalog.sources.remote import bucket_of, endpoint_of

if TYPE_CHECKING:
    from catalog.ingest.stored_keys import StoredKeys

# Candidates are looked up in chunks, so that memory does not grow with the catalog.
_AT_ONCE = 10_000


class SeenIds:
    """The rows of a table that the search has seen, at one bit for each row."""

    def __init__(self, last_id: int = 0) -> None:
        self.last_id = last_id
        self._bits = bytearray(last_id // 8 + 1)

    def add(self, row_id: int) -> None:
        if row_id <= self.last_id:
            self._bits[row_id >> 3] |= 1 << (row_id & 7)

    def is_full(self) -> bool:
        """Whether every id up to the last is seen. A gap in the ids also makes this false."""
        return int.from_bytes(self._bits).bit_count() == self.last_id

    def __contains__(self, row_id: int) -> bool:
        """A row that was stored after the search began counts as seen."""
        return row_id > self.last_id or bool(self._bits[row_id >> 3] & 1 << (row_id & 7))


class Plan:
    """Filters a search, and records what it saw. The record is complete once `to_read` ends."""

    def __init__(self, file: CatalogFile) -> None:
        self.seen_models, self.seen_non_models = SeenIds(), SeenIds()
        self.unchanged = 0
        self.problems: list[Problem] = []
        self.scopes: list[Scope] = []
        self.refused_sources: list[Problem] = []
        self.sources_with_models: set[str] = set()
        """The sources in which a stored model was seen, even through a link."""
        self.renamed: dict[int, Candidate] = {}
        """The stored models that a link or branch led to under another name, by id."""
        self.links: dict[str, str] = {}
        """The name that each link would give to a model, by the link's path."""
        self._endpoint_of_bucket = cache(endpoint_of)
        self._own_files = catalog_files(file.path)
        self._stored = self._stored_keys(file)
        if self._stored:
            self.seen_models, self.seen_non_models = map(SeenIds, self._stored.last_ids())

    def _stored_keys(self, file: CatalogFile) -> "StoredKeys | None":
        # Without a file, SQLAlchemy is not imported until the workers have started.
        if not (is_there(file.path) and file.database.exists()):
            return None
        from catalog.ingest.stored_keys import StoredKeys

        return StoredKeys(file.database, self.endpoint_of)

    @property
    def is_new_catalog(self) -> bool:
        return self._stored is None

    def note_link(self, name: str, via_link: str) -> None:
        self.links.setdefault(via_link, name)

    def endpoint_of(self, identity: str) -> str:
        return self._endpoint_of_bucket(bucket_of(identity))

    def to_read(self, found: Iterable[Scope | Candidate | Refusal]) -> Iterator[Candidate]:
        """Yield the candidates that are new or have changed."""
        candidates = self._candidates(found)
        if self._stored is None:
            yield from (candidate for _, _, candidate in candidates)
            return
        while chunk := list(islice(candidates, _AT_ONCE)):
            models, others = self._stored.find({key: found.identity for _, key, found in chunk})
            for source, identity, candidate in chunk:
                if stored := models.get(identity):
                    self.sources_with_models.add(source)
                    if self._has_changed(candidate, *stored):
                        yield candidate
                    else:
                        self.unchanged += 1
                elif self._may_be_a_model(candidate, others.get(identity)):
                    yield candidate

    def _candidates(
        self, found: Iterable[Scope | Candidate | Refusal]
    ) -> Iterator[tuple[str, bytes, Candidate]]:
        source = ""
        for item in found:
            if isinstance(item, Scope):
                source = item.source
                self.scopes.append(item)
            elif isinstance(item, Refusal):
                self.problems.append(Problem(storable(item.path), item.cause))
                if not source or source in (item.path, real_path(item.path)):
                    self.refused_sources.append(self.problems[-1])
            elif item.path in self._own_files:
                # `tokcat ingest *` names the catalog too. Opening and closing its file would drop
                # SQLite's locks on it.
                self.problems.append(Problem(storable(item.path), "not a model: it is the catalog"))
            else:
                yield source, os.fsencode(item.identity), item

    def _has_changed(
        self,
        candidate: Candidate,
        model_id: int,
        change_key: bytes,
        name: str,
        via_link: bytes | None,
    ) -> bool:
        """Mark a stored model as seen, and return whether it has to be read again."""
        self.seen_models.add(model_id)
        new_link = stored_link(candidate.via_link)
        if new_link != via_link or candidate.revision:
            if storable(candidate.name) != name:
                if via_link or candidate.revision:
                    self.renamed[model_id] = replace(candidate, files=())
            elif new_link and new_link != via_link:
                return True
        return change_key != stored_change_key(candidate)

    def _may_be_a_model(self, candidate: Candidate, stored: tuple[Any, ...] | None) -> bool:
        """Return False only for files that were not a model before and have not changed."""
        if stored:
            self.seen_non_models.add(stored[0])
        return not stored or stored[1] != stored_change_key(candidate) or candidate.named
