"""Cuts a long list into pages."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

from sqlalchemy import Select, func, select

from catalog.api import Catalog
from catalog.core.arguments import check_numbers
from catalog.results import Row
from catalog.ui.web.links import Query, whole_number

T = TypeVar("T")

ROWS = 100
SHORT_LIST = 20
_PAGES_BESIDE = 2


@dataclass(frozen=True)
class Slice(Generic[T]):
    """One page of a list."""

    rows: list[T]
    number: int
    total: int
    size: int = ROWS

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size

    @property
    def last(self) -> int:
        return _last(self.total, self.size)


def _last(total: int, size: int) -> int:
    return max(total - 1, 0) // size + 1


def page_numbers(number: int, last: int) -> list[int]:
    """Return the pages to link to: the first, the last, and those beside this one."""
    beside = range(max(number - _PAGES_BESIDE, 1), min(number + _PAGES_BESIDE, last) + 1)
    return sorted({1, *beside, last})


def _asked(query: Query) -> int:
    number = whole_number("A page", query.get("page") or "1")
    check_numbers(least=1, page=number)
    return number


def _number(query: Query, total: int, size: int = ROWS) -> int:
    """Return the page to show. One past the end gives the last, since a list may have shrunk."""
    return min(_asked(query), _last(total, size))


def rows_needed(query: Query, size: int = ROWS) -> int:
    """Return the limit that reaches to the end of the requested page."""
    return _asked(query) * size


def page_of_first(query: Query, first: Iterable[T], total: int, size: int = ROWS) -> Slice[T]:
    """Return the requested page of a list, of which `first` need only hold the rows up to there."""
    number = _number(query, total, size)
    return Slice(list(islice(first, (number - 1) * size, number * size)), number, total, size)


def page_of_all(query: Query, everything: Collection[T]) -> Slice[T]:
    return page_of_first(query, everything, len(everything))


def page_of_answer(query: Query, catalog: Catalog, statement: Select[Any]) -> Slice[Row]:
    total = count(catalog, statement)
    number = _number(query, total)
    return Slice(
        list(catalog.sql(statement.offset((number - 1) * ROWS).limit(ROWS))), number, total
    )


def count(catalog: Catalog, statement: Select[Any]) -> int:
    [(total,)] = catalog.sql(select(func.count()).select_from(statement.order_by(None).subquery()))
    return int(total)
