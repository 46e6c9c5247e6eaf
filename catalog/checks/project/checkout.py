"""Where a model is, in words that stay true when the checkout moves."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from catalog.checks.project.values import Values
from catalog.core.text import storable
from catalog.records import Finding


class CheckedModel(NamedTuple):
    """A model that is checked."""

    name: str
    path: str
    """Its real path or its address; for a tokenizer object, its name."""
    values: Values
    """Those that its findings are about. Only a baseline needs them."""
    evidence: Mapping[Finding, str | None]
    is_stored: bool = False
    """Only then is its name the same however the target is spelt."""

    def path_from(self, folder: Path) -> str:
        """With `/`, and relative if it is on disk."""
        if not os.path.isabs(self.path):
            return self.path
        is_in_reach = Path(self.path).anchor == folder.anchor
        return storable(
            Path(os.path.relpath(self.path, folder) if is_in_reach else self.path).as_posix()
        )


def checkout_of(folder: Path) -> Path | None:
    """The top of the Git repository that holds a folder."""
    return next((top for top in (folder, *folder.parents) if os.path.lexists(top / ".git")), None)
