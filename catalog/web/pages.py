"""What each page asks the catalog. Every list has a limit, so a large catalog stays quick."""

from collections.abc import Callable, Mapping
from contextlib import closing
from http import HTTPStatus
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

from catalog.api import Catalog
from catalog.arguments import one_of
from catalog.domain.model import SEVERITIES
from catalog.errors import UnknownModelError, UsageError
from catalog.records import Finding
from catalog.render.show import overview
from catalog.web.html import Page
from catalog.web.id_map import draw

Query = Mapping[str, str]
Maker = Callable[[Catalog, Query], Page]

_ROWS = 100
_SHORT_LIST = 20
_WORST_FINDINGS = 6
_FAMILIES = 12
_NAMES_EACH = 4
_TOKEN_RUNS = 8
_SEARCH_SECONDS = 10
_MATCHES = ("contains", "exact", "decoded", "id")


def home(catalog: Catalog, query: Query) -> Page:
    counts = {}
    worst: list[Finding] = []
    for severity in SEVERITIES:
        # `check` would fetch every finding in the catalog.
        of_severity = "from findings where severity = ?"
        [(counts[severity],)] = catalog.sql(f"select count(*) {of_severity}", [severity])
        rows = catalog.sql(
            f"select * {of_severity} limit ?", [severity, _WORST_FINDINGS - len(worst)]
        )
        worst += (Finding(*row) for row in rows)
    return Page(
        "home",
        {
            "models": catalog.models(limit=0).total,
            "counts": counts,
            "worst": worst,
            "shared": [catalog.shared(role, limit=_SHORT_LIST) for role in ("pad", "eos")],
            "families": catalog.families(limit=_FAMILIES, names_each=_NAMES_EACH),
        },
    )


def search(catalog: Catalog, query: Query) -> Page:
    text, match = query.get("q", ""), one_of("match", query.get("match", "contains"), _MATCHES)
    values: dict[str, Any] = {"q": text, "match": match, "found": None}
    if text:
        with closing(
            catalog.search(
                None if match == "id" else text,
                id=_whole_number(text) if match == "id" else None,
                exact=match in ("exact", "decoded"),
                decoded=match == "decoded",
                timeout=_SEARCH_SECONDS,
            )
        ) as found:
            values |= {"found": found, "tokens": list(islice(found, _ROWS))}
    models = catalog.models(text or None, limit=_SHORT_LIST if text else _ROWS)
    return Page("search", values | {"models": () if text and match != "contains" else models})


def _whole_number(text: str) -> int:
    try:
        return int(text.replace(",", ""))
    except ValueError:
        raise UsageError(f"An id is a whole number, and '{text}' is not.") from None


def model(catalog: Catalog, query: Query) -> Page:
    details = catalog.show(query.get("name", ""))
    values = {"model": details, "facts": overview(details), "map": draw(details)[0]}
    return Page("model", values | {"rows": _ROWS})


def compare(catalog: Catalog, query: Query) -> Page:
    typed = [query.get(side, "") for side in "ab"]
    # `diff` and `compat` take paths too, so they only ever get a name that `show` has given.
    models = [catalog.show(name) for name in typed if name]
    names = [details.name for details in models]
    offered = catalog.models(limit=_ROWS)
    values: dict[str, Any] = {"names": names, "offered": offered}
    if len(names) < 2:
        fits = catalog.compat(names[0], limit=_SHORT_LIST) if names else None
        return Page("choose", values | {"fits": fits})
    diff = catalog.diff(*names, limit=_TOKEN_RUNS)
    values |= {
        "maps": list(zip("AB", models, draw(*models), strict=True)),
        "compat": catalog.compat(names[0], names[1]),
        "diff": diff,
        "runs": [(key, list(runs)) for key, runs in groupby(diff.runs, attrgetter("change"))],
        "changes": [(key, list(of)) for key, of in groupby(diff.changes, attrgetter("section"))],
    }
    return Page("compare", values | {"rows": _ROWS})


def error(status: int, message: str) -> Page:
    values = {"title": HTTPStatus(status).phrase, "message": message, "candidates": ()}
    return Page("error", values, status)


def make(page: Maker, catalog: Catalog, query: Query) -> Page:
    try:
        return page(catalog, query)
    except UnknownModelError as unknown:
        typed = filter(None, map(query.get, ("name", "a", "b")))
        candidates = [m.name for part in typed for m in catalog.models(part, limit=_SHORT_LIST)]
        values = {"title": "Which model?", "message": str(unknown), "candidates": candidates}
        return Page("error", values, HTTPStatus.NOT_FOUND)


ROUTES: dict[str, Maker] = {"/": home, "/search": search, "/model": model, "/compare": compare}
