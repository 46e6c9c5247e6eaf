"""The one way from code that may need no catalog to the code that opens it.

SQLAlchemy takes a quarter of a second to import, and checking or comparing paths does without it.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from catalog.db.engine import Database
    from catalog.queries.targets.stored import StoredTargets


class CatalogFile:
    """The place of a catalog, which need not exist. Its properties import SQLAlchemy."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def database(self) -> "Database":
        from catalog.db.engine import Database

        return Database(self.path)

    @cached_property
    def stored(self) -> "StoredTargets":
        from catalog.queries.targets.stored import StoredTargets

        return StoredTargets(self.database)
