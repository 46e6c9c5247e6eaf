"""Adds, replaces and removes whole models, inside the caller's transaction."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert
from xxhash import xxh3_64_intdigest

from catalog.core.candidate import Candidate
from catalog.core.decoding import Decoded
from catalog.core.file_kinds import WEIGHT_KINDS
from catalog.core.model import FILE_RULES, FileFacts
from catalog.core.text import storable
from catalog.db import tables
from catalog.db.bulk import Bulk
from catalog.db.change_keys import stored_link
from catalog.db.findings import add_findings, drop_findings_against
from catalog.db.history import History
from catalog.db.packing import PackedModel
from catalog.db.shared_sets import SharedSets
from catalog.db.tables import alias, model, model_file, model_finding, non_model, pruned_model
from catalog.db.versions import current_version

StoredFile = Row[Any]

_STORED = select(*model.c["id", "name", "change_key", "digest", "revision", "vocabulary"]).where(
    model.c.identity == bindparam("identity"),
    (model.c.endpoint == bindparam("endpoint")) | model.c.endpoint.is_(None),
)
_UPDATE = update(model).where(model.c.id == bindparam("model_id"))
_FILES = select(model_file).where(model_file.c.model_id == bindparam("model_id"))
_DELETE = delete(model).where(model.c.id == bindparam("model_id"))
_IS_PENDING = tables.pending_model.c.model_id == bindparam("model_id")
_WANTED_NAME = select(tables.pending_model.c.wanted_name).where(_IS_PENDING)
_END_PENDING = delete(tables.pending_model).where(_IS_PENDING)
# A pruned snapshot needs no row here: its repository and branch give it the same name anywhere.
_REMEMBER_PRUNED = (
    insert(pruned_model)
    .prefix_with("or replace")
    .from_select(
        pruned_model.c.keys(),
        select(bindparam("event_id"), *model.c[*pruned_model.c.keys()[1:]]).where(
            model.c.id == bindparam("model_id"), model.c.revision.is_(None)
        ),
    )
)
_DELETE_OWN_ROWS = [
    delete(table).where(table.c.model_id == bindparam("model_id"))
    for table in (
        model_file,
        tables.model_declared_id,
        tables.model_stop_token,
        tables.model_template,
        model_finding,
        tables.base_comparison,
    )
]


class Origin(NamedTuple):
    """The values for the columns of these names in `model`."""

    change_key: bytes
    endpoint: str


class Writer:
    """Writes models. It leaves unused shared rows for `free_unused` to delete in one pass."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._bulk = Bulk(connection)
        self._shared = SharedSets(self._bulk)
        self.history = History(connection)

    def stored(self, candidate: Candidate, endpoint: str) -> Row[Any] | None:
        """Return the candidate's stored row. A row without an endpoint matches any endpoint."""
        place = {"identity": os.fsencode(candidate.identity), "endpoint": endpoint}
        if not self._bulk.find(model.c.identity, place["identity"]):
            return None
        return self._connection.execute(_STORED, place).first()

    def is_free(self, name: str) -> bool:
        return not (self._bulk.find(model.c.name, name) or self._bulk.find(alias.c.name, name))

    def is_pending(self, model_id: int) -> bool:
        return bool(self._bulk.find(tables.pending_model.c.model_id, model_id))

    def wanted_name(self, model_id: int) -> str | None:
        """Return the name that a pending model would have if it were free, or None for another."""
        name: str | None = self._connection.scalar(_WANTED_NAME, {"model_id": model_id})
        return name

    def end_pending(self, model_id: int) -> None:
        self._connection.execute(_END_PENDING, {"model_id": model_id})

    def first_free(self, names: Iterable[str]) -> str:
        return next(filter(self.is_free, map(storable, names)))

    def add(
        self, candidate: Candidate, packed: PackedModel, origin: Origin, names: Iterable[str]
    ) -> None:
        """Add a model under the first free name. It stays pending until the ingest ends."""
        row = {
            **self._facts(candidate, packed),
            **_state(candidate, packed, origin),
            "id": None,
            "name": self.first_free(names),
            "identity": os.fsencode(candidate.identity),
            "via_link": stored_link(candidate.via_link),
        }
        model_id = self._bulk.add_named(model, row)
        self._bulk.add(tables.pending_model, model_id, storable(candidate.name))
        self._add_own_rows(model_id, packed)

    def update(
        self, stored: Row[Any], candidate: Candidate, packed: PackedModel, origin: Origin
    ) -> None:
        run, this_model = self._connection.execute, {"model_id": stored.id}
        row = _state(candidate, packed, origin)
        if storable(candidate.name) == stored.name and (
            candidate.via_link or not stored.change_key
        ):
            row["via_link"] = stored_link(candidate.via_link)
        before, now = run(_FILES, this_model).all(), _files_of(packed)
        if lost := _lost_files(before, now):
            row["stale"] = True
            self._note_broken_files(stored.id, before, now, lost)
            self._replace_file_findings(stored.id, packed.findings)
        elif stored.digest == packed.digest:
            row["revision"] = candidate.revision
        else:
            row |= self._facts(candidate, packed)
            for statement in _DELETE_OWN_ROWS:
                run(statement, this_model)
            self._add_own_rows(stored.id, packed)
            drop_findings_against(self._connection, stored.id)
        run(_UPDATE, {**this_model, **row})

    def add_non_model(self, candidate: Candidate, change_key: bytes) -> None:
        row = {"identity": os.fsencode(candidate.identity), "change_key": change_key}
        self._connection.execute(insert(non_model).prefix_with("or replace"), row)

    def remember_decodes(self, decodes: Mapping[bytes, Decoded]) -> None:
        self._shared.remember_decodes(decodes)

    def prune(self, model_id: int, why: str) -> None:
        """Take a model out of the views. Each of its names keeps it as its last version."""
        last = current_version(self._connection, model_id)
        event_id, *_ = self.history.note_for_each_name(model_id, "removed", why, last)
        self._connection.execute(_REMEMBER_PRUNED, {"event_id": event_id, "model_id": model_id})
        self.discard(model_id)

    def discard(self, model_id: int) -> None:
        """Delete a model whose names have gone to other models, or have been logged as removed."""
        self._connection.execute(_DELETE, {"model_id": model_id})

    def _facts(self, candidate: Candidate, packed: PackedModel) -> dict[str, object]:
        shared = self._shared
        if packed.merges:
            shared.merges(packed.merges)
        return {
            **packed.columns,
            "revision": candidate.revision,
            "stale": False,
            "token_set_id": shared.token_set(packed.tokens, packed.vocabulary),
            "role_set_id": shared.role_set(packed.roles),
            "specs_id": packed.specs and shared.long_text(packed.specs),
        }

    def _add_own_rows(self, model_id: int, packed: PackedModel) -> None:
        bulk, shared = self._bulk, self._shared
        for file, settings in packed.files:
            relied_on = not (file.problem or file.spare)
            set_id = settings and shared.setting_set(settings)
            bulk.add(model_file, model_id, *_file_row(file), relied_on, set_id)
        for position, declared in enumerate(packed.declared_ids):
            bulk.add(tables.model_declared_id, model_id, position, *declared)
        for position, stop in enumerate(packed.stop_tokens):
            bulk.add(tables.model_stop_token, model_id, position, *stop)
        for name, source, text, *format_ in packed.templates:
            bulk.add(
                tables.model_template, model_id, name, source, shared.long_text(text), *format_
            )
        add_findings(bulk, model_id, packed.findings)

    def _note_broken_files(
        self, model_id: int, before: Sequence[StoredFile], now: Sequence[FileFacts], lost: set[str]
    ) -> None:
        """Keep the last good facts, and change only the files that are or were unreadable."""
        run = self._connection.execute
        were_broken = {file.name for file in before if file.problem}
        for file in now:
            if file.problem or file.name in were_broken:
                row = insert(model_file).values((model_id, *_file_row(file), False, None))
                state = {"size": file.size, "sha256": file.sha256, "problem": file.problem}
                state["spare"] = file.spare
                run(row.on_conflict_do_update(index_elements=model_file.primary_key, set_=state))

        of_model, name = model_file.c.model_id == model_id, model_file.c.name
        run(update(model_file).where(of_model, name.in_(lost)).values(relied_on=True))
        if deleted := were_broken - {file.name for file in now}:
            run(delete(model_file).where(of_model, name.in_(deleted)))

    def _replace_file_findings(self, model_id: int, findings: Sequence[Sequence[Any]]) -> None:
        run = self._connection.execute
        of_model = model_finding.c.model_id == model_id
        run(delete(model_finding).where(of_model, model_finding.c.rule.in_(FILE_RULES)))
        first = run(select(func.min(model_finding.c.position)).where(of_model)).scalar() or 0
        about_files = [row for row in findings if row[0] in FILE_RULES]
        add_findings(self._bulk, model_id, about_files, first - len(about_files))


