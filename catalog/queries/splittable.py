"""Finds the files of the models that are to split text."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import get_args

from catalog.core.argument_types import TokenizerObject
from catalog.core.arguments import one_of
from catalog.core.candidate import Refusal
from catalog.core.choices import EngineChoice
from catalog.core.text import printable, storable
from catalog.errors import UsageError
from catalog.loaders.engines.model import Splittable, splittable
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.targets.lookup import is_stored, stored_and_paths
from catalog.queries.targets.objects import names_of_objects, objects_saved
from catalog.queries.targets.paths import Target, model_at, models_at

_LONGEST_TIMEOUT = 86_400


def checked_targets(
    models: object, engine: str | None = None, timeout: float | None = None
) -> AbstractContextManager[list[Target]]:
    """Refuse options with which no text can be split, and provide the models as a list.

    A tokenizer object is saved, and its folder takes its place.
    """
    if engine is not None:
        one_of("engine", engine, get_args(EngineChoice))
    if timeout is not None and not 0 < timeout <= _LONGEST_TIMEOUT:
        raise UsageError(f"timeout must be more than 0 seconds and at most a day, not {timeout}.")
    targets = models if isinstance(models, Sequence) and not isinstance(models, str) else [models]
    if not all(isinstance(target, str | os.PathLike | TokenizerObject) for target in targets):
        raise UsageError("Each model must be a name, a glob, a path or a tokenizer object.")
    return objects_saved(*targets)


def models_to_split(catalog: CatalogFile, targets: Sequence[Target]) -> list[Splittable]:
    """Return the models that some names, globs or paths stand for, or else all stored models."""
    texts, paths = stored_and_paths(catalog, targets)
    found = []
    if texts or not targets:
        from catalog.queries.stored_files import stored_to_split
        from catalog.queries.targets.names import names_meant

        with catalog.database.read() as connection:
            names = {name for text in texts for name in names_meant(connection, text)}
        found = stored_to_split(catalog.database, names or None)
    object_names = names_of_objects(targets)
    for read in models_at(paths) if paths else ():
        if isinstance(read, Refusal):
            found.append(Splittable(name=storable(read.path), problem=printable(read.cause)))
        else:
            name = object_names.get(read.path, read.name)
            found.append(splittable(name, read.candidate, read.model))
    return found


def stored_by_name(catalog: CatalogFile, names: Sequence[str]) -> dict[str, Splittable]:
    """Find the files of some stored models, all at once. With no names it opens no catalog."""
    if not names:
        return {}
    from catalog.queries.stored_files import stored_to_split

    return {files.name: files for files in stored_to_split(catalog.database, names)}


def one_to_split(catalog: CatalogFile, target: Target) -> Splittable:
    """Return the same model as `one_model` does, ready to split text."""
    if is_stored(catalog, target):
        from catalog.queries.stored_files import stored_to_split
        from catalog.queries.targets.versions import find_version

        with catalog.database.read() as connection:
            name = find_version(connection, os.fspath(target)).name
        return next(iter(stored_to_split(catalog.database, [name])), earlier_version(name))
    read = model_at(os.fspath(target))
    return splittable(storable(os.fspath(target)), read.candidate, read.model)


def earlier_version(name: str) -> Splittable:
    return Splittable(name=name, problem="the files of an earlier version are not kept")
