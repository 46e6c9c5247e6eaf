"""Reads and writes findings: a model's own, and those against its base."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, select, update

from catalog.core.model import STORED_FIELDS, Diagnostic, stored_row
from catalog.db.bulk import Bulk
from catalog.db.tables import base_comparison, model, model_finding

FINDINGS = select(*model_finding.c[STORED_FIELDS]).order_by(*model_finding.primary_key)
_OF_MODEL = model_finding.c.model_id == bindparam("id")
_AGAINST_BASE = model_finding.c.against_base
_OF_BASE = base_comparison.c.base_id == bindparam("id")
_DROP_FOR_ADAPTERS = delete(model_finding).where(
    _AGAINST_BASE, model_finding.c.model_id.in_(select(base_comparison.c.model_id).where(_OF_BASE))
)
_OUTDATE = update(base_comparison).where(_OF_BASE).values(digest=None)
_DROP_AGAINST_BASE = delete(model_finding).where(_OF_MODEL, _AGAINST_BASE)
_LAST_POSITION = select(func.max(model_finding.c.position)).where(_OF_MODEL)
_REPLACE = base_comparison.insert().prefix_with("or replace")


def add_findings(
    bulk: Bulk,
    model_id: int,
    rows: Iterable[Sequence[object]],
    first: int = 0,
    against_base: bool = False,
) -> None:
    for position, row in enumerate(rows, first):
        bulk.add(model_finding, model_id, position, *row, against_base)


def base_findings(connection: Connection, name: str) -> list[Diagnostic]:
    query = FINDINGS.join(model).where(model.c.name == name, _AGAINST_BASE)
    return [Diagnostic(**row._asdict()) for row in connection.execute(query)]


class Comparison(NamedTuple):
    """A row of `base_comparison`."""

    model_id: int
    base_id: int | None
    path: bytes | None
    digest: bytes


def store_base_findings(
    connection: Connection, comparison: Comparison, diagnostics: Sequence[Diagnostic]
) -> None:
    model_id = comparison.model_id
    connection.execute(_DROP_AGAINST_BASE, {"id": model_id})
    last = connection.scalar(_LAST_POSITION, {"id": model_id}) or 0
    add_findings(
        Bulk(connection), model_id, map(stored_row, diagnostics), last + 1, against_base=True
    )
    connection.execute(_REPLACE, comparison._asdict())


def drop_findings_against(connection: Connection, base_id: int) -> None:
    """A base has changed. Its adapters must not keep their findings, even if the run is killed."""
    if Bulk(connection).find(base_comparison.c.base_id, base_id):
        connection.execute(_DROP_FOR_ADAPTERS, {"id": base_id})
        connection.execute(_OUTDATE, {"id": base_id})
