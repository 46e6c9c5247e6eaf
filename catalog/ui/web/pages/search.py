"""Finding models and tokens."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from catalog.api import Catalog
from catalog.core.arguments import one_of
from catalog.errors import QueryError
from catalog.records import Token
from catalog.results import Stream
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query, whole_number
from catalog.ui.web.names import models_holding, pattern_in, trimmed
from catalog.ui.web.paging import SHORT_LIST, page_of_all, page_of_first, rows_needed

_SECONDS = 10
_HINT_SECONDS = 3
_MATCHES: dict[str, dict[str, Any]] = {
    "contains": {},
    "exact": {"exact": True},
    "decoded": {"exact": True, "decoded": True},
    "loose": {"decoded": True, "ignore_case": True},
    "id": {"decoded": True},
}
_LOOSER = {
    "contains": ("decoded",),
    "exact": ("decoded", "contains"),
    "decoded": ("contains",),
    "loose": (),
    "id": (),
}
_UNKNOWN = {"tokens": "vocab_size", "vocabulary": "vocabulary"}


def models(catalog: Catalog, query: Query) -> Page:
    if "unknown" in query:
        return _incomplete(catalog, query)
    found = models_holding(catalog, trimmed(catalog, query.get("q", "")), rows_needed(query))
    return Page("models", {"models": page_of_first(query, found, found.total)})


def _incomplete(catalog: Catalog, query: Query) -> Page:
    what, among = one_of("unknown", query["unknown"], tuple(_UNKNOWN)), pattern_in(catalog, query)
    lacking = [each for each in catalog.models(among) if getattr(each, _UNKNOWN[what]) is None]
    return Page("incomplete", {"what": what, "among": among, "models": page_of_all(query, lacking)})


def search(catalog: Catalog, query: Query) -> Page:
    text = query.get("q", "")
    match = one_of("match", query.get("match", "contains"), tuple(_MATCHES))
    within = pattern_in(catalog, query)
    if not text:
        every = catalog.models(within, limit=rows_needed(query))
        return Page("search", {"every": page_of_first(query, every, every.total)})
    deadline = time.monotonic() + _SECONDS
    token_id = whole_number("An id", text) if match == "id" else None
    search = partial(catalog.search, None if match == "id" else text, id=token_id, model=within)
    with search(**_MATCHES[match], timeout=_SECONDS) as found:
        tokens = page_of_first(query, _until(deadline, found), found.total or 0)
    part = trimmed(catalog, text)
    looks_at_names = part and match == "contains" and within is None and tokens.number == 1
    named = models_holding(catalog, part, SHORT_LIST) if looks_at_names else ()
    values = {"every": None, "models": named, "tokens": tokens, "unknown": found.unknown}
    others = _other_matches(search, match, deadline) if not tokens.total else {}
    return Page("search", values | {"within": within, "others": others})


def _other_matches(
    search: Callable[..., Stream[Token]], match: str, deadline: float
) -> dict[str, int]:
    """Return how many tokens the looser ways to match would find, as far as time allows."""
    totals = {}
    with suppress(QueryError):
        for other in _LOOSER[match]:
            if (left := min(deadline - time.monotonic(), _HINT_SECONDS)) <= 0:
                break
            with search(**_MATCHES[other], timeout=left) as found:
                if found.total:
                    totals[other] = found.total
    return totals


def _until(deadline: float, tokens: Iterable[Token]) -> Iterator[Token]:
    """Yield tokens until the deadline.

    A late page has to skip every earlier hit, maybe millions.
    """
    for token in tokens:
        if time.monotonic() > deadline:
            raise QueryError("This page is too far into the results. Search in fewer models.")
        yield token
