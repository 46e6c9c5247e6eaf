"""Looks targets up in the catalog, for callers that reach it through `CatalogFile.stored`."""

import re
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from catalog.core.model import NamedModel
from catalog.core.text import printable, storable
from catalog.db.engine import Database
from catalog.db.load import load_version
from catalog.db.tables import alias, model
from catalog.errors import SourceError, UnknownModelError
from catalog.queries.targets.current_files import repointed_aliases, stored_models
from catalog.queries.targets.names import globbed, is_glob, is_name, names_by_identity, names_meant
from catalog.queries.targets.paths import model_at
from catalog.queries.targets.versions import find_version
from catalog.sources import is_remote


class StoredTargets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def full_names_among(self, texts: Iterable[str]) -> set[str]:
        with self._database.read() as connection:
            return {text for text in texts if is_name(connection, text)}

    def load(self, text: str) -> NamedModel:
        """Load a model, or an earlier version of it, as it was ingested."""
        with self._database.read() as connection:
            name, version = find_version(connection, text)
            return NamedModel(name, load_version(connection, version), version.stale)

    def load_up_to_date(self, text: str) -> NamedModel:
        """Load a model as `load` does, but read its local files again if they have changed."""
        with self._database.read() as connection:
            stored = find_version(connection, text).name
            # An alias whose link has moved no longer stands for that model.
            [name] = repointed_aliases(connection, alias.c.name == storable(text)) or [stored]
            now = next(stored_models(connection, [name]), None)
        if now and now.problem and name != stored:
            raise SourceError(printable(f"{name}: {now.problem}"))
        if now is None or now.to_read is None or is_remote(now.path):
            return self.load(text)
        return NamedModel(name, model_at(now.to_read.path).model)

    def names_to_check(self, texts: Iterable[str]) -> set[str]:
        """Return the names that `check` takes these names, parts of names and globs for."""
        with self._database.read() as connection:
            return {name for text in texts for name in _names_to_check(connection, text)}

    def path_of(self, name: str) -> str:
        """Return a model's stored path, or where the moved link of an alias leads now."""
        with self._database.read() as connection:
            path = connection.scalar(select(model.c.path).where(model.c.name == name))
            return path or next(stored_models(connection, [name])).path

    def names_by_identity(self) -> dict[str, str]:
        with self._database.read() as connection:
            return names_by_identity(connection)


def _names_to_check(connection: Connection, text: str) -> Sequence[str]:
    """Resolve as `names_meant` does, but let an alias whose link has moved stand for itself."""
    is_meant = alias.c.name == storable(text)
    if exact := repointed_aliases(connection, is_meant):
        return exact
    names = names_meant(connection, text)
    if is_glob(text):
        return [*names, *repointed_aliases(connection, globbed(alias.c.name, storable(text)))]
    # A run-1 that was never saved must not pass as run-10.
    is_whole = re.search(rf"{re.escape(text)}(?!\d)", names[0], re.IGNORECASE)
    if text[-1:].isdigit() and not is_whole and text.lower() in names[0].lower():
        raise UnknownModelError(printable(f"No model is named '{text}'. Did you mean {names[0]}?"))
    return names
