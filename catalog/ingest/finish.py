"""The end of an ingest: what only the whole search can tell, in the caller's transaction."""

import logging
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from catalog.core.text import first_few, printable
from catalog.db.names import Name, find_name, set_names
from catalog.db.shared_sets import forget_inline_decodes, forget_old_decodes, free_unused
from catalog.db.tables import model, pending_model
from catalog.db.write import Writer
from catalog.ingest.names.links import WANTED_NAME_TAKEN, LinkFollower
from catalog.ingest.names.missing import MissingModels, ModelLocation
from catalog.ingest.names.moves import MoveFinder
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
    reasons_not_to_prune: list[Problem]


def finish(
    connection: Connection, plan: Plan, outcomes: Outcomes, exclusions: Exclusions, pruning: bool
) -> Finished:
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
    _log_pending_models(connection, writer, missing)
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
    if away := list(missing.behind_dead_links()):
        cause = "a link leads nowhere, as to a disk that is not mounted. The last facts are kept"
        _log.warning(printable(f"not read: {first_few(away)}: {cause}"))
    if pruning and (unproved := list(missing.of_unknown_endpoint())):
        cause = (
            "an earlier release stored them without their endpoint, so another service may still"
            " hold them. If none does, `tokcat remove` drops them and their history"
        )
        _log.warning(printable(f"not pruned: {first_few(unproved)}: {cause}"))


def _log_pending_models(connection: Connection, writer: Writer, missing: MissingModels) -> None:
    """Each gets its own name if that has come free, and its first line in the log."""
    for wanted, model_id, via_link in connection.execute(WANTED_NAME_TAKEN).all():
        if (holder := find_name(connection, wanted)) is None:
            set_names(connection, {model_id: [Name(wanted, model_id, via_link)]})
            continue
        new, old = (ModelLocation.with_id(connection, each) for each in (model_id, holder.model_id))
        if new.revision and via_link:
            # It is named after its commit, so its name follows no branch.
            set_names(connection, {model_id: [Name(new.name, model_id, None)]})
        if missing.has_left(old):
            summary = printable(f"{wanted} is another model, whose files are gone")
            writer.history.note(new.name, "added", summary, new.place)
            connection.execute(delete(pending_model).where(pending_model.c.model_id == model_id))
    writer.history.note_added(select(pending_model.c.model_id))
    connection.execute(delete(pending_model).where(pending_model.c.model_id > 0))
