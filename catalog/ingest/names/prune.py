"""Takes the models whose files are gone out of the views, and keeps their versions."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete

from catalog.core.text import storable
from catalog.db.tables import non_model
from catalog.db.write import Writer
from catalog.ingest.names.missing import MissingModels
from catalog.ingest.outcomes import Outcomes
from catalog.ingest.plan import Plan
from catalog.records import Problem
from catalog.sources.credentials import without_secrets
from catalog.sources.skipping import Exclusions

_FORGET = "if its models are gone for good, `tokcat remove` drops them and their history"


def reasons_not_to_prune(plan: Plan, missing: MissingModels, outcomes: Outcomes) -> list[Problem]:
    """Return a problem for each source that is missing, unreadable or empty, as if unmounted."""
    if plan.refused_sources:
        return [
            Problem(refused.path, f"{refused.cause.rstrip('.')}. Nothing was pruned; {_FORGET}")
            for refused in plan.refused_sources
        ]
    if outcomes.fetch_failed:
        cause = "some files could not be fetched, so nothing was pruned"
        return [Problem(storable(s.source), cause) for s in plan.scopes if s.is_bucket]
    cause = f"it holds no models now, so nothing was pruned; {_FORGET}"
    return [Problem(storable(s.source), cause) for s in plan.scopes if missing.is_emptied(s)]


def mistyped_exclusions(exclusions: Exclusions) -> list[Problem]:
    """Return a problem for each excluded path that matches nothing, and so protects nothing.

    Names and wildcards are exempt. They often match nothing, as `checkpoint-*` does between runs.
    """
    cause = "this --exclude matches nothing in the sources, so nothing was pruned"
    paths = filter(exclusions.names_one_place, exclusions.unmatched())
    return [Problem(storable(without_secrets(path)), cause) for path in paths]


def prune(
    connection: Connection,
    writer: Writer,
    missing: MissingModels,
    gone: Sequence[int],
    outcomes: Outcomes,
) -> None:
    for model_id in gone:
        writer.prune(model_id, "its files are gone")
        outcomes.counts["removed"] += 1
    if others := missing.unseen_non_models():
        statement = delete(non_model).where(non_model.c.id == bindparam("gone"))
        connection.execute(statement, [{"gone": gone} for gone in others])
