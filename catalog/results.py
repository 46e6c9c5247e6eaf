"""The containers that answers come in."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import FrozenInstanceError, fields
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, Generic, Self, TypeVar, cast

from catalog.core.column_types import COLUMN_TYPES
from catalog.core.frames import records_frame, rows_frame
from catalog.core.record import ROWS_SHOWN, items_html, items_repr
from catalog.core.text import counted, first_few, printable
from catalog.errors import UsageError
from catalog.records import CheckedData, Finding, Mend, Problem

__all__ = ["AfterFix", "Findings", "Listing", "Row", "Stream"]

T = TypeVar("T")
_METHODS = frozenset({"count", "index"})


class Listing(tuple[T, ...]):
    """A tuple of results.

    `total` also counts those that a limit left out. `unknown` counts the models whose files do
    not say enough to tell whether they belong, and `unknown_models` maps each name to the cause.
    """

    total: int
    unknown: int
    unknown_models: Mapping[str, str]
    _kind: type

    def __new__(
        cls,
        items: Iterable[T] = (),
        total: int | None = None,
        unknown: int | Mapping[str, str] = 0,
        *,
        of: type = str,
    ) -> Self:
        """`of` is the class of the items, which gives an empty listing its columns."""
        listing = super().__new__(cls, items)
        vars(listing).update(
            total=len(listing) if total is None else total,
            unknown=unknown if isinstance(unknown, int) else len(unknown),
            unknown_models={} if isinstance(unknown, int) else unknown,
            _kind=type(listing[0]) if listing else of,
        )
        return listing

    def to_pandas(self) -> Any:
        """Return a DataFrame, in which whole numbers are Int64 also beside a missing value."""
        return records_frame(self._kind, self)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __repr__(self) -> str:
        return items_repr(self)

    def _repr_html_(self) -> str:
        return items_html(self, self.total, self.unknown)


class Findings(Listing[Finding]):
    """What `check` reports.

    For each finding, `paths` has the path or address of its model or its dataset, and `lines` has
    the line of a fault that has no key, such as a syntax error or a row. `accepted` counts the
    findings that a baseline left out. `checked` counts the models that were checked, and `stored`
    those whose files were not looked at, so that their findings are as of their last ingest.
    `data` says how each file of a dataset was checked against each model. `row_commands` has the
    command that shows a finding's first row.
    """

    paths: tuple[str, ...]
    lines: tuple[int | None, ...]
    accepted: int
    stored: int
    checked: int
    data: tuple[CheckedData, ...]
    row_commands: dict[Finding, str]

    def __new__(
        cls,
        found: Iterable[Finding] = (),
        paths: Iterable[str] = (),
        accepted: int = 0,
        stored: int = 0,
        checked: int = 0,
        lines: Iterable[int | None] = (),
        data: Iterable[CheckedData] = (),
        row_commands: Iterable[tuple[Finding, str]] = (),
    ) -> Self:
        listing = super().__new__(cls, found, of=Finding)
        vars(listing).update(paths=tuple(paths), lines=tuple(lines), data=tuple(data))
        vars(listing).update(accepted=accepted, stored=stored, checked=checked)
        vars(listing).update(row_commands=dict(row_commands))
        return listing


class AfterFix(Findings):
    """The findings that are left by `check` with `fix`, or would be with `diff`.

    `refused` has the models whose files could not be changed. `patch` is empty without `diff`.
    `git_filters` names those of the patch's files, such as "lfs", which `git apply` must not run.
    """

    mends: tuple[Mend, ...]
    refused: tuple[Problem, ...]
    patch: bytes
    git_filters: tuple[str, ...]

    def __new__(
        cls,
        left: Iterable[Finding] = (),
        mends: Iterable[Mend] = (),
        refused: Iterable[Problem] = (),
        patch: bytes = b"",
        git_filters: Iterable[str] = (),
    ) -> Self:
        listing = super().__new__(cls, left)
        vars(listing).update(vars(left) if isinstance(left, Findings) else {})
        vars(listing).update(mends=tuple(mends), refused=tuple(refused), patch=patch)
        vars(listing).update(git_filters=tuple(git_filters))
        return listing


class Stream(Iterator[T], Generic[T]):
    """Results that are fetched as they are asked for, all from one snapshot of the catalog.

    `total`, `unknown` and `unknown_models` are as in a Listing, but `sql` cannot know its total
    and gives None.
    """

    def __init__(
        self,
        items: Iterator[T],
        columns: Sequence[str] | type,
        total: int | None,
        unknown: int | Mapping[str, str] = 0,
    ) -> None:
        """`columns` is their names, or else the dataclass of the items."""
        self._items = items
        self._of = columns
        self._closed = False
        self._looked_at: deque[T] = deque()
        self._taken = 0
        names = (f.name for f in fields(columns)) if isinstance(columns, type) else columns
        self.columns = tuple(names)
        self.total = total
        self.unknown = unknown if isinstance(unknown, int) else len(unknown)
        self.unknown_models = {} if isinstance(unknown, int) else unknown

    def to_pandas(self) -> Any:
        """Read the remaining rows into a DataFrame, as `Listing.to_pandas` does."""
        if isinstance(self._of, type):
            return records_frame(self._of, self)
        rows = cast(Iterable[Row], self)
        return rows_frame(self.columns, [COLUMN_TYPES.get(name) for name in self.columns], rows)

    def __next__(self) -> T:
        if self._closed:
            raise UsageError("These results were closed. Read them before the catalog is closed.")
        item = self._looked_at.popleft() if self._looked_at else next(self._items)
        self._taken += 1
        return item

    def __repr__(self) -> str:
        rows = "rows" if self.total is None else counted(self.total, "row")
        return f"<Stream of {rows}: {printable(first_few(self.columns, 12))}>"

    def _repr_html_(self) -> str | None:
        """Show the next rows as a table, without taking them from the stream."""
        if self._closed:
            return None
        self._looked_at += islice(self._items, ROWS_SHOWN + 1 - len(self._looked_at))
        left = self.total and self.total - self._taken
        return items_html(list(self._looked_at), left, self.unknown)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the snapshot without reading to the end."""
        self._closed = True
        if isinstance(self._items, Generator):
            self._items.close()


class Row(tuple[Any, ...]):
    """A row of `sql`: a tuple that also takes `row["name"]`, `row.name` and `dict(row)`."""

    __slots__ = ()
    # pandas finds a row's columns under this name, as it does those of a named tuple.
    _fields: tuple[str, ...] = ()

    def keys(self) -> tuple[str, ...]:
        return self._fields

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if key not in self._fields:
            raise KeyError(key)
        return super().__getitem__(self._fields.index(key))

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(name)
        return self[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return _row, (self._fields, tuple(self))

    @staticmethod
    @lru_cache
    def _having(columns: tuple[str, ...]) -> "type[Row]":
        # `select count(*) as count` must not give the tuple's method.
        shadowed = {name: property(itemgetter(name)) for name in columns if name in _METHODS}
        return type("Row", (Row,), {"__slots__": (), "_fields": columns, **shadowed})


def _row(columns: tuple[str, ...], values: tuple[Any, ...]) -> Row:
    return Row._having(columns)(values)
