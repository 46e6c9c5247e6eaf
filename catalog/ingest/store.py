"""Writes what was read of one batch, in one transaction."""

import sqlite3
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Row, literal, select

from catalog.checks.read_model import unreadable_model
from catalog.core.candidate import Candidate
from catalog.core.recent import Recent
from catalog.core.text import storable
from catalog.db.change_keys import files_are_unchanged, stored_change_key
from catalog.db.engine import transaction
from catalog.db.packing import PackedModel, pack
from catalog.db.versions import current_version
from catalog.db.write import Origin, Writer
from catalog.ingest.log_entries import entry_for
from catalog.ingest.outcomes import Outcome, Outcomes
from catalog.ingest.results import BatchResult, Failed, NoModel, Result
from catalog.records import Problem
from catalog.sources import is_remote, longer_names

# The driver raises these for a value that it cannot store, but not for a fault of the disk.
_UNSTORABLE = (sqlite3.IntegrityError, sqlite3.DataError, OverflowError, UnicodeError)

Stored = tuple[Outcomes, list[Problem]]
EndpointOf = Callable[[str], str]


def store(
    connection: Connection, batch: Sequence[Candidate], read: BatchResult, endpoint_of: EndpointOf
) -> Stored:
    """Store a batch, and return its outcomes and the problems that no stored model records.

    If a value cannot be stored, each model is stored alone, so that only one is lost.
    """
    try:
        return _store_together(connection, batch, read, endpoint_of)
    except _UNSTORABLE as error:
        if len(batch) == 1:
            failed = BatchResult([Failed.by_a_bug(error)], {})
            return _store_together(connection, batch, failed, endpoint_of)
    outcomes, problems = Outcomes(), []
    for candidate, result in zip(batch, read.results, strict=True):
        stored_alone, problem = store(
            connection, [candidate], BatchResult([result], {}), endpoint_of
        )
        outcomes.add(stored_alone)
        problems += problem
    _store_together(connection, [], BatchResult([], read.decodes), endpoint_of)
    return outcomes, problems


def problem_of(candidate: Candidate, result: Result) -> Problem | None:
    """Return the problem to report for a candidate that gave no model, if there is one."""
    if isinstance(result, Failed):
        return Problem(storable(candidate.path), result.cause)
    if isinstance(result, NoModel) and candidate.named:
        return Problem(storable(candidate.path), f"not a model: {result.cause}")
    return None


def _store_together(
    connection: Connection, batch: Sequence[Candidate], read: BatchResult, endpoint_of: EndpointOf
) -> Stored:
    outcomes, problems = Outcomes(), []
    with transaction(connection):
        writer = Writer(connection)
        for candidate, result in zip(batch, read.results, strict=True):
            origin = Origin(stored_change_key(candidate), endpoint_of(candidate.identity))
            stored = writer.stored(candidate, origin.endpoint)
            outcomes.fetch_failed |= isinstance(result, Failed) and is_remote(candidate.path)
            is_no_gguf = isinstance(result, NoModel) and candidate.layout == "gguf"
            if stored and is_no_gguf and not stored.vocabulary:
                # An earlier release stored projectors and the like as models with no tokens.
                outcomes.non_models.append(stored.id)
                outcomes.counts["removed"] += 1
                stored = None
            if stored:
                if not isinstance(result, PackedModel):
                    result = pack(unreadable_model(candidate, result.cause), Recent())
                outcomes.counts[_update(connection, writer, stored, candidate, result, origin)] += 1
                outcomes.may_have_unused_rows |= stored.digest != result.digest
            elif isinstance(result, PackedModel):
                names = chain([candidate.name], longer_names(candidate))
                writer.add(candidate, result, origin, names)
                outcomes.counts["added"] += 1
            elif problem := problem_of(candidate, result):
                problems.append(problem)
            else:
                writer.add_non_model(candidate, origin.change_key)
        writer.remember_decodes(read.decodes)
        outcomes.add_events(writer.history.written)
    return outcomes, problems


def _update(
    connection: Connection,
    writer: Writer,
    stored: Row[Any],
    candidate: Candidate,
    packed: PackedModel,
    origin: Origin,
) -> Outcome:
    """Store a model again. Log a change unless it was only touched, or read by newer code."""
    is_untouched = files_are_unchanged(stored.change_key, candidate)
    may_differ = not is_untouched and stored.digest != packed.digest
    is_new_commit = stored.revision != candidate.revision
    before = current_version(connection, stored.id) if may_differ or is_new_commit else None
    writer.update(stored, candidate, packed, origin)
    entry = before and entry_for(connection, before, current_version(connection, stored.id))
    is_pending = writer.is_pending(stored.id)
    if entry and entry.ended and is_pending:
        # The ingest that added this model was interrupted before it logged the addition.
        writer.history.note_added(select(literal(stored.id)))
    if entry and (entry.ended or not is_pending):
        writer.history.note_for_each_name(stored.id, *entry)
    return "changed" if entry and entry.change == "changed" else "unchanged"
