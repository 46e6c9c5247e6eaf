"""The rules of `check`, and what they have found."""

from sqlalchemy import case, func, select

from catalog import views
from catalog.api import Catalog
from catalog.core.arguments import one_of
from catalog.core.model import SEVERITIES
from catalog.queries.check.triage import ABSENT_FILE_RULES
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query
from catalog.ui.web.paging import page_of_answer

_FINDING = views.findings.c
WORST_FIRST = (
    case({name: at for at, name in enumerate(SEVERITIES)}, value=_FINDING.severity),
    _FINDING.rule.in_(ABSENT_FILE_RULES),
)


def rules(catalog: Catalog, query: Query) -> Page:
    counts = catalog.sql(select(_FINDING.rule, func.count().label("size")).group_by(_FINDING.rule))
    return Page("rules", {"counts": {r.rule: r.size for r in counts}, "rules": catalog.rules()})


def findings(catalog: Catalog, query: Query) -> Page:
    """Show the counts by rule, and below them the findings, worst first."""
    chosen, rule = select(views.findings), query.get("rule") or None
    if severity := query.get("severity") or None:
        chosen = chosen.where(_FINDING.severity == one_of("severity", severity, SEVERITIES))
    if rule:
        chosen = chosen.where(_FINDING.rule == catalog.rules(rule)[0].name)
    size = func.count().label("size")
    by_rule = chosen.with_only_columns(_FINDING.severity, _FINDING.rule, size)
    by_rule = by_rule.group_by(_FINDING.severity, _FINDING.rule)
    values = {
        "severity": severity,
        "rule": rule,
        "counts": list(catalog.sql(by_rule.order_by(*WORST_FIRST, size.desc(), _FINDING.rule))),
        "summaries": {each.name: each.summary for each in catalog.rules()},
        "findings": page_of_answer(query, catalog, chosen.order_by(*WORST_FIRST, _FINDING.model)),
    }
    return Page("findings", values)


def rule(catalog: Catalog, query: Query) -> Page:
    [asked] = catalog.rules(query.get("name", "").strip())
    of_rule = select(views.findings).where(_FINDING.rule == asked.name).order_by(_FINDING.model)
    return Page("rule", {"rule": asked, "findings": page_of_answer(query, catalog, of_rule)})
