"""The models that have one base vocabulary."""

from sqlalchemy import select

from catalog import views
from catalog.api import Catalog
from catalog.errors import UnknownModelError
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query
from catalog.ui.web.paging import page_of_answer, page_of_first, rows_needed

NAMES_EACH = 4


def families(catalog: Catalog, query: Query) -> Page:
    found = catalog.families(limit=rows_needed(query), names_each=NAMES_EACH)
    shown = page_of_first(query, found, found.total)
    return Page("families", {"families": shown, "known": found, "unknown": found.unknown})


def family(catalog: Catalog, query: Query) -> Page:
    vocabulary, model = query.get("vocabulary", ""), views.models.c
    of_family = select(views.models).where(model.vocabulary == vocabulary).order_by(model.name)
    members = page_of_answer(query, catalog, of_family)
    tree = catalog.families(members.rows[0].name, names_each=NAMES_EACH) if members.rows else ()
    for each in tree:
        if each.vocabulary == vocabulary:
            return Page("family", {"family": each, "members": members, "tree": tree})
    raise UnknownModelError(f"No model has the vocabulary '{vocabulary}'.")
