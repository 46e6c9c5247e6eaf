"""Decides, without opening a file, which candidates have to be read."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

from sqlalchemy import select

from catalog.db.engine import Database, driver_of
from catalog.db.tables import model, passed_over
from catalog.domain.candidate import Candidate, Refusal, Scope
from catalog.domain.reader_version import reader_version
from catalog.domain.text import storable
from catalog.records import Problem
from catalog.sources.folders import is_within

Signatures = dict[bytes, bytes | None]


def signature_of(candidate: Candidate) -> bytes:
    return candidate.signature + reader_version()


class Plan:
    """Once `to_read` is used up, `unseen_*` hold what is stored but was not met."""

    def __init__(self, database: Database) -> None:
        self.unseen_models: Signatures = {}
        self.unseen_others: Signatures = {}
        self.unchanged = 0
        self.problems: list[Problem] = []
        self.sources_on_disk: list[str] = []
        self.refused_sources: list[Problem] = []
        # By source, the candidates that lie outside it and were reached through its links.
        self.linked: defaultdict[str, list[bytes]] = defaultdict(list)
        self._own_files = database.files()
        if database.exists():
            with database.read() as connection:
                for table, stored in (
                    (model, self.unseen_models),
                    (passed_over, self.unseen_others),
                ):
                    query = select(table.c.identity, table.c.signature)
                    stored.update(driver_of(connection).execute(str(query)))

    def to_read(self, found: Iterable[Scope | Candidate | Refusal]) -> Iterator[Candidate]:
        source = None
        for item in found:
            if isinstance(item, Scope):
                source = item.source
                self.sources_on_disk.append(source)
            elif isinstance(item, Refusal):
                self.problems.append(Problem(storable(item.path), item.cause))
                if source is None or os.path.realpath(item.path) == source:
                    self.refused_sources.append(self.problems[-1])
            elif item.path in self._own_files:
                # As with `tokcat ingest *`. To open and close it would drop SQLite's locks on it.
                self.problems.append(Problem(storable(item.path), "not a model: it is the catalog"))
            else:
                if source and not is_within(item.identity, source):
                    self.linked[source].append(os.fsencode(item.identity))
                if self._must_read(item):
                    yield item

    def _must_read(self, candidate: Candidate) -> bool:
        identity, signature = os.fsencode(candidate.identity), signature_of(candidate)
        if self.unseen_models.pop(identity, None) == signature:
            self.unchanged += 1
            return False
        return self.unseen_others.pop(identity, None) != signature or candidate.named
