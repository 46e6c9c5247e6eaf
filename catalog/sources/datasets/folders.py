"""Picks the data files of a folder."""

import os
import posixpath
import re

import msgspec

from catalog.core.documents import FileProblem
from catalog.core.limits import ROW_BYTES
from catalog.sources.datasets.shard import data_suffix, is_address
from catalog.sources.datasets.storage import Storage

_ABOUT_DATA = re.compile(
    r"\..*|__\w+|_SUCCESS|_(common_)?metadata|(README|LICENSE)(\.\w+)?|cache-.*\.arrow"
    r"|(dataset_infos?|dataset_dict|dataset-metadata|state|croissant)\.json"
    r"|((\w+_)?config|tokenizer|vocab|added_tokens|special_tokens_map)\.json"
)
_STATE = "state.json"


class _Listed(msgspec.Struct):
    filename: str


class _State(msgspec.Struct):
    files: list[_Listed] = msgspec.field(name="_data_files")


def is_about_data(name: str) -> bool:
    """Whether a file or folder is hidden, or is one that tools put beside the data."""
    return bool(_ABOUT_DATA.fullmatch(name))


def natural_order(path: str) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), path), path]


def data_files(storage: Storage, folder: str, may_be_empty: bool = False) -> dict[str, int | None]:
    """Return the size of each data file at any depth, by its path, in natural order."""
    join = posixpath.join if is_address(folder) else os.path.join
    below = storage.files_below(folder)
    saved = {
        posixpath.dirname(path): _saved_files(storage, join(folder, path))
        for path in below
        if posixpath.basename(path) == _STATE
    }
    chosen = {
        path
        for path in below
        if data_suffix(path) and not any(map(is_about_data, path.split("/")))
        if not saved.get(posixpath.dirname(path))
    }
    for parent, names in saved.items():
        for path in (posixpath.join(parent, name) for name in names):
            if path not in below:
                raise FileProblem(f"{_STATE} lists {path:.200}, which is missing")
            chosen.add(path)
    if not chosen and not may_be_empty:
        raise FileProblem(_why_empty(list(below)))
    return {join(folder, path): below[path] for path in sorted(chosen, key=natural_order)}


def _saved_files(storage: Storage, state: str) -> list[str]:
    """Return the files that `save_to_disk` lists. Those of an earlier save may lie beside them."""
    with storage.open(state) as file:
        try:
            listed = msgspec.json.decode(file.read(ROW_BYTES), type=_State).files
        except (ValueError, RecursionError):
            return []
    return [entry.filename for entry in listed]


def _why_empty(paths: list[str]) -> str:
    if any(path.endswith(".py") for path in paths):
        return (
            "the folder has a script and no data file, and scripts are never run. "
            "Save the rows as JSON Lines or Parquet"
        )
    return (
        "the folder has no JSON, JSON Lines, CSV, Parquet or Arrow file. "
        "Name files of any other kind one by one, or with a pattern such as *.txt"
    )
