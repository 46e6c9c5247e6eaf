"""The rules of `check`, and what each has found."""

from sqlalchemy import func, select

from catalog import views
from catalog.api import Catalog
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query
from catalog.ui.web.paging import page_of_answer

_FINDING = views.findings.c


def rules(catalog: Catalog, query: Query) -> Page:
    counts = catalog.sql(select(_FINDING.rule, func.count().label("size")).group_by(_FINDING.rule))
    return Page("rules", {"counts": {r.rule: r.size for r in counts}, "rules": catalog.rules()})


def rule(catalog: Catalog, query: Query) -> Page:
    [asked] = catalog.rules(query.get("name", "").strip())
    of_rule = select(views.findings).where(_FINDING.rule == asked.name).order_by(_FINDING.model)
    return Page("rule", {"rule": asked, "findings": page_of_answer(query, catalog, of_rule)})
