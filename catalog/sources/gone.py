"""Finds where a link leads now, and proves that a model is no longer where it was."""

import os
import stat

from catalog.core.candidate import Candidate
from catalog.sources.file_names import is_junk, meaning_of, split_prefix
from catalog.sources.folders import groups_by_file, lineage
from catalog.sources.real_paths import is_link, real_path
from catalog.sources.remote import is_remote
from catalog.sources.stores.hub_cache import BELOW_REF, place_of_ref
from catalog.sources.stores.lookup import models_behind


def leads_to(link: str) -> str | None:
    """Return the identity of the model that a path, link or branch leads to now."""
    if is_remote(link):
        return link
    try:
        if BELOW_REF in link:
            return place_of_ref(link)
    except OSError:
        return None
    if not os.path.isdir(link):
        for found in models_behind(link):
            if isinstance(found, Candidate):
                return found.identity
    return real_path(link)


def leads_nowhere(link: str) -> bool:
    """Whether a link surely leads to no model. False if its disk may only be unmounted."""
    if BELOW_REF in link:
        try:
            return (place := place_of_ref(link)) is None or is_gone(place)
        except OSError:
            return False
    if is_remote(link):
        return False
    nearest = next(filter(os.path.lexists, lineage(link)), link)
    if is_link(nearest):
        target = real_path(nearest)
        # A deleted model leaves its neighbours behind, but an unmounted disk leaves nothing.
        around = os.path.dirname(target) if nearest == link else target
        if is_missing_or_empty(target) and is_missing_or_empty(around):
            return False
    return is_gone(leads_to(link) or link)


def has_left_disk(identity: str) -> bool:
    """Whether a model is gone from its place, or only a link to it is left there."""
    return is_gone(identity) or leads_to(identity) != identity


def is_missing_or_empty(folder: str) -> bool:
    """Whether a folder is missing or holds only junk, as after a move or an unmount."""
    try:
        with os.scandir(folder) as entries:
            return all(is_junk(entry.name) for entry in entries)
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def is_gone(identity: str) -> bool:
    """Whether a model is surely not at its place. False if the place cannot be looked at."""
    if is_remote(identity):
        return False
    try:
        if stat.S_ISDIR(os.lstat(identity).st_mode):
            return all(group.layout != "folder" for group in groups_by_file(identity).values())
        return _joined_another_model(identity)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False


def _joined_another_model(file: str) -> bool:
    """Whether a file is now part of another's model.

    That happens to `gpt2-vocab.json` when `gpt2-tokenizer.json` is put beside it.
    """
    folder, name = os.path.split(file)
    if not (meaning_of(name).usual_name or split_prefix(name)):
        return False
    group = groups_by_file(folder).get(name)
    return group is not None and group.entry != name
