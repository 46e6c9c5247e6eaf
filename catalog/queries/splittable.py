"""Finds the files of the models that are to split text, and sees whether they have changed."""

import os
from collections.abc import Collection, Sequence
from typing import Any, get_args

from msgspec.structs import replace
from sqlalchemy import select, true

from catalog.core.arguments import one_of
from catalog.core.candidate import Candidate, Refusal
from catalog.core.choices import EngineChoice
from catalog.core.decoding import DecodeCache
from catalog.core.text import printable, storable
from catalog.db.change_keys import files_are_unchanged
from catalog.db.engine import Database
from catalog.db.tables import model, model_file, token_set, vocabulary
from catalog.errors import CatalogError, UsageError
from catalog.formats.decode_cache import RecentDecodes
from catalog.loaders.engines.model import Splittable, splittable
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.common import among
from catalog.queries.targets.current_files import PLACE, find_again
from catalog.queries.targets.lookup import is_stored, stored_and_paths
from catalog.queries.targets.names import names_meant
from catalog.queries.targets.paths import Target, model_at, models_at
from catalog.queries.targets.versions import find_version
from catalog.sources import is_remote

_LONGEST_TIMEOUT = 86_400


def checked_options(
    models: Target | Sequence[Target], engine: str | None, timeout: float | None
) -> Sequence[Target]:
    """Refuse options with which no text can be split, and return the models as a list."""
    if engine is not None:
        one_of("engine", engine, get_args(EngineChoice))
    if timeout is not None and not 0 < timeout <= _LONGEST_TIMEOUT:
        raise UsageError(f"timeout must be more than 0 seconds and at most a day, not {timeout}.")
    targets = models if isinstance(models, Sequence) and not isinstance(models, str) else [models]
    if not all(isinstance(target, str | os.PathLike) for target in targets):
        raise UsageError("Each model must be a name, a glob or a path.")
    return targets


def models_to_split(catalog: CatalogFile, targets: Sequence[Target]) -> list[Splittable]:
    """Return the models that some names, globs or paths stand for, or else all stored models."""
    texts, paths = stored_and_paths(catalog, targets)
    found = []
    if texts or not targets:
        with catalog.database.read() as connection:
            names = {name for text in texts for name in names_meant(connection, text)}
        found = stored_to_split(catalog.database, names or None)
    for read in models_at(paths) if paths else ():
        if isinstance(read, Refusal):
            found.append(Splittable(name=storable(read.path), problem=printable(read.cause)))
        else:
            found.append(splittable(read.name, read.candidate, read.model))
    return found


def one_to_split(catalog: CatalogFile, target: Target) -> Splittable:
    """Return the same model as `one_model` does, ready to split text."""
    if is_stored(catalog, target):
        with catalog.database.read() as connection:
            name = find_version(connection, os.fspath(target)).name
        return next(iter(stored_to_split(catalog.database, [name])), earlier_version(name))
    read = model_at(os.fspath(target))
    return splittable(storable(os.fspath(target)), read.candidate, read.model)


def earlier_version(name: str) -> Splittable:
    return Splittable(name=name, problem="the files of an earlier version are not kept")


def stored_to_split(database: Database, names: Collection[str] | None) -> list[Splittable]:
    chosen = true() if names is None else among(model.c.name, names)
    facts = model.c["id", "name", "via_link", "change_key", "stale", "why_incomplete"]
    joined = model.join(token_set).outerjoin(vocabulary)
    query = select(*facts, *PLACE, model.c.is_gguf, token_set.c.spelling, vocabulary.c.size)
    files = select(*model_file.c["model_id", "name", "sha256"]).join(model).where(chosen)
    digests: dict[int, dict[str, str | None]] = {}
    with database.read() as connection:
        rows = connection.execute(query.select_from(joined).where(chosen).order_by("name")).all()
        for model_id, name, sha256 in connection.execute(files):
            digests.setdefault(model_id, {})[name] = sha256
    cache = RecentDecodes()
    pairs = zip(rows, find_again(rows), strict=True)
    return [_as_it_is_now(row, found, digests.get(row.id, {}), cache) for row, found in pairs]


def _as_it_is_now(
    row: Any, found: Candidate | str, digests: dict[str, str | None], cache: DecodeCache
) -> Splittable:
    stored = Splittable(name=row.name, is_gguf=row.is_gguf)
    if isinstance(found, str):
        return replace(stored, problem=printable(found), changed=not is_remote(row.path))
    is_as_read = not row.stale and files_are_unchanged(row.change_key, found)
    if is_as_read and all(file.usual_name for file in found.files):
        return replace(
            stored,
            candidate=found,
            digests=digests,
            why_incomplete=row.why_incomplete,
            base_size=row.size,
            spelling=row.spelling,
        )
    from catalog.checks.read_model import read_model
    from catalog.formats.model_files import NotAModel

    try:
        now = splittable(row.name, found, read_model(found, cache))
    except (NotAModel, CatalogError) as error:
        return replace(stored, problem=printable(f"it cannot be read now: {error}"), changed=True)
    # A GGUF file has no digest, so a new modification time counts as a change.
    return replace(now, changed=not is_as_read and (now.is_gguf or now.digests != digests))
