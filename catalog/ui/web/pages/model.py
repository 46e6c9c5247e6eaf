"""One model, and its tokens."""

from functools import partial
from operator import attrgetter

from catalog.api import Catalog
from catalog.core.limits import SQLITE_INTEGERS
from catalog.queries.targets.names import VERSION
from catalog.records import Event
from catalog.ui.text.show import overview
from catalog.ui.web.html import Page
from catalog.ui.web.id_map import draw
from catalog.ui.web.links import Query, whole_number
from catalog.ui.web.names import chosen_model, is_earlier
from catalog.ui.web.paging import page_of_all, page_of_first

_HISTORY_SHOWN = 20


def model(catalog: Catalog, query: Query) -> Page:
    details = chosen_model(catalog, query, "name")
    shown = {"model": details, "facts": overview(details), "map": draw(details)[0]}
    # An earlier version's page shows the history of the model that it belongs to.
    name = details.name.rpartition("@")[0] if is_earlier(catalog, details.name) else details.name
    history = catalog.log(name, limit=_HISTORY_SHOWN)
    is_pruned = history[0].change == "removed" if history else False
    past = {"history": history, "made": [_version_made(event) for event in history]}
    return Page("model", {**shown, **past, "name_now": name, "is_pruned": is_pruned})


def _version_made(event: Event) -> str | None:
    """Return the version that a change made, if the one before it is kept to compare with."""
    before = VERSION.fullmatch(event.previous or "")
    if not before or event.change == "removed":
        return None
    steps = int(before["when"]) - 1
    return f"{event.model}@{{{steps}}}" if steps else event.model


def tokens(catalog: Catalog, query: Query) -> Page:
    details = chosen_model(catalog, query, "model")
    ids = range(whole_number("An id", query.get("from", "").strip() or "0"), SQLITE_INTEGERS[-1])
    tokens_of = partial(catalog.tokens, details.name, ids=ids, decoded=True)
    special = bool(query.get("special"))
    if query.get("added") and not special:
        either = {*tokens_of(added=True), *tokens_of(special=True)}
        listed = sorted(either, key=attrgetter("id", "token"))
        return Page("tokens", {"model": details, "tokens": page_of_all(query, listed)})
    with tokens_of(special=special) as found:
        shown = page_of_first(query, found, found.total or 0)
    return Page("tokens", {"model": details, "tokens": shown})
