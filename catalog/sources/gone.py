"""Proving that a model is no longer where it was."""

import os

from catalog.sources.address import SCHEME
from catalog.sources.folders import list_folder
from catalog.sources.grouping import group_files


def is_gone(identity: str) -> bool:
    """True only if a look at the place succeeds, and shows that the model is not there."""
    if identity.startswith(SCHEME):
        return False
    try:
        if os.path.isdir(identity):
            groups = group_files(tuple(list_folder(identity)[0]))
            return not any(group.layout == "folder" for group in groups)
        os.lstat(identity)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    return False
