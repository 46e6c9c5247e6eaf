"""What each page asks the catalog. Long lists come a page at a time, so large ones stay quick."""

from collections.abc import Callable
from http import HTTPStatus

from catalog.api import Catalog
from catalog.errors import QueryError, UnknownModelError, UsageError
from catalog.ui.web.html import Page
from catalog.ui.web.links import PageAddress, Query
from catalog.ui.web.mistakes import status_of
from catalog.ui.web.names import WhichModelError, all_names
from catalog.ui.web.pages import (
    comparison,
    families,
    formats,
    home,
    model,
    rules,
    search,
    shared,
    split,
)
from catalog.ui.web.pages.chat.page import chat

ROUTES: dict[str, Callable[[Catalog, Query], Page]] = {
    "/": home.home,
    "/search": search.search,
    "/models": search.models,
    "/model": model.model,
    "/tokens": model.tokens,
    "/shared": shared.shared,
    "/families": families.families,
    "/family": families.family,
    "/compare": comparison.compare,
    "/diff": comparison.diff,
    "/split": split.split,
    "/chat": chat,
    "/formats": formats.formats,
    "/format": formats.one_format,
    "/findings": rules.findings,
    "/rules": rules.rules,
    "/rule": rules.rule,
}


def make(catalog: Catalog, address: PageAddress) -> Page:
    """Make the page. After a mistake, it shows the message above a form with what was typed."""
    try:
        return ROUTES[address.path](catalog, address.query)
    except (UnknownModelError, UsageError, QueryError) as mistake:
        page = error(status_of(mistake), str(mistake))
        if isinstance(mistake, WhichModelError):
            page.values.update(title="Which model?", which=mistake)
        if address.path == "/compare":
            page.values.update(offered=all_names(catalog))
        return page


def error(status: int, message: str) -> Page:
    title = HTTPStatus(status).phrase
    return Page("error", {"title": title, "message": message, "which": None, "offered": ()}, status)
