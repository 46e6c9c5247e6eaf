"""What goes into each file."""

from typing import Any

from sqlalchemy import Select, select

from catalog.db import views
from catalog.db.tables import model, token_list, token_set_list


def exported_views() -> dict[str, Select[Any]]:
    """Every public view but `tokens`, which would repeat a vocabulary for each of its models."""
    queries = {name: select(view) for name, view in views.VIEWS.items() if view is not views.tokens}
    # The one fact of `tokens` that neither `added_tokens` nor `vocabularies` holds.
    source = (
        select(token_set_list.c.source)
        .join(token_list)
        .join(model, model.c.token_set_id == token_set_list.c.set_id)
        .where(token_list.c.is_base, model.c.name == views.models.c.name)
    )
    queries["models"] = select(views.models, source.scalar_subquery().label("vocabulary_source"))
    return queries
