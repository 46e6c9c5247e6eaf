"""Recognises a store, and finds its models from the store's own records instead of a walk."""

import os
from collections.abc import Iterator

from catalog.core.candidate import Candidate, Refusal
from catalog.sources.folders import lineage
from catalog.sources.real_paths import real_path
from catalog.sources.stores import hub_cache, ollama

_MOST_LINKS = 40


def is_store(folder: str) -> bool:
    return hub_cache.is_repository(folder) or ollama.is_part_of_store(folder)


def store_holding(path: str) -> str | None:
    return next(filter(is_store, lineage(path)), None)


def store_models(store: str, within: str) -> Iterator[Candidate | Refusal]:
    """Yield a store's models that are at or below a path, or that have the file at that path."""
    if hub_cache.is_repository(store):
        return hub_cache.cached_models(store, within)
    return ollama.stored_models(os.path.dirname(store), within)


def models_behind(file: str) -> list[Candidate | Refusal]:
    """Return the models in a store that a file belongs to, or leads to through links.

    Links are followed one at a time, because the last of them leads to a nameless blob.
    """
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(file)
        folder = real_path(folder)
        file = os.path.join(folder, name)
        if store := store_holding(folder):
            return list(store_models(store, file))
        try:
            file = os.path.join(folder, os.readlink(file))
        except OSError:
            break
    return []
