"""Which models share the id of a role: every group, one group, or the models that are in none."""

from catalog.api import Catalog
from catalog.core.arguments import one_of
from catalog.records import Shared
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query, whole_number
from catalog.ui.web.names import trimmed
from catalog.ui.web.paging import page_of_all, page_of_first, rows_needed

_OTHERS = ("alone", "none", "unknown")
_IDS_OF_A_ROLE = "select model, id from roles where role = :role and id is not null"


def shared(catalog: Catalog, query: Query) -> Page:
    role = query.get("role", "pad")
    among = trimmed(catalog, query.get("model", "")) or None
    if typed := query.get("id", "").strip():
        return _group(catalog, query, role, whole_number("An id", typed), among)
    answer = catalog.shared(role, model=among, limit=0)
    if "others" in query:
        return _others(catalog, query, answer, among)
    return Page("shared", {"answer": answer, "groups": page_of_all(query, answer.groups)})


def _group(catalog: Catalog, query: Query, role: str, token_id: int, among: str | None) -> Page:
    answer = catalog.shared(role, id=token_id, model=among, limit=rows_needed(query))
    group = next(iter(answer.groups), None)
    members = group and page_of_first(query, group.models, group.size)
    return Page("group", {"answer": answer, "id": token_id, "group": group, "members": members})


def _others(catalog: Catalog, query: Query, answer: Shared, among: str | None) -> Page:
    kind, role = one_of("kind of others", query["others"], _OTHERS), answer.role
    values = {"answer": answer, "kind": kind}
    reasons = catalog.shared(role, model=among).why_unknown if answer.unknown else ()
    unknown = [(member, each.reason) for each in reasons for member in each.models]
    if kind == "unknown":
        return Page("others", values | {"others": page_of_all(query, unknown)})
    ids = list(catalog.sql(_IDS_OF_A_ROLE, {"role": role}))
    known, models = {row["model"] for row in ids}, catalog.models(among)
    if kind == "alone":
        shared_ids = {group.id for group in answer.groups}
        alone = known - {row["model"] for row in ids if row["id"] in shared_ids}
        others = [model for model in models if model.name in alone]
    else:
        may_have_one = known | {member.model for member, _ in unknown}
        others = [model for model in models if model.name not in may_have_one]
    return Page("others", values | {"others": page_of_all(query, others)})
