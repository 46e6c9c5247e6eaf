"""Tells from a path whether a search reaches it, so that the search need not remember visits."""

import os
from collections.abc import Container

from catalog.core.candidate import Candidate
from catalog.sources.file_names import meaning_of
from catalog.sources.folders import lineage, path_below
from catalog.sources.skipping import Exclusions, is_environment, is_skipped


def enters(roots: Container[str], folder: str, exclusions: Exclusions) -> bool:
    """Whether a search from one of the roots enters a folder without following a link."""
    paths = lineage(folder)
    for depth, root in enumerate(paths):
        if root in roots:
            exclusions = exclusions.within(root)
            return not any(
                is_skipped(path, os.path.basename(path))
                or is_environment(path)
                or exclusions.match(path_below(root, path))
                for path in paths[:depth]
            )
    return False


def finds(roots: Container[str], candidate: Candidate, exclusions: Exclusions) -> bool:
    """Whether a search from one of the roots finds a candidate without following a link."""
    if candidate.layout == "folder":
        return enters(roots, candidate.path, exclusions)
    folder, name = os.path.split(candidate.path)
    if meaning_of(name).kind in ("other", "companion") or not enters(roots, folder, exclusions):
        return False
    root = next(path for path in lineage(folder) if path in roots)
    return not exclusions.within(root).match(path_below(root, candidate.path))
