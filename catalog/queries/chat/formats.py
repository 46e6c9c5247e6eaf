"""Groups the stored chat templates by format."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, select

from catalog.core.chat import DEFAULT_TEMPLATE, FORMAT_FIELDS
from catalog.db.tables import model, model_template
from catalog.queries.targets.names import Patterns, some_models
from catalog.records import FormatGroup
from catalog.results import Listing


def formats(
    connection: Connection, pattern: Patterns, limit: int | None, names_each: int | None
) -> Listing[FormatGroup]:
    """List the formats with the most models first, and those that are unknown last."""
    query = select(model.c.name, model_template.c.name, *model_template.c[*FORMAT_FIELDS])
    query = query.join_from(model_template, model).where(some_models(connection, pattern))
    members: defaultdict[tuple[Any, ...], list[str]] = defaultdict(list)
    for name, *facts in connection.execute(query.order_by(model.c.name)):
        members[tuple(facts)].append(name)
    groups = [
        FormatGroup(
            template,
            len(names),
            tuple(names[:names_each]),
            **dict(zip(FORMAT_FIELDS, facts, strict=True)),
        )
        for (template, *facts), names in members.items()
    ]
    groups.sort(key=lambda g: (g.format is None, -g.size, g.name != DEFAULT_TEMPLATE))
    unknown = {
        name: why for (_, format, *_, why), names in members.items() if not format for name in names
    }
    return Listing(groups[:limit], len(groups), unknown, of=FormatGroup)
