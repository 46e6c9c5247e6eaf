"""Writes rows from Python as JSON Lines, so that they are read exactly as a file's are."""

import datetime
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sized, ValuesView
from itertools import chain, islice
from typing import Any, cast

from catalog.core.limits import MEGABYTE, ROW_BYTES
from catalog.core.wording import shown_tokens
from catalog.errors import UsageError

UNREADABLE = "__unreadable__"
"""The only key of an object that stands for a value which is not JSON data. It holds the reason."""

_WANTED = "Give a path, or rows such as a list of dicts or a datasets.Dataset."


def datasets_in(given: Any) -> list[Any]:
    """Take apart a list of paths or of datasets. Anything else is one dataset."""
    if isinstance(given, Iterator):
        start = list(islice(given, 1))
        rows = chain(start, given)
        return list(rows) if start and isinstance(start[0], os.PathLike) else [rows]
    if not (isinstance(given, list | tuple | set | ValuesView) and given):
        return [given]
    first = next(iter(given))
    if isinstance(first, list) and first and isinstance(first[0], Mapping) and "role" in first[0]:
        raise UsageError('This is a list of conversations. Make each a row: {"messages": [...]}.')
    is_dataset = isinstance(first, os.PathLike | Iterable) and not isinstance(first, Mapping)
    return list(given) if is_dataset else [given]


def checked(given: Any) -> Iterable[Any]:
    if isinstance(given, Mapping):
        if given and all(hasattr(split, "column_names") for split in given.values()):
            splits = shown_tokens([str(name) for name in given])
            raise UsageError(f"This is a dict of datasets. Give one of its splits: {splits}.")
        raise UsageError(f"A dict is one row, and not a dataset. {_WANTED}")
    if hasattr(given, "with_format") and hasattr(given, "select_columns"):
        # In the formats "pandas" and "arrow", a datasets.Dataset gives each row as a table.
        return cast(Iterable[Any], given.with_format(None))
    if hasattr(given, "itertuples"):
        return _Frame(given)
    if hasattr(given, "to_pylist") or hasattr(given, "to_dicts"):
        method = "to_pylist" if hasattr(given, "to_pylist") else "to_dicts"
        raise UsageError(f"A table gives columns, and not rows. Give the result of its {method}().")
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise UsageError(f"A value of the type {type(given).__name__} is no dataset. {_WANTED}")
    return given


def can_be_read_again(rows: Iterable[Any]) -> bool:
    """An iterable without a length may wrap a generator or a download, so it is not trusted."""
    return isinstance(rows, Sized) and not isinstance(rows, Iterator)


class _Frame:
    """The rows of a pandas DataFrame, whose own iterator gives the names of its columns."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __len__(self) -> int:
        return len(self._frame)

    def __iter__(self) -> Iterator[dict[Any, Any]]:
        for cells in self._frame.itertuples(index=False, name=None):
            yield dict(zip(self._frame.columns, cells, strict=True))


def json_lines(rows: Any, wanted: Collection[str] | None = None) -> Iterator[str]:
    """Yield a line for each row. A column that is not wanted keeps its name, and is null."""
    is_from_arrow = hasattr(rows, "select_columns")
    names = getattr(rows, "column_names", None) or []
    # This spares a datasets.Dataset the decoding of images and sound.
    if is_from_arrow and (kept := [name for name in names if name in (wanted or ())]):
        rows = rows.select_columns(kept)
    for row in rows:
        if not isinstance(row, Mapping):
            yield _cell(row, is_from_arrow)
            continue
        cells = {
            json.dumps(str(name)): (
                _cell(row.get(name), is_from_arrow) if wanted is None or name in wanted else "null"
            )
            for name in (*names, *row)
        }
        # The column that makes a row too large may be one that is never used.
        while sum(map(len, cells.values())) > ROW_BYTES:
            largest = max(cells, key=lambda name: len(cells[name]))
            reason = f"takes the row over the limit of {ROW_BYTES // MEGABYTE} MB"
            if len(stand_in := json.dumps({UNREADABLE: reason})) >= len(cells[largest]):
                break
            cells[largest] = stand_in
        yield "{" + ",".join(f"{name}:{cell}" for name, cell in cells.items()) + "}"


def _cell(value: object, is_from_arrow: bool) -> str:
    try:
        value = without_fillers(value) if is_from_arrow else value
        text = json.dumps(value, ensure_ascii=False, default=as_json_data, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError):
        return json.dumps({UNREADABLE: "cannot be written as JSON"})
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def as_json_data(value: Any) -> Any:
    """Convert a value of a type that JSON lacks."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return {UNREADABLE: f"is of the type {type(value).__name__}"}


def is_filler(key: str, struct: Mapping[str, Any]) -> bool:
    """Whether Arrow may have added this key, to give all the objects of a column the same keys.

    A message keeps a null content, since that is how tool calls are commonly written.
    """
    return struct[key] is None and not (key == "content" and "role" in struct)


def without_fillers(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: without_fillers(value[key]) for key in value if not is_filler(key, value)}
    if isinstance(value, list) and value and not isinstance(value[0], int):
        return list(map(without_fillers, value))
    return value
