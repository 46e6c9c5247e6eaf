"""The containers that answers come in."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any, Generic, Self, TypeVar

from catalog.errors import UsageError

T = TypeVar("T")


class Listing(tuple[T, ...]):
    """A tuple of results.

    `total` also counts those that a limit left out. `unknown` counts the models whose files do
    not say enough to tell whether they belong.
    """

    total: int
    unknown: int

    def __new__(cls, items: Iterable[T] = (), total: int | None = None, unknown: int = 0) -> Self:
        listing = super().__new__(cls, items)
        listing.total = len(listing) if total is None else total
        listing.unknown = unknown
        return listing


class Stream(Iterator[T], Generic[T]):
    """Results that are fetched as they are asked for, all from one snapshot of the catalog.

    `total` and `unknown` are as in a Listing, but `sql` cannot know its total and gives None.
    """

    def __init__(
        self, items: Iterator[T], columns: Sequence[str], total: int | None, unknown: int = 0
    ) -> None:
        self._items = items
        self._closed = False
        self.columns = tuple(columns)
        self.total = total
        self.unknown = unknown

    def __next__(self) -> T:
        if self._closed:
            raise UsageError("These results were closed. Read them before the catalog is closed.")
        return next(self._items)

    def close(self) -> None:
        """Let go of the snapshot without reading to the end."""
        self._closed = True
        if isinstance(self._items, Generator):
            self._items.close()


class Row(tuple[Any, ...]):
    """A row of `sql`: a tuple that also takes `row["name"]`, `row.name` and `dict(row)`."""

    __slots__ = ()
    _columns: tuple[str, ...] = ()

    def keys(self) -> tuple[str, ...]:
        return self._columns

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if key not in self._columns:
            raise KeyError(key)
        return super().__getitem__(self._columns.index(key))

    def __getattr__(self, name: str) -> Any:
        if name not in self._columns:
            raise AttributeError(name)
        return self[name]
