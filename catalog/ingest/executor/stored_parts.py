"""The vocabularies and merge lists that the catalog has, which no worker need send."""

from pathlib import Path

from sqlalchemy import select

from catalog.core.vocabulary import Vocabulary
from catalog.db.engine import Database
from catalog.db.load import load_merges, load_vocabulary
from catalog.db.tables import merge_list, vocabulary
from catalog.ingest.executor.task import Part, PartName


class StoredParts:
    def __init__(self, catalog: Path) -> None:
        self._database = Database(catalog)

    def fingerprints(self) -> list[str]:
        if not self._database.exists():
            return []
        both = select(vocabulary.c.fingerprint).union(select(merge_list.c.fingerprint))
        with self._database.read() as connection:
            return list(connection.scalars(both))

    def find(self, name: PartName) -> Part | None:
        """All of it, so that a model can be stored even if the catalog frees the part first."""
        if not self._database.exists():
            return None
        kind, fingerprint = name
        load = load_vocabulary if kind is Vocabulary else load_merges
        with self._database.read() as connection:
            return load(connection, fingerprint)
