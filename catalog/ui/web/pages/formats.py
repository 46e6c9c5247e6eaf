"""The chat formats, and the models that have one."""

from sqlalchemy import select

from catalog import views
from catalog.api import Catalog
from catalog.core.chat import FORMAT_FIELDS, ChatFormat
from catalog.errors import UnknownModelError
from catalog.ui.text.table import UNKNOWN
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query
from catalog.ui.web.names import trimmed
from catalog.ui.web.paging import page_of_answer, page_of_first, rows_needed

_NAMES_EACH = 4


def formats(catalog: Catalog, query: Query) -> Page:
    among = trimmed(catalog, query.get("model", "")) or None
    found = catalog.templates(among, limit=rows_needed(query), names_each=_NAMES_EACH)
    return Page("formats", {"formats": page_of_first(query, found, found.total), "among": among})


def one_format(catalog: Catalog, query: Query) -> Page:
    wanted, column = query.get("id", ""), views.chat_templates.c
    having = select(*column["model", "name", "source", *FORMAT_FIELDS])
    having = having.where(column.format.is_(None) if wanted == UNKNOWN else column.format == wanted)
    if template := query.get("template"):
        having = having.where(column.name == template)
    members = page_of_answer(query, catalog, having.order_by(column.model, column.name))
    if not members.rows:
        raise UnknownModelError(f"No model has the format '{wanted}'.")
    facts = ChatFormat(**{field: getattr(members.rows[0], field) for field in FORMAT_FIELDS})
    return Page("format", {"facts": facts, "members": members, "template": template or None})
