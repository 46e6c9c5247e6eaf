"""Resolves what was typed in a box to a model, or to the models that may have been meant."""

from sqlalchemy import select

from catalog import views
from catalog.api import Catalog
from catalog.core.text import counted
from catalog.errors import UnknownModelError
from catalog.records import ModelDetails
from catalog.ui.web.links import Query
from catalog.ui.web.paging import Slice, page_of_all, page_of_first, rows_needed

_NAME = views.models.c.name


class WhichModelError(UnknownModelError):
    """The parameter `key` matches no model, or several."""

    def __init__(self, message: str, key: str, candidates: Slice[str]) -> None:
        super().__init__(message)
        self.key = key
        self.candidates = candidates


def all_names(catalog: Catalog) -> list[str]:
    return [row.name for row in catalog.sql(select(_NAME).order_by(_NAME))]


def trimmed(catalog: Catalog, typed: str) -> str:
    """Strip the spaces that a phone's keyboard or a paste adds, unless a name has them too."""
    is_name = bool(list(catalog.sql(select(_NAME).where(views.models.c.name == typed))))
    return typed if is_name else typed.strip()


def chosen_model(catalog: Catalog, query: Query, key: str) -> ModelDetails:
    part = trimmed(catalog, query.get(key, ""))
    try:
        return catalog.show(part)
    except UnknownModelError as error:
        raise _which_model(catalog, query, key, part, error) from error


def _which_model(
    catalog: Catalog, query: Query, key: str, part: str, error: UnknownModelError
) -> WhichModelError:
    if holding := catalog.models(part, limit=rows_needed(query)):
        names = page_of_first(query, (model.name for model in holding), holding.total)
        matches = f"'{part}' matches {counted(holding.total, 'model')}. " if part else ""
        return WhichModelError(f"{matches}Choose one.", key, names)
    return WhichModelError(str(error), key, page_of_all(query, error.suggestions))
