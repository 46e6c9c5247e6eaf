"""Proving that a model is no longer where it was."""

import os
import stat

from catalog.sources.address import SCHEME
from catalog.sources.folders import groups_in


def is_gone(identity: str) -> bool:
    """True only if a look at the place succeeds, and shows that the model is not there."""
    if identity.startswith(SCHEME):
        return False
    try:
        if stat.S_ISDIR(os.lstat(identity).st_mode):
            return not any(group.layout == "folder" for group in groups_in(identity))
        return _joined_another_model(identity)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False


def _joined_another_model(file: str) -> bool:
    """As `gpt2-vocab.json` does when `gpt2-tokenizer.json` is put beside it."""
    folder, name = os.path.split(file)
    return any(group.holds(name) and group.entry != name for group in groups_in(folder))
