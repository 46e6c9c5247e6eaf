"""The home page, with the first rows of each answer and links to the rest."""

from sqlalchemy import select

from catalog import views
from catalog.api import Catalog
from catalog.core.model import SEVERITIES
from catalog.records import Finding
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query
from catalog.ui.web.pages.families import NAMES_EACH
from catalog.ui.web.pages.rules import WORST_FIRST
from catalog.ui.web.paging import SHORT_LIST, count

_WORST_FINDINGS = 6
_FAMILIES = 12


def home(catalog: Catalog, query: Query) -> Page:
    counts = {}
    worst: list[Finding] = []
    for severity in SEVERITIES:
        # `check` would fetch every finding in the catalog.
        of_severity = select(views.findings).where(views.findings.c.severity == severity)
        counts[severity] = count(catalog, of_severity)
        in_order = of_severity.order_by(*WORST_FIRST, views.findings.c.model)
        rows = catalog.sql(in_order.limit(_WORST_FINDINGS - len(worst)))
        worst += (Finding(**dict(row)) for row in rows)
    return Page(
        "home",
        {
            "models": catalog.models(limit=0).total,
            "counts": counts,
            "worst": worst,
            "shared": [catalog.shared(role, limit=SHORT_LIST) for role in ("pad", "eos")],
            "families": catalog.families(limit=_FAMILIES, names_each=NAMES_EACH),
        },
    )
