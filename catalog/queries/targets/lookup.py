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
    return bool(stored_and_paths(catalog, [target])[0])


def _stored_among(catalog: CatalogFile, texts: list[str]) -> set[str]:
    """Return the texts that are full names, or that nothing on disk has as its path."""
    not_on_disk = [text for text in texts if not os.path.lexists(text)]
    if not (not_on_disk or (texts and os.path.exists(catalog.path))):
        return set()
    try:
        return {*catalog.stored.full_names_among(texts), *not_on_disk}
    except (NoCatalogError, StorageError) as error:
        if not not_on_disk:
            return set()
        message = f"'{printable(not_on_disk[0])}' is not a file or folder. {error}"
        raise type(error)(message) from error


def _is_written_as_path(text: str) -> bool:
    is_local = text in (".", "..") or text.startswith(_PATH_STARTS) or os.path.isabs(text)
    return is_local or is_remote(text)


def stored_and_paths(
    catalog: CatalogFile, targets: Iterable[Target]
) -> tuple[list[str], list[str]]:
    """Split the targets into those to look up in the catalog and those to read as paths."""
    targets = list(targets)
    texts = [t for t in targets if isinstance(t, str) and not _is_written_as_path(t)]
    names = _stored_among(catalog, texts)
    stored: list[str] = []
    paths: list[str] = []
    for target in targets:
        is_name = isinstance(target, str) and target in names
        (stored if is_name else paths).append(os.fspath(target))
    return stored, paths


def one_model(catalog: CatalogFile, target: Target) -> NamedModel:
    if is_stored(catalog, target):
        return catalog.stored.load(os.fspath(target))
    return NamedModel(name_of(target), model_at(os.fspath(target)).model)


def two_models(catalog: CatalogFile, a: Target, b: Target) -> tuple[NamedModel, NamedModel]:
    models = one_model(catalog, a), one_model(catalog, b)
    only_one_was_saved = isinstance(a, SavedObject) != isinstance(b, SavedObject)
    return with_shared_settings(*models) if only_one_was_saved else models
