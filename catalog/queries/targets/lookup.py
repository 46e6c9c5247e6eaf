"""Decides whether a target is a stored model or a path, and loads it from there.

A full name wins, then a path that exists, then a part of a name. `./` forces the path.
"""

import os
from collections.abc import Iterable

from catalog.core.model import NamedModel
from catalog.core.text import printable
from catalog.errors import NoCatalogError, StorageError
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.targets.objects import SavedObject, name_of, with_shared_settings
from catalog.queries.targets.paths import Target, model_at
from catalog.sources import is_remote

_PATH_STARTS = ("./", "../", f".{os.sep}", f"..{os.sep}")


def is_stored(catalog: CatalogFile, target: Target) -> bool:
    """Return whether the target is to be looked up in the catalog, and not read as a path."""
    if not isinstance(target, str) or _is_written_as_path(target):
        return False
    is_on_disk = os.path.lexists(target)
    if is_on_disk and not os.path.exists(catalog.path):
        return False
    try:
        return catalog.stored.has_name(target) or not is_on_disk
    except (NoCatalogError, StorageError) as error:
        if is_on_disk:
            return False
        raise type(error)(f"'{printable(target)}' is not a file or folder. {error}") from error


def _is_written_as_path(text: str) -> bool:
    is_local = text in (".", "..") or text.startswith(_PATH_STARTS) or os.path.isabs(text)
    return is_local or is_remote(text)


def stored_and_paths(
    catalog: CatalogFile, targets: Iterable[Target]
) -> tuple[list[str], list[str]]:
    """Split the targets into those to look up in the catalog and those to read as paths."""
    stored: list[str] = []
    paths: list[str] = []
    for target in targets:
        (stored if is_stored(catalog, target) else paths).append(os.fspath(target))
    return stored, paths


def one_model(catalog: CatalogFile, target: Target) -> NamedModel:
    if is_stored(catalog, target):
        return catalog.stored.load(os.fspath(target))
    return NamedModel(name_of(target), model_at(os.fspath(target)).model)


def two_models(catalog: CatalogFile, a: Target, b: Target) -> tuple[NamedModel, NamedModel]:
    models = one_model(catalog, a), one_model(catalog, b)
    only_one_was_saved = isinstance(a, SavedObject) != isinstance(b, SavedObject)
    return with_shared_settings(*models) if only_one_was_saved else models
