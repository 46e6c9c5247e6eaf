"""Builds the report that an ingest returns."""

import posixpath

from sqlalchemy import Connection, select

from catalog.db.counts import count_findings, count_rows
from catalog.db.tables import model, model_file
from catalog.db.views import VIEWS
from catalog.ingest.outcomes import Outcomes
from catalog.ingest.plan import Plan
from catalog.records import Event, IngestReport, Problem


def make_report(connection: Connection, plan: Plan, outcomes: Outcomes, gone: int) -> IngestReport:
    # Asking the catalog also finds the files that were broken before and have not changed.
    file = model_file.c
    unreadable = (
        select(model.c.id, model.c.name, model.c.path, model.c.stale)
        .add_columns(file.name.label("file"), file.problem, file.spare)
        .join_from(model_file, model)
        .where(file.problem.is_not(None))
    )
    rows = [r for r in connection.execute(unreadable) if r.id in plan.seen_models]
    rows.sort(key=lambda row: (row.name, row.file))
    problems = plan.problems + [
        Problem(_path_of(row.path, row.file), row.problem, row.name, row.spare) for row in rows
    ]
    findings, counts = count_findings(connection), outcomes.counts
    history = VIEWS["history"]
    events = select(history).where(history.c.position.in_(outcomes.events)).order_by("position")
    return IngestReport(
        added=counts["added"],
        changed=counts["changed"],
        unchanged=counts["unchanged"],
        removed=counts["removed"],
        refused=sum(not problem.spare for problem in problems),
        stale=len({row.name for row in rows if row.stale}),
        gone=gone,
        problems=tuple(problems),
        models=count_rows(connection, model),
        errors=findings["error"],
        warnings=findings["warning"],
        moved=counts["moved"],
        changes=tuple(Event(**row._asdict()) for row in connection.execute(events)),
    )


def _path_of(model_path: str, file: str) -> str:
    is_the_file = posixpath.basename(model_path) == file
    return model_path if is_the_file else posixpath.join(model_path, file)
