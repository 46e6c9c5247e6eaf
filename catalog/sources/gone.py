"""Proving that a model is no longer where it was."""

import os
import stat

from catalog.sources.address import SCHEME
from catalog.sources.file_names import meaning_of, split_prefix
from catalog.sources.folders import groups_by_file


def is_gone(identity: str) -> bool:
    """True only if a look at the place succeeds, and shows that the model is not there."""
    if identity.startswith(SCHEME):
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
    """As `gpt2-vocab.json` does when `gpt2-tokenizer.json` is put beside it."""
    folder, name = os.path.split(file)
    if not (meaning_of(name).usual_name or split_prefix(name)):
        return False
    group = groups_by_file(folder).get(name)
    return group is not None and group.entry != name
