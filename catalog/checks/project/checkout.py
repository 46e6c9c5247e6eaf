"""Describes where a model is, in a way that stays true when the checkout moves."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from catalog.checks.project.values import Values
from catalog.core.model import Diagnostic
from catalog.core.text import storable
from catalog.records import Finding


class CheckedModel(NamedTuple):
    """What the settings and the baseline need to know about a model that is checked."""

    name: str
    path: str
    """The model's real path or its address. A tokenizer object has its name here."""
    values: Values
    """The values that its findings are about, which only a baseline needs."""
    diagnostics: Mapping[Finding, Diagnostic]
    """Each finding as its rule made it, with the fields that are not public."""
    is_stored: bool = False
    """Whether it is in the catalog. Only then is its name the same however the target is spelt."""

    def evidence_of(self, finding: Finding) -> str | None:
        return found.evidence if (found := self.diagnostics.get(finding)) else None


def path_from(folder: Path, path: str) -> str:
    """Return a path with forward slashes, and relative to the folder if it is on disk."""
    if not os.path.isabs(path):
        return path
    is_in_reach = Path(path).anchor == folder.anchor
    return storable(Path(os.path.relpath(path, folder) if is_in_reach else path).as_posix())


def checkout_of(folder: Path) -> Path | None:
    """Return the top of the Git repository that holds a folder."""
    return next((top for top in (folder, *folder.parents) if os.path.lexists(top / ".git")), None)
