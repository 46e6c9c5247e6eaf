"""Row counts that several queries need."""

from collections import Counter
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, Select, func, select

from catalog.db.tables import model_finding


def count_rows(connection: Connection, rows: FromClause, *where: ColumnElement[bool]) -> int:
    return connection.execute(select(func.count()).select_from(rows).where(*where)).scalar_one()


def count_answer(connection: Connection, query: Select[Any]) -> int:
    return count_rows(connection, query.order_by(None).limit(None).subquery())


def count_findings(connection: Connection) -> Counter[str]:
    query = select(model_finding.c.severity, func.count()).group_by(model_finding.c.severity)
    return Counter(dict(connection.execute(query).all()))
