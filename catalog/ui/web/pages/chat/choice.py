"""Which models are asked. `chat` takes paths too, so it only gets names that the catalog gave."""

import os
from collections.abc import Collection
from typing import Any

from sqlalchemy import select

from catalog import views
from catalog.api import Catalog
from catalog.errors import UnknownModelError, UsageError
from catalog.records import Prompt
from catalog.ui.web.links import Query
from catalog.ui.web.names import chosen_model, trimmed

SIDES = "abcdefgh"
_MOST_OFFERED = 500
# `chat` looks up each name on its own, so beyond this many it is quicker to ask about all models.
_MOST_BY_NAME = 200
_TEMPLATES = views.chat_templates.c


def offered(catalog: Catalog, column: str) -> list[str]:
    """Return the first values of a column of `chat_templates`, for a box to suggest."""
    values = select(_TEMPLATES[column]).distinct().order_by(_TEMPLATES[column])
    return [value for (value,) in catalog.sql(values.limit(_MOST_OFFERED))]


def chosen_names(catalog: Catalog, query: Query) -> list[str] | None:
    """Return the models that the boxes and the format pick, or None for all."""
    typed = [side for side in SIDES if query.get(side, "").strip()]
    names = list(dict.fromkeys(name for side in typed for name in _meant(catalog, query, side)))
    if not query.get("format"):
        return names or None
    having = _having_format(catalog, query)
    if not (names := [name for name in names if name in having] if typed else sorted(having)):
        which = "None of these models" if typed else "No model"
        raise UnknownModelError(f"{which} has the format '{query['format']}'.")
    return names


def _meant(catalog: Catalog, query: Query, side: str) -> list[str]:
    if matches := catalog.models(trimmed(catalog, query[side])):
        return [model.name for model in matches]
    name = chosen_model(catalog, query, side).name
    # `chat` prefers a folder to an earlier version of the same name, though not to a model.
    if os.path.lexists(name) and not catalog.models(name, limit=1):
        raise UsageError(f"{name} is also a file's name where the server runs. Start it elsewhere.")
    return [name]


def _having_format(catalog: Catalog, query: Query) -> set[str]:
    having = select(_TEMPLATES.model).where(_TEMPLATES.format == query["format"])
    if template := query.get("template", "").strip():
        having = having.where(_TEMPLATES.name == template)
    return {name for (name,) in catalog.sql(having)}


def prompts_of(catalog: Catalog, names: Collection[str] | None, **options: Any) -> list[Prompt]:
    """Return the prompts of these models in their order, or of all."""
    if names is None:
        return list(catalog.chat(**options))
    found = (
        {each.model: each for each in catalog.chat(**options)} if len(names) > _MOST_BY_NAME else {}
    )
    # Earlier versions are not among all the models.
    if left := [name for name in names if name not in found]:
        found |= {each.model: each for each in catalog.chat(model=left, **options)}
    return [found[name] for name in names if name in found]
