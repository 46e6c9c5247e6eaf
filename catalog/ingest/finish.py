"""The last stage of an ingest, which needs the whole search: names, pruning and cleaning up."""

import logging
from typing import NamedTuple

from sqlalchemy import Connection

from catalog.core.text import first_few, printable
from catalog.db.shared_sets import forget_inline_decodes, forget_old_decodes, free_unused
from catalog.db.tables import model
from catalog.db.write import Writer
from catalog.ingest.names.links import LinkFollower
from catalog.ingest.names.locations import ModelLocation
from catalog.ingest.names.missing import MissingModels
from catalog.ingest.names.moves import MoveFinder
from catalog.ingest.names.pending import log_pending_models
from catalog.ingest.names.prune import mistyped_exclusions, prune, reasons_not_to_prune
from catalog.ingest.names.renaming import Renamer
from catalog.ingest.names.restoring import NameRestorer, forget_taken_names
from catalog.ingest.outcomes import Outcomes
from catalog.ingest.plan import Plan
from catalog.records import Problem
from catalog.sources.credentials import without_secrets
from catalog.sources.skipping import Exclusions

_log = logging.getLogger(__name__)


class Finished(NamedTuple):
    gone: int
    """How many models' files are gone although the models stay in the catalog."""
    reasons_not_to_prune: list[Problem]


def finish(
    connection: Connection, plan: Plan, outcomes: Outcomes, exclusions: Exclusions, pruning: bool
) -> Finished:
    """Follow links and moves, prune if asked, and log new models, in the caller's transaction."""
    writer, missing = Writer(connection), MissingModels(connection, plan, exclusions)
    renamer = Renamer(connection, writer, plan, outcomes)
    follower = LinkFollower(connection, writer, plan, missing, renamer)
    restorer = NameRestorer(connection, writer, renamer)

    for model_id in outcomes.non_models:
        # Another ingest may have pruned it meanwhile.
        for stored in ModelLocation.having(connection, model.c.id, model_id):
            writer.prune(stored.id, "it is not a model")
    follower.recover_old_links()
    follower.follow_links()
    if MoveFinder(connection, writer, plan, missing, renamer).find():
        follower.follow_links()
    follower.name_replacements()
    follower.drop_dead_links()
    gone = list(missing.gone())
    reasons = reasons_not_to_prune(plan, missing, outcomes) if pruning else []
    if pruning and gone and not reasons:
        reasons = mistyped_exclusions(exclusions)
    if is_pruned := pruning and not reasons:
        prune(connection, writer, missing, gone, outcomes)
    restorer.restore_names()
    follower.prefer_the_hub()
    follower.give_other_names()
    log_pending_models(connection, writer, missing)
    follower.name_links()
    if is_pruned and gone:
        restorer.name_copies(first_event=writer.history.written[0])
    forget_taken_names(connection)

    if not (reasons or plan.refused_sources):
        for glob in exclusions.unmatched():
            _log.warning(printable(f"--exclude '{without_secrets(glob)}' matches nothing."))
    _warn_of_kept_models(missing, pruning)
    forget_old_decodes(connection)
    if outcomes.counts["removed"]:
        forget_inline_decodes(connection)
    if outcomes.may_have_unused_rows:
        free_unused(connection)
    outcomes.add_events(writer.history.written)
    return Finished(0 if is_pruned else len(gone), reasons)


def _warn_of_kept_models(missing: MissingModels, pruning: bool) -> None:
    if unreachable := list(missing.behind_dead_links()):
        cause = "a link leads nowhere, as to a disk that is not mounted. What was read is kept"
        _log.warning(printable(f"not read: {first_few(unreachable)}: {cause}"))
    if pruning and (uncertain := list(missing.of_unknown_endpoint())):
        cause = (
            "an earlier release stored them without their endpoint, so another service may still"
            " hold them. If none does, `tokcat remove` drops them and their history"
        )
        _log.warning(printable(f"not pruned: {first_few(uncertain)}: {cause}"))
