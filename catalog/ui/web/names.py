"""From what was typed in a box to a model, or to the models that may have been meant."""

import re

from sqlalchemy import select

from catalog import views
from catalog.api import Catalog
from catalog.core.text import counted
from catalog.errors import UnknownModelError
from catalog.records import ModelDetails
from catalog.ui.web.links import Query
from catalog.ui.web.paging import Slice, page_of_all, page_of_first, rows_needed

_NAME = views.models.c.name
_SUGGESTED = re.compile(r"Did you mean (.+)\?$")


class WhichModelError(UnknownModelError):
    """The parameter `key` names no one model."""

    def __init__(self, message: str, key: str, candidates: Slice[str]) -> None:
        super().__init__(message)
        self.key = key
        self.candidates = candidates


def all_names(catalog: Catalog) -> list[str]:
    return [row.name for row in catalog.sql(select(_NAME).order_by(_NAME))]


def _existing(catalog: Catalog, names: list[str]) -> list[str]:
    found = {row.name for row in catalog.sql(select(_NAME).where(_NAME.in_(names)))}
    return [name for name in names if name in found]


def trimmed(catalog: Catalog, typed: str) -> str:
    """A phone's keyboard or a paste adds spaces, which only count if a name has them too."""
    return typed if _existing(catalog, [typed]) else typed.strip()


def chosen_model(catalog: Catalog, query: Query, key: str) -> ModelDetails:
    part = trimmed(catalog, query.get(key, ""))
    try:
        return catalog.show(part)
    except UnknownModelError as error:
        raise _which(catalog, query, key, part, str(error)) from error


def _which(catalog: Catalog, query: Query, key: str, part: str, said: str) -> WhichModelError:
    if holding := catalog.models(part, limit=rows_needed(query)):
        names = page_of_first(query, (model.name for model in holding), holding.total)
        matches = f"'{part}' matches {counted(holding.total, 'model')}. " if part else ""
        return WhichModelError(f"{matches}Choose one.", key, names)
    suggested = _SUGGESTED.search(said)
    close = _existing(catalog, suggested[1].split(" or ")) if suggested else []
    return WhichModelError(said, key, page_of_all(query, close))
