"""Transfers names from one model's row to another's, and logs each transfer."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

from sqlalchemy import Connection, insert

from catalog.core.candidate import Candidate
from catalog.core.text import printable, storable
from catalog.db.change_keys import stored_link
from catalog.db.names import (
    Name,
    add_aliases,
    find_name,
    names_of,
    set_names,
    show_name,
    shown_name,
)
from catalog.db.tables import pending_model
from catalog.db.versions import Version, current_version
from catalog.db.write import Writer
from catalog.ingest.log_entries import Entry, entry_for, moved_to
from catalog.ingest.names.locations import ModelLocation
from catalog.ingest.outcomes import Outcome, Outcomes
from catalog.ingest.plan import Plan
from catalog.sources import longer_names
from catalog.sources.gone import is_gone
from catalog.sources.naming import name_fits_path

Transfer = tuple[Name, int | None]
"""A name with the link that it is to follow, and the id of its new model, or None to drop it."""
_Comparison = tuple[Version, Entry | None]
"""The version of the model that a name leaves, and how the name's new model differs."""


class Renamer:
    def __init__(
        self, connection: Connection, writer: Writer, plan: Plan, outcomes: Outcomes
    ) -> None:
        self._connection = connection
        self._writer = writer
        self._plan = plan
        self._outcomes = outcomes

    def transfer(self, transfers: Sequence[Transfer], *, is_move: bool = False) -> None:
        """Carry out all the transfers at once, because two links may have swapped targets."""
        arriving: defaultdict[int, list[Name]] = defaultdict(list)
        by_target: dict[int, Outcome] = {}
        # Many links may go from one model to another, and comparing the two is the costly part.
        compare = cache(self._compare)
        for name, target in transfers:
            outcome = self._log(name, target, is_move, compare)
            if target:
                arriving[target].append(name)
                by_target.setdefault(target, outcome)
        for target, outcome in by_target.items():
            self._recount(target, outcome)
        touched = dict.fromkeys([*arriving, *(name.model_id for name, _ in transfers)])
        held = {model_id: names_of(self._connection, model_id) for model_id in touched}
        leaving, shown = {name.text for name, _ in transfers}, {held[i][0].text for i in held}
        names = {}
        for model_id in touched:
            staying, incoming = (
                [n for n in held[model_id] if n.text not in leaving],
                arriving[model_id],
            )
            if incoming and (wanted := self._writer.wanted_name(model_id)):
                self._writer.end_pending(model_id)
                staying = self._names_kept_by_pending(staying, wanted, incoming[0].text, is_move)
            elif staying and staying[0].via_link:
                # A second link does not hide the first.
                names[model_id] = staying + incoming
                continue
            # A name that `models` showed is still shown, and an alias is still an alias.
            leading = [name for name in incoming if name.text in shown]
            names[model_id] = leading + staying + [n for n in incoming if n.text not in shown]
        set_names(self._connection, names)
        for name in {name.model_id: name for name, _ in transfers}.values():
            if not names[name.model_id]:
                self._rename_or_discard(name.model_id, name.text)

    def add_name(self, name: Name, *, is_shown: bool) -> None:
        """Give a model a free name, or show one that it has. `models` shows only one name."""
        if self._writer.is_free(name.text):
            shown = shown_name(self._connection, name.model_id)
            self._note_alias(name.text, name.model_id, shown.text)
        (show_name if is_shown else add_aliases)(self._connection, name)

    def free_name(self, name: str, path: str) -> str:
        """Return the name if it is free, and else a longer one that is made from the path."""
        return self._writer.first_free(chain([name], longer_names(stand_in(name, path))))

    def _compare(self, old_id: int, new_id: int) -> _Comparison:
        before, after = (current_version(self._connection, each) for each in (old_id, new_id))
        return before, entry_for(self._connection, before, after)

    def _log(
        self,
        name: Name,
        target: int | None,
        is_move: bool,
        compare: Callable[[int, int], _Comparison],
    ) -> Outcome:
        connection, history = self._connection, self._writer.history
        old = ModelLocation.with_id(connection, name.model_id)
        if target is None:
            why = "the link or branch of this name no longer leads to it"
            history.note(name.text, "removed", why, old.place, current_version(connection, old.id))
            return "removed"
        new = ModelLocation.with_id(connection, target)
        place = moved_to("another endpoint" if old.identity == new.identity else new.place[0])
        if is_move and old.digest == new.digest and not old.stale:
            history.note(name.text, "moved", place, new.place)
            return "moved"
        before, entry = compare(old.id, new.id)
        change, summary, ended = entry or ("moved", place, None)
        # Another checkpoint is another version, even if it has the same tokenizer.
        was_linked = (find_name(connection, name.text) or name).via_link
        is_other_checkpoint = was_linked and not is_move and old.move_key != new.move_key
        # A stale model's last good facts are in no file, so they must be kept as a version.
        if is_other_checkpoint or old.stale:
            ended = before
        history.note(name.text, change, summary, new.place, ended)
        return change

    def _names_kept_by_pending(
        self, names: list[Name], wanted: str, other: str, is_move: bool
    ) -> list[Name]:
        """Drop a pending model's temporary name. Keep the name that it wanted, as an alias."""
        for own in (name for name in names if name.text == wanted):
            place = ModelLocation.with_id(self._connection, own.model_id).identity
            if not (is_move and name_fits_path(other, place)):
                self._note_alias(wanted, own.model_id, other)
                return [own]
        return []

    def _note_alias(self, name: str, model_id: int, other: str) -> None:
        place = ModelLocation.with_id(self._connection, model_id).place
        self._writer.history.note(name, "added", printable(f"the same model as {other}"), place)

    def _recount(self, model_id: int, outcome: Outcome) -> None:
        """Correct a model's outcome, which was counted before its name was known."""
        counts = self._outcomes.counts
        counted: Outcome = "added" if model_id > self._plan.seen_models.last_id else "unchanged"
        if model_id in self._plan.seen_models and counts[counted]:
            counts[counted] -= 1
        counts[outcome] += 1

    def _rename_or_discard(self, model_id: int, lost: str) -> None:
        """Name a model that has lost all its names, or delete it if no search finds it any more."""
        stored = ModelLocation.with_id(self._connection, model_id)
        is_snapshot = stored.revision and not is_gone(stored.identity)
        if model_id not in self._plan.seen_models and not is_snapshot:
            self._writer.discard(model_id)
            self._outcomes.may_have_unused_rows = True
            return
        place, seen = stored.identity, self._plan.renamed.get(model_id)
        known = seen or stand_in(lost, place, stored.revision)
        names = chain([seen.name] if seen else [], longer_names(known))
        text = self._writer.first_free(names)
        via_link = stored_link(seen.via_link) if seen and text == storable(seen.name) else None
        set_names(self._connection, {model_id: [Name(text, model_id, via_link)]})
        row = {"model_id": model_id, "wanted_name": text}
        self._connection.execute(insert(pending_model).prefix_with("or replace"), row)
        self._recount(model_id, "added")


def stand_in(
    name: str, path: str, revision: str | None = None, via_link: str | None = None
) -> Candidate:
    """Return a candidate without files, which has only what is needed to name a model."""
    return Candidate(path, path, name, "folder", (), b"", revision, via_link=via_link)
