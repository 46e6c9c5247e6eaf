"""Finds a base model's files on disk. Nothing here reaches the network."""

import os

from catalog.core.candidate import SourceFile
from catalog.core.file_kinds import kind_of, makes_a_model
from catalog.sources.file_names import is_junk
from catalog.sources.folders import stat_files
from catalog.sources.grouping import GroupedFile
from catalog.sources.hub.address import DEFAULT_BRANCH, REPOSITORY_ID
from catalog.sources.stores.hub_cache import commit_in, hf_cache_root

_MODEL_KINDS = ("model_config", "generation_config", "safetensors")


def holds_a_model(folder: str) -> bool:
    """Whether the folder itself, and not one below it, has a tokenizer, a config or weights."""
    # A GGUF file is a model of its own, and says nothing of its folder.
    names = (name for name in _names(folder) if kind_of(name) != "gguf")
    return any(makes_a_model(name) or kind_of(name) in _MODEL_KINDS for name in names)


def untokenized_files(folder: str) -> tuple[SourceFile, ...]:
    """Return a folder's configs and weights, if it has no tokenizer file beside them."""
    names = _names(folder)
    if any(makes_a_model(name) and kind_of(name) != "gguf" for name in names):
        return ()
    return stat_files(folder, (GroupedFile(n, n) for n in names if kind_of(n) in _MODEL_KINDS))[0]


def folder_change_key(folder: str) -> bytes:
    """Return a digest that changes whenever one of the folder's own model files does."""
    members = (GroupedFile(name, name) for name in _names(folder) if kind_of(name.lower()))
    return stat_files(folder, members, folder)[1]


def cached_snapshot(hub_id: str, revision: str | None) -> str | None:
    """Return the folder in which the Hugging Face cache would keep a repository's revision."""
    revision = revision or DEFAULT_BRANCH
    if not REPOSITORY_ID.fullmatch(hub_id) or not all(
        map(REPOSITORY_ID.fullmatch, revision.split("/"))
    ):
        return None
    repository = os.path.join(hf_cache_root(), f"models--{hub_id.replace('/', '--')}")
    try:
        commit = commit_in(os.path.join(repository, "refs", revision))
    except OSError:
        commit = revision
    return os.path.join(repository, "snapshots", commit) if commit.isalnum() else None


def _names(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not is_junk(name))
    except (OSError, ValueError):
        return []
