"""The writer's side of an ingest: it stores each batch, and then finishes and reports."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from importlib import import_module

from sqlalchemy import Connection

from catalog.core.candidate import Candidate
from catalog.core.text import printable
from catalog.db.engine import Database, checkpoint, driver_of, enforce_foreign_keys, transaction
from catalog.db.statistics import restore_statistics
from catalog.errors import SourceError
from catalog.ingest.finish import finish
from catalog.ingest.outcomes import Outcomes
from catalog.ingest.plan import Plan
from catalog.ingest.report import make_report
from catalog.ingest.results import BatchResult
from catalog.queries.check.base_findings import update_base_findings
from catalog.records import IngestReport, Problem
from catalog.sources.skipping import Exclusions

# A batch with this many rows has stored vocabularies. No later batch rewrites their pages, so a
# checkpoint costs no more now, while the workers read, than at the end, when nothing else runs.
_ROWS_OF_VOCABULARIES = 100_000


class Writing:
    """`resources` closes the connection, once the workers have stopped."""

    def __init__(self, database: Database, plan: Plan, resources: ExitStack) -> None:
        self._database = database
        self._plan = plan
        self._problems = plan.problems
        self._outcomes = Outcomes()
        self._resources = resources
        if plan.is_new_catalog:
            # The first result would otherwise wait for Alembic.
            import_module("catalog.db.migrate")

    def store(self, batch: Sequence[Candidate], read: BatchResult) -> None:
        from catalog.ingest.store import problem_of, store

        problems = list(filter(None, map(problem_of, batch, read.results)))
        if len(problems) < len(batch) or self._database.exists():
            driver = driver_of(self._connection)
            rows_before = driver.total_changes
            outcomes, problems = store(self._connection, batch, read, self._plan.endpoint_of)
            self._outcomes.add(outcomes)
            if driver.total_changes - rows_before >= _ROWS_OF_VOCABULARIES:
                checkpoint(self._connection)
        self._problems += problems

    def finish(self, exclusions: Exclusions, prune: bool) -> IngestReport:
        plan, outcomes = self._plan, self._outcomes
        outcomes.counts["unchanged"] += plan.unchanged
        if not self._database.exists():
            self._raise_if_only_problems()
        enforce_foreign_keys(self._connection, True)
        with transaction(self._connection):
            gone, reasons = finish(self._connection, plan, outcomes, exclusions, prune)
            self._add_prune_refusals(reasons)
            self._raise_if_only_problems()
            restore_statistics(self._connection)
            update_base_findings(self._connection)
            return make_report(self._connection, plan, outcomes, gone)

    @cached_property
    def _connection(self) -> Connection:
        """The writer's connection. It opens late, so that a failed ingest creates no catalog."""
        connection = self._resources.enter_context(self._database.write(create=True))
        # Batches delete no parent row, and checking each token's key is a fifth of the writing.
        enforce_foreign_keys(connection, False)
        return connection

    def _add_prune_refusals(self, reasons: Sequence[Problem]) -> None:
        """Replace a refused source's problem with one that also says that nothing was pruned."""
        explained = {reason.path for reason in reasons}
        self._problems[:] = [*(p for p in self._problems if p.path not in explained), *reasons]

    def _raise_if_only_problems(self) -> None:
        if self._problems and not self._outcomes.counts.total():
            causes = (printable(f"{p.path}: {p.cause}") for p in self._problems)
            raise SourceError("\n".join(causes))
