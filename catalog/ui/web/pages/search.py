"""Finding models and tokens."""

import time
from collections.abc import Iterable, Iterator

from catalog.api import Catalog
from catalog.core.arguments import one_of
from catalog.errors import QueryError
from catalog.records import Token
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query, whole_number
from catalog.ui.web.names import trimmed
from catalog.ui.web.paging import SHORT_LIST, page_of_first, rows_needed

_SECONDS = 10
_MATCHES = ("contains", "exact", "decoded", "id")


def models(catalog: Catalog, query: Query) -> Page:
    found = catalog.models(trimmed(catalog, query.get("q", "")) or None, limit=rows_needed(query))
    return Page("models", {"models": page_of_first(query, found, found.total)})


def search(catalog: Catalog, query: Query) -> Page:
    text, match = query.get("q", ""), one_of("match", query.get("match", "contains"), _MATCHES)
    within = trimmed(catalog, query.get("model", "")) or None
    if not text:
        every = catalog.models(within, limit=rows_needed(query))
        return Page("search", {"every": page_of_first(query, every, every.total)})
    deadline = time.monotonic() + _SECONDS
    with catalog.search(
        None if match == "id" else text,
        id=whole_number("An id", text) if match == "id" else None,
        exact=match in ("exact", "decoded"),
        decoded=match == "decoded",
        model=within,
        timeout=_SECONDS,
    ) as found:
        tokens = page_of_first(query, _until(deadline, found), found.total or 0)
    part = trimmed(catalog, text)
    looks_at_names = part and match == "contains" and within is None and tokens.number == 1
    named = catalog.models(part, limit=SHORT_LIST) if looks_at_names else ()
    values = {"every": None, "models": named, "tokens": tokens, "unknown": found.unknown}
    return Page("search", values)


def _until(deadline: float, tokens: Iterable[Token]) -> Iterator[Token]:
    """Yield tokens until the deadline.

    A late page has to skip every earlier hit, maybe millions.
    """
    for token in tokens:
        if time.monotonic() > deadline:
            raise QueryError("This page is too far into the results. Search in fewer models.")
        yield token
