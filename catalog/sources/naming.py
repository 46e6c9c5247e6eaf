"""Makes the names of Hub models, and longer names for a model whose own name is taken."""

import itertools
import os
from collections.abc import Iterator

from catalog.core.candidate import SHORT_COMMIT, Candidate
from catalog.core.text import storable
from catalog.sources.folders import join
from catalog.sources.grouping import FileGroup


def hub_name(
    hub_id: str, subfolder: str, group: FileGroup, revision: str | None, commit: str
) -> str:
    """Return the name of a model in a repository, on the Hub or in its cache."""
    name = join(hub_id, subfolder, group.stem)
    if revision is None:
        return name
    return f"{name}@{commit[:SHORT_COMMIT] if revision == commit else revision}"


def name_fits_path(name: str, place: str) -> bool:
    """Whether a path ends with a name, with or without the file's extension."""
    path = storable(place).replace(os.sep, "/")
    return any(each.endswith(f"/{name}") for each in (path, os.path.splitext(path)[0]))


def longer_names(candidate: Candidate) -> Iterator[str]:
    """Yield ever longer names without end, by adding a revision, extension, folder or number."""
    name = candidate.name
    if candidate.revision:
        commit = candidate.revision[:SHORT_COMMIT]
        if not name.endswith(f"@{commit}"):
            name += f"@{commit}"
            yield name
    else:
        folder, entry = os.path.split(candidate.via_link or candidate.path)
        stem, extension = os.path.splitext(entry)
        if candidate.layout != "folder" and extension and name.rpartition("/")[2] == stem:
            name += extension
            yield name
        for parent in _parents_beyond(name, folder):
            name = f"{parent}/{name}"
            yield name
    for number in itertools.count(2):
        yield f"{name}~{number}"


def _parents_beyond(name: str, folder: str) -> list[str]:
    """Return the folders above a model that its name does not yet hold, nearest first."""
    parents = [part for part in reversed(folder.split(os.sep)) if part]
    for part in reversed(name.split("/")[:-1]):
        if parents[:1] != [part]:
            break
        del parents[0]
    return parents


def revision_in(name: str) -> str | None:
    """Return the branch or commit that `hub_name` or `longer_names` put in a name, if any."""
    return name.rpartition("@")[2].partition("~")[0] if "@" in name else None
