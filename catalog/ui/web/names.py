"""Resolves what was typed in a box to a model, or to the models that may have been meant."""

from sqlalchemy import select

from catalog import views
from catalog.api import Catalog
from catalog.core.text import counted
from catalog.errors import UnknownModelError
from catalog.records import Model, ModelDetails
from catalog.results import Listing
from catalog.ui.web.links import Query
from catalog.ui.web.paging import Slice, page_of_all, page_of_first, rows_needed

_NAME = views.models.c.name
# SQLite refuses a glob of over 50,000 bytes.
_LONGEST_NAME = 10_000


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
    return typed if _is_name(catalog, typed) else typed.strip()


def pattern_in(catalog: Catalog, query: Query) -> str | None:
    """Return the parameter `model`, which leaves out all other models."""
    return trimmed(catalog, query.get("model", "")) or None


def models_holding(catalog: Catalog, text: str, limit: int) -> Listing[Model]:
    """Return the models whose names hold the text, or else those that it matches as a glob.

    Given the text itself, `models` would stop at a model that has it as its whole name.
    """
    # SQLite would end a glob at a NUL.
    if len(text) > _LONGEST_NAME or "\0" in text:
        return Listing()
    literal = "".join(map(_in_any_case, text))
    return catalog.models(f"*{literal}*", limit=limit) or catalog.models(text, limit=limit)


def _in_any_case(character: str) -> str:
    if character.isascii() and character.isalpha():
        return f"[{character.lower()}{character.upper()}]"
    return f"[{character}]" if character in "*?[" else character


def is_earlier(catalog: Catalog, name: str) -> bool:
    """Return whether a name that `show` has given is that of an earlier version."""
    return not _is_name(catalog, name)


def _is_name(catalog: Catalog, text: str) -> bool:
    return bool(list(catalog.sql(select(_NAME).where(views.models.c.name == text))))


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
