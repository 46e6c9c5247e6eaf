"""Turns the files, folders, globs, addresses, pipes and rows that a user gives into shards."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

from catalog.core.documents import FileProblem
from catalog.core.text import printable, storable
from catalog.errors import UsageError
from catalog.sources.credentials import without_secrets
from catalog.sources.datasets import python_rows
from catalog.sources.datasets.folders import data_files, is_about_data, natural_order
from catalog.sources.datasets.shard import Shard, is_address
from catalog.sources.datasets.storage import Storage, storage_of
from catalog.sources.file_errors import STANDARD_INPUT, explaining

_WILDCARD = re.compile(r"[*?[]")


@contextmanager
def found_shards(
    sources: Sequence[str | os.PathLike[str] | Iterable[Any]], *, keeps_repeats: bool = False
) -> Iterator[list[Shard]]:
    """Provide shards that can be read many times, by copying whatever can be read only once.

    A file that several sources lead to comes once, or with `keeps_repeats` once for each.
    """
    with ExitStack() as copies:
        shards: dict[object, Shard] = {}
        collections = 0
        datasets = (each for given in sources for each in python_rows.datasets_in(given))
        for index, source in enumerate(datasets):
            if not isinstance(source, str | os.PathLike):
                if id(source) not in shards:
                    collections += 1
                    name = "<rows>" if collections == 1 else f"<rows {collections}>"
                    shards[id(source)] = _from_python(name, source, copies)
            elif _is_pipe(path := os.fsdecode(source)):
                if path not in shards:
                    shards[path] = _from_pipe(path, copies)
            else:
                for shard in _stored(path):
                    shards.setdefault((_identity(shard), index), shard)
        yield list(shards.values()) if keeps_repeats else distinct(shards.values())


def distinct(shards: Iterable[Shard]) -> list[Shard]:
    firsts: dict[object, Shard] = {}
    for shard in shards:
        firsts.setdefault(_identity(shard), shard)
    return list(firsts.values())


def _identity(shard: Shard) -> object:
    if not shard.has_path:
        return id(shard)
    return shard.location if is_address(shard.location) else os.path.realpath(shard.location)


def _shown(path: str) -> str:
    return printable(storable(without_secrets(path) if is_address(path) else path))


def _is_pipe(path: str) -> bool:
    return path == "-" or (
        os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    )


def _new_path(copies: ExitStack) -> str:
    return os.path.join(copies.enter_context(tempfile.TemporaryDirectory()), "copy")


def _from_pipe(path: str, copies: ExitStack) -> Shard:
    name = STANDARD_INPUT if path == "-" else _shown(path)
    with (
        explaining(name),
        nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as pipe,
        open(_new_path(copies), "wb") as copy,
    ):
        shutil.copyfileobj(pipe, copy)
        return Shard(name, copy.name, copy.tell(), is_temporary=True)


def _from_python(name: str, given: object, copies: ExitStack) -> Shard:
    rows = python_rows.checked(given)
    if python_rows.can_be_read_again(rows):
        return Shard(name, "", None, rows)
    with explaining(name), open(_new_path(copies) + ".jsonl", "wb") as copy:
        copy.writelines(line.encode() + b"\n" for line in python_rows.json_lines(rows))
        return Shard(name, copy.name, copy.tell(), is_temporary=True)


def _stored(path: str) -> list[Shard]:
    # A Path has made one slash of the two after the scheme, and may hold a password.
    if (start := re.match(r"([A-Za-z][\w+.-]+):[/\\](?!/)", path)) and not os.path.lexists(path):
        raise UsageError(f"Write an address as text that starts with {start[1]}://.")
    with explaining(_shown(path)):
        storage = storage_of(path)
        try:
            files = _files_at(storage, path)
        except FileNotFoundError:
            if not _WILDCARD.search(path):
                raise
            files = _matches(storage, path)
        return [Shard(_shown(file), storage.location(file), size) for file, size in files.items()]


def _files_at(storage: Storage, path: str) -> dict[str, int | None]:
    is_folder, size = storage.status(path)
    return data_files(storage, path) if is_folder else {path: size}


def _matches(storage: Storage, pattern: str) -> dict[str, int | None]:
    files: dict[str, int | None] = {}
    for path in sorted(storage.glob(pattern), key=natural_order):
        if not is_about_data(os.path.basename(path)):
            is_folder, size = storage.status(path)
            files |= data_files(storage, path, may_be_empty=True) if is_folder else {path: size}
    if not files:
        raise FileProblem("no file has this name or matches it as a pattern")
    return files
