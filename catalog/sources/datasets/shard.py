"""One file of a dataset, or one collection of rows from Python."""

import re
from collections.abc import Iterable, Sized
from typing import Any

import msgspec

_ADDRESS = re.compile(r"[A-Za-z][\w+.:-]+://")
# Other compressions than gzip count too, so that such a file is refused and not overlooked.
_DATA_SUFFIX = re.compile(
    r"\.(jsonl|ndjson|json|csv|tsv|parquet|arrow)(?:\.(?:gz|bz2|xz|zst))?(?:\?\*\*\*)?\Z", re.I
)


class Shard(msgspec.Struct, frozen=True):
    name: str
    """The path as the user typed it, made safe to show."""
    location: str
    """An absolute path or an fsspec address, which may hold a secret. It is empty for `rows`."""
    size: int | None
    """The bytes as they are stored."""
    rows: Iterable[Any] | None = None
    """Rows from Python that can be iterated again."""
    is_temporary: bool = False
    """Whether it is a copy of a pipe or of an iterator, which only this machine has."""

    @property
    def extent(self) -> int:
        """What progress is measured in: its bytes, or else its rows, or 0 if both are unknown."""
        return len(self.rows) if isinstance(self.rows, Sized) else self.size or 0

    @property
    def has_path(self) -> bool:
        return self.rows is None and not self.is_temporary


def is_address(location: str) -> bool:
    return bool(_ADDRESS.match(location))


def data_suffix(name: str) -> str | None:
    """Return the suffix that marks a data file, such as "jsonl" for `train.jsonl.gz`."""
    return match[1].lower() if (match := _DATA_SUFFIX.search(name)) else None