def _state(candidate: Candidate, packed: PackedModel, origin: Origin) -> dict[str, object]:
    times = sorted((file.size, file.modified) for file in candidate.files if file.modified)
    # An object gets a new time when it is moved, so its move key includes its address.
    evidence = repr((candidate.identity, times) if origin.endpoint else times)
    return {
        "change_key": None if _worth_reading_again(packed) else origin.change_key,
        "endpoint": origin.endpoint,
        "digest": packed.digest,
        "path": storable(candidate.path),
        "move_key": xxh3_64_intdigest(evidence.encode()) >> 1 if times else None,
    }


def _files_of(packed: PackedModel) -> list[FileFacts]:
    return [file for file, _ in packed.files]


def _lost_files(before: Sequence[StoredFile], now: Sequence[FileFacts]) -> set[str]:
    """Return the unreadable files that make the new facts worse than the stored ones."""
    broken = {file.name for file in now if file.is_needed_but_unreadable}
    was_good = all(file.relied_on or file.spare for file in before)
    return broken if was_good else broken & {file.name for file in before if file.relied_on}


def _file_row(file: FileFacts) -> tuple[object, ...]:
    return file.name, file.kind, file.size, file.sha256, file.repairs, file.problem, file.spare


def _worth_reading_again(packed: PackedModel) -> bool:
    """Whether a file could not be opened or fetched, which may be a temporary failure."""
    # A weight file never has a digest, and is not worth a second look.
    unread = (file for file in _files_of(packed) if file.problem and not file.sha256)
    return any(not (file.spare and file.kind in WEIGHT_KINDS) for file in unread)
