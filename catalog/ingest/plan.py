"""Decides, without opening a file, which candidates have to be read."""

import os
from collections.abc import Iterable, Iterator

from sqlalchemy import select

from catalog.db.engine import Database, driver_of
from catalog.db.tables import model, passed_over
from catalog.domain.candidate import Candidate, Refusal, Scope
from catalog.domain.reader_version import reader_version
from catalog.domain.text import storable
from catalog.records import Problem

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
        if database.exists():
            with database.read() as connection:
                for table, stored in (
                    (model, self.unseen_models),
                    (passed_over, self.unseen_others),
                ):
                    query = select(table.c.identity, table.c.signature)
                    stored.update(driver_of(connection).execute(str(query)))

    def to_read(self, found: Iterable[Scope | Candidate | Refusal]) -> Iterator[Candidate]:
        for item in found:
            if isinstance(item, Candidate):
                if self._must_read(item):
                    yield item
            elif isinstance(item, Scope):
                self.sources_on_disk.append(item.source)
            else:
                self.problems.append(Problem(storable(item.path), item.cause))

    def _must_read(self, candidate: Candidate) -> bool:
        identity, signature = os.fsencode(candidate.identity), signature_of(candidate)
        if self.unseen_models.pop(identity, None) == signature:
            self.unchanged += 1
            return False
        return self.unseen_others.pop(identity, None) != signature or candidate.named
