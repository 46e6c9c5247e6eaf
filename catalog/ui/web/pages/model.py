"""One model, and its tokens."""

from catalog.api import Catalog
from catalog.core.limits import SQLITE_INTEGERS
from catalog.ui.text.show import overview
from catalog.ui.web.html import Page
from catalog.ui.web.id_map import draw
from catalog.ui.web.links import Query, whole_number
from catalog.ui.web.names import chosen_model
from catalog.ui.web.paging import page_of_all, page_of_first

_HISTORY_SHOWN = 20


def model(catalog: Catalog, query: Query) -> Page:
    details = chosen_model(catalog, query, "name")
    shown = {"model": details, "facts": overview(details), "map": draw(details)[0]}
    # An earlier version's page shows the history of the model that it belongs to.
    now = next((model.name for model in catalog.models(details.name, limit=1)), None)
    name = now if now == details.name else details.name.rpartition("@")[0]
    history = catalog.log(name, limit=_HISTORY_SHOWN)
    is_pruned = history[0].change == "removed" if history else False
    return Page("model", {**shown, "name_now": name, "is_pruned": is_pruned, "history": history})


def tokens(catalog: Catalog, query: Query) -> Page:
    details = chosen_model(catalog, query, "model")
    ids = range(whole_number("An id", query.get("from", "").strip() or "0"), SQLITE_INTEGERS[-1])
    if query.get("added"):
        listed = [token for token in details.added_tokens if token.id in ids]
        return Page("tokens", {"model": details, "tokens": page_of_all(query, listed)})
    with catalog.tokens(details.name, ids=ids) as found:
        shown = page_of_first(query, found, found.total or 0)
    return Page("tokens", {"model": details, "tokens": shown})
