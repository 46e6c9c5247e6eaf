"""The Hugging Face cache: a `models--<owner>--<name>` folder for each repository."""

import os
from collections.abc import Iterator

import msgspec

from catalog.core.candidate import Candidate, Refusal
from catalog.core.file_kinds import USUAL_NAMES
from catalog.sources.folders import (
    inside,
    is_within,
    join,
    lineage,
    path_below,
    refusal,
    stat_files,
)
from catalog.sources.grouping import FileGroup, group_repository
from catalog.sources.hub.address import DEFAULT_BRANCH
from catalog.sources.naming import hub_name
from catalog.sources.opening import read_small_file
from catalog.sources.real_paths import real_path

_PREFIX = "models--"
BELOW_REF = "\0"
"""In a `via_link`, this separates a branch's file from the model's path below the snapshot."""


class _Tree(msgspec.Struct):
    files: dict[str, msgspec.Raw]


def hf_cache_root() -> str:
    """Return `huggingface_hub`'s cache folder, going by the same environment variables."""
    variable = os.environ.get
    caches = variable("XDG_CACHE_HOME") or os.path.join("~", ".cache")
    home = variable("HF_HOME") or os.path.join(caches, "huggingface")
    root = variable("HF_HUB_CACHE") or variable("HUGGINGFACE_HUB_CACHE") or inside(home, "hub")
    return os.path.expandvars(os.path.expanduser(root))


def is_repository(folder: str) -> bool:
    named_so = os.path.basename(folder).startswith(_PREFIX)
    return named_so and os.path.isdir(os.path.join(folder, "snapshots"))


def cached_models(repository: str, within: str) -> Iterator[Candidate | Refusal]:
    """Yield the models at or below a path in a repository, or with that file, `main`'s first."""
    snapshots = os.path.join(repository, "snapshots")
    refs = _refs_by_commit(repository)
    try:
        commits = os.listdir(snapshots)
    except OSError as error:
        yield refusal(snapshots, error)
        return
    for commit in sorted(commits, key=lambda name: (refs.get(name) != DEFAULT_BRANCH, name)):
        folder = os.path.join(snapshots, commit)
        is_wanted = is_within(folder, within) or is_within(within, folder)
        if not is_wanted or not os.path.isdir(folder):
            continue
        errors: list[OSError] = []
        for model in _snapshot_models(repository, commit, refs.get(commit, commit), errors):
            if is_within(model.path, within) or any(x.location == within for x in model.files):
                yield model
        yield from (refusal(error.filename, error) for error in errors)


def _snapshot_models(
    repository: str, commit: str, revision: str, errors: list[OSError]
) -> Iterator[Candidate]:
    hub_id = os.path.basename(repository).removeprefix(_PREFIX).replace("--", "/", 1)
    shown_revision = None if revision == DEFAULT_BRANCH else revision
    snapshot = os.path.join(repository, "snapshots", commit)
    on_hub = _groups_on_hub(repository, commit)
    absent = set(_files_below(os.path.join(repository, ".no_exist", commit), []))
    for subfolder, group in group_repository(_files_below(snapshot, errors)):
        folder = os.path.normpath(inside(snapshot, subfolder))
        possible = _possible_names(subfolder, group, on_hub, absent)
        missing = possible - {member.usual_name for member in group.members}
        files, change_key = stat_files(folder, group.members, context=" ".join(sorted(missing)))
        path = inside(folder, group.entry)
        yield Candidate(
            identity=path,
            path=path,
            name=hub_name(hub_id, subfolder, group, shown_revision, commit),
            layout=group.layout,
            files=files,
            change_key=change_key,
            revision=commit,
            hub_id=hub_id,
            not_downloaded=missing,
            via_link=None
            if revision == commit
            else _ref_link(repository, revision, snapshot, path),
        )


def _ref_link(repository: str, ref: str, snapshot: str, path: str) -> str:
    """Return the `via_link` of a model that is named after a branch or tag."""
    return os.path.join(repository, "refs", ref) + BELOW_REF + path[len(snapshot) + 1 :]


def commit_in(ref: str) -> str:
    """Return the commit in a branch's or tag's file. Junk files there may hold any bytes."""
    return read_small_file(ref).decode(errors="surrogateescape").strip()


def place_of_ref(via_link: str) -> str | None:
    """Return the path that a branch's `via_link` leads to now, or None if the branch is gone."""
    ref, _, below = via_link.partition(BELOW_REF)
    try:
        commit = commit_in(ref)
    except (FileNotFoundError, NotADirectoryError):
        return None
    repository = next(filter(is_repository, lineage(ref)), None)
    if not (repository and commit.isalnum()):
        return None
    return inside(real_path(os.path.join(repository, "snapshots", commit)), below)


def _possible_names(
    subfolder: str,
    group: FileGroup,
    on_hub: dict[tuple[str, str], FileGroup] | None,
    absent: set[str],
) -> frozenset[str]:
    """Return the usual names of the files that a model has on the Hub, or may have.

    The cached list of the commit's files is exact. Without one, any file may exist, unless the
    client has noted in `.no_exist` that it does not.
    """
    if on_hub is not None and (whole := on_hub.get((subfolder, group.stem))):
        return frozenset(member.usual_name for member in whole.members if member.usual_name)
    if group.layout == "gguf":
        return frozenset()
    return frozenset(name for name in USUAL_NAMES if join(subfolder, name) not in absent)


def _groups_on_hub(repository: str, commit: str) -> dict[tuple[str, str], FileGroup] | None:
    """Return a commit's models by subfolder and stem, if the client cached its list of files."""
    try:
        listing = read_small_file(os.path.join(repository, "trees", f"{commit}.json"))
        paths = msgspec.json.decode(listing, type=_Tree).files
    except (OSError, ValueError, RecursionError):
        return None
    return {(subfolder, group.stem): group for subfolder, group in group_repository(paths)}


def _refs_by_commit(repository: str) -> dict[str, str]:
    """Map each commit to one of its branches or tags, preferring `main`."""
    folder = os.path.join(repository, "refs")
    refs: dict[str, str] = {}
    for ref in sorted(_files_below(folder, []), key=lambda ref: (ref != DEFAULT_BRANCH, ref)):
        try:
            commit = commit_in(os.path.join(folder, ref))
        except OSError:  # The snapshot is then named by its commit.
            continue
        refs.setdefault(commit, ref)
    return refs


def _files_below(root: str, errors: list[OSError]) -> Iterator[str]:
    for folder, _, names in os.walk(root, onerror=errors.append):
        below = path_below(root, folder)
        yield from (join(below, name) for name in names)
