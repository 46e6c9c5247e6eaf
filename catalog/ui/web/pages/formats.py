"""The chat formats, and the models that have one."""

from sqlalchemy import select

from catalog import views
from catalog.api import Catalog
from catalog.core.chat import FORMAT_FIELDS, ChatFormat
from catalog.errors import UnknownModelError
from catalog.ui.text.table import UNKNOWN
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query
from catalog.ui.web.names import pattern_in
from catalog.ui.web.paging import page_of_all, page_of_answer, page_of_first, rows_needed

_NAMES_EACH = 4


def formats(catalog: Catalog, query: Query) -> Page:
    among = pattern_in(catalog, query)
    found = catalog.templates(among, limit=rows_needed(query), names_each=_NAMES_EACH)
    return Page("formats", {"formats": page_of_first(query, found, found.total), "among": among})


def one_format(catalog: Catalog, query: Query) -> Page:
    wanted, column = query.get("id", ""), views.chat_templates.c
    having = select(*column["model", "name", "source", *FORMAT_FIELDS])
    having = having.where(column.format.is_(None) if wanted == UNKNOWN else column.format == wanted)
    if template := query.get("template"):
        having = having.where(column.name == template)
    if why := query.get("why"):
        having = having.where(column.why_unknown == why)
    having = having.order_by(column.model, column.name)
    if among := pattern_in(catalog, query):
        names = {model.name for model in catalog.models(among)}
        members = page_of_all(query, [row for row in catalog.sql(having) if row.model in names])
    else:
        members = page_of_answer(query, catalog, having)
    if not members.rows:
        raise UnknownModelError(f"No model has the format '{wanted}'.")
    facts = ChatFormat(**{field: getattr(members.rows[0], field) for field in FORMAT_FIELDS})
    values = {"facts": facts, "members": members, "template": template or None, "among": among}
    return Page("format", values)
