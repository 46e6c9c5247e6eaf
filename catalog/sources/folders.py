"""Helpers for paths, for listing one folder, and for the sizes and times of a model's files."""

import os
from collections.abc import Iterable
from contextlib import suppress

from xxhash import xxh3_128_digest

from catalog.core.candidate import Refusal, SourceFile
from catalog.core.file_kinds import TEMPLATE_FOLDER, USUAL_NAMES
from catalog.sources.grouping import FileGroup, GroupedFile, group_files
from catalog.sources.real_paths import is_link_entry


def join(*parts: str) -> str:
    """Join the parts of a name, any of which may be empty."""
    return "/".join(filter(None, parts))


def inside(folder: str, name: str) -> str:
    """Return the path of a folder's entry, or the folder's own path if the name is empty."""
    return os.path.join(folder, name) if name else folder


def separator_in(path: str) -> str:
    """Return the system's separator for a path on disk, and `/` for an address."""
    return os.sep if os.path.isabs(path) else "/"


def is_within(path: str, folder: str) -> bool:
    slash = separator_in(folder)
    return path == folder or path.startswith(folder.removesuffix(slash) + slash)


def path_below(folder: str, path: str) -> str:
    """Return a path relative to a folder that holds it, with `/` on any system."""
    return path[len(folder) :].replace(os.sep, "/").lstrip("/") if is_within(path, folder) else ""


def lineage(path: str) -> list[str]:
    """Return an absolute path, followed by each folder above it."""
    paths = [path]
    while (parent := os.path.dirname(paths[-1])) != paths[-1]:
        paths.append(parent)
    return paths


def groups_by_file(folder: str) -> dict[str, FileGroup]:
    """Map each of a folder's files to the model that it would be part of."""
    groups = group_files(tuple(list_folder(folder)[0]))
    return {member.name: group for group in groups for member in group.members}


def list_folder(folder: str) -> tuple[list[str], list[str], list[str]]:
    """Return the names of a folder's files, of its subfolders and of its links to folders."""
    files, folders, links = [], [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            try:
                is_folder = entry.is_dir()
            except OSError:  # A link that loops, or leads somewhere forbidden.
                is_folder = False
            if not is_folder:
                files.append(entry.name)
            elif is_link_entry(entry):
                links.append(entry.name)
            else:
                folders.append(entry.name)
    if folders or links:
        files += _files_among_folders(folder, folders + links)
    return files, folders, links


def _files_among_folders(folder: str, names: list[str]) -> list[str]:
    # A folder with a config's name is reported as an unreadable config, and not skipped.
    files = [name for name in names if name in USUAL_NAMES]
    if TEMPLATE_FOLDER in names:
        with suppress(OSError):  # The walk reports it, on entering the folder.
            templates = os.listdir(os.path.join(folder, TEMPLATE_FOLDER))
            files += [f"{TEMPLATE_FOLDER}/{name}" for name in templates if name.endswith(".jinja")]
    return files


def stat_files(
    folder: str, members: Iterable[GroupedFile], context: str = ""
) -> tuple[tuple[SourceFile, ...], bytes]:
    """Return a model's files, and a change key of them and of any `context` that affects it."""
    prefix = folder.rstrip(os.sep) + os.sep
    files = []
    state = context
    for name, usual_name in members:
        location = os.path.normpath(prefix + name) if "/" in name else prefix + name
        try:
            status = os.stat(location)
        except OSError as error:  # Opening it will say why.
            size, modified = 0, None
            state += f"{name}\0{error.errno}\0"
        else:
            size, modified = status.st_size, status.st_mtime_ns
            # Unlike the modification time, the change time cannot be set back.
            state += f"{name}\0{size} {status.st_mtime_ns} {status.st_ctime_ns}\0"
        files.append(SourceFile(name, usual_name, location, size, modified))
    return tuple(files), change_key_of(state)


def change_key_of(state: str) -> bytes:
    return xxh3_128_digest(state.encode("utf-8", "surrogatepass"))


def refusal(path: str, error: OSError) -> Refusal:
    cause = error.strerror or str(error)
    return Refusal(path, cause[:1].lower() + cause[1:])
