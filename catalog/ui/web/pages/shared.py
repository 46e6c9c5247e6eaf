"""Which models share the id of a role: every group, one group, or the models that are in none."""

from typing import cast, get_args

from catalog.api import Catalog
from catalog.core.arguments import one_of
from catalog.core.choices import Others
from catalog.ui.text.shared import others
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query, whole_number
from catalog.ui.web.names import pattern_in
from catalog.ui.web.paging import page_of_all, page_of_first, rows_needed


def shared(catalog: Catalog, query: Query) -> Page:
    role = query.get("role", "pad")
    among = pattern_in(catalog, query)
    if typed := query.get("id", "").strip():
        return _group(catalog, query, role, whole_number("An id", typed), among)
    if "others" in query:
        return _others(catalog, query, role, among)
    answer = catalog.shared(role, model=among, limit=0)
    return Page("shared", {"answer": answer, "groups": page_of_all(query, answer.groups)})


def _group(catalog: Catalog, query: Query, role: str, token_id: int, among: str | None) -> Page:
    answer = catalog.shared(role, id=token_id, model=among, limit=rows_needed(query))
    group = next(iter(answer.groups), None)
    members = group and page_of_first(query, group.models, group.size)
    return Page("group", {"answer": answer, "id": token_id, "group": group, "members": members})


def _others(catalog: Catalog, query: Query, role: str, among: str | None) -> Page:
    kind = cast("Others", one_of("kind of others", query["others"], get_args(Others)))
    answer = catalog.shared(role, model=among)
    _, members = others(answer, kind)
    return Page("others", {"answer": answer, "kind": kind, "others": page_of_all(query, members)})
