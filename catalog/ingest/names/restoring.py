"""Gives a pruned model its name and its history back, wherever the model turns up again."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update

from catalog.db.bulk import Bulk
from catalog.db.change_keys import stored_link
from catalog.db.names import Name, find_name, names_of, set_names, shown_name
from catalog.db.tables import model, pending_model, pruned_model
from catalog.db.versions import Version, current_version, kept_version
from catalog.db.write import Writer
from catalog.ingest.log_entries import entry_for, has_same_files, moved_to
from catalog.ingest.names.locations import ModelLocation
from catalog.ingest.names.moves import pair_by_path, path_endings
from catalog.ingest.names.renaming import Renamer
from catalog.sources import is_remote
from catalog.sources.gone import has_left_disk, leads_to
from catalog.sources.naming import name_fits_path

Match = tuple[int, int]
"""The id of the event that pruned a model, and the id of a model that may be the same one."""

_pruned = pruned_model.c
_PENDING = select(pending_model.c.model_id).join(model).where(model.c.revision.is_(None))


class NameRestorer:
    def __init__(self, connection: Connection, writer: Writer, renamer: Renamer) -> None:
        self._connection = connection
        self._writer = writer
        self._renamer = renamer
        self._bulk = Bulk(connection)

    def restore_names(self) -> None:
        """Match pending models with pruned ones, trying the strongest evidence first."""
        connection = self._connection
        if not connection.scalar(select(exists(pruned_model.select()) & exists(_PENDING))):
            return
        for find in (self._by_link, self._by_place, self._by_times, self._by_path, self._by_name):
            for event_id, model_id in list(find()):
                wanted = self._writer.wanted_name(model_id)
                if wanted is not None and (old := self._pruned_by(event_id)):
                    self._restore(old, ModelLocation.with_id(connection, model_id), wanted)

    def name_copies(self, first_event: int) -> None:
        """Make the name of each model pruned since that event an alias of its only copy.

        A model is often copied to another source, and ingested there, before it is deleted.
        """
        copies: defaultdict[int, list[int]] = defaultdict(list)
        for model_id, name in self._connection.execute(select(model.c.id, model.c.name)):
            # The copy got a longer name, because the original had the short one.
            for ending in path_endings(name):
                if (event_id := self._bulk.find(_pruned.name, ending) or 0) >= first_event:
                    copies[event_id].append(model_id)
        for event_id, model_ids in copies.items():
            if (old := self._pruned_by(event_id)) and self._writer.is_free(old.name):
                others = (ModelLocation.with_id(self._connection, each) for each in model_ids)
                found = [new for new in others if _may_be_copy(old, new) and self._alike(old, new)]
                if len(found) == 1:
                    self._renamer.add_name(Name(old.name, found[0].id, None), is_shown=False)

    def _joined(self, *on: ColumnElement[bool]) -> list[Match]:
        pairs = select(_pruned.event_id, model.c.id).where(*on, model.c.id.in_(_PENDING))
        return list(self._connection.execute(pairs.order_by(_pruned.event_id.desc())))

    def _by_link(self) -> list[Match]:
        return self._joined(model.c.via_link == _pruned.via_link, model.c.via_link.is_not(None))

    def _by_place(self) -> Iterator[Match]:
        same_place = model.c.identity == _pruned.identity, model.c.endpoint == _pruned.endpoint
        for event_id, model_id in self._joined(*same_place):
            old = self._pruned_by(event_id)
            if old and (_link_still_leads_to_it(old) or not _is_named_by_link(old)):
                yield event_id, model_id

    def _by_times(self) -> Iterator[Match]:
        new_keys = select(model.c.move_key).where(model.c.id.in_(_PENDING))
        by_move_key: defaultdict[int | None, list[ModelLocation]] = defaultdict(list)
        query = select(_pruned.event_id).where(_pruned.move_key.in_(new_keys))
        for old in map(self._pruned_by, self._connection.scalars(query).all()):
            if old and not _is_named_by_link(old) and _has_left(old):
                by_move_key[old.move_key].append(old)
        for move_key, left in by_move_key.items():
            alike = list(ModelLocation.having(self._connection, model.c.move_key, move_key))
            newer = [each for each in alike if self._writer.is_pending(each.id)]
            pairs = pair_by_path(left, newer, has_other_copies=len(newer) < len(alike))
            yield from ((old.id, new.id) for old, new in pairs if self._alike(old, new))

    def _by_path(self) -> Iterator[Match]:
        connection = self._connection
        for model_id, path in connection.execute(_PENDING.add_columns(model.c.path)):
            for event_id in filter(
                None, (self._bulk.find(_pruned.name, e) for e in path_endings(path))
            ):
                old, new = self._pruned_by(event_id), ModelLocation.with_id(connection, model_id)
                if old and _has_left(old) and self._alike(old, new):
                    yield event_id, model_id

    def _by_name(self) -> list[Match]:
        """Match by name alone. History belongs to a name, so it goes on even with other files."""
        pairs = select(_pruned.event_id, pending_model.c.model_id)
        same_name = pairs.where(_pruned.name == pending_model.c.wanted_name)
        return list(self._connection.execute(same_name))

    def _restore(self, old: ModelLocation, new: ModelLocation, wanted: str) -> None:
        connection, is_in_place = self._connection, old.identity == new.identity

        via_link = stored_link(new.via_link)
        name = Name(old.name, new.id, via_link)
        if is_in_place and old.name != wanted:
            # Its name follows the link that it followed before, and no new one that led here.
            old_link = stored_link(old.via_link) if _link_still_leads_to_it(old) else None
            name = name._replace(via_link=old_link)

        holder = find_name(connection, old.name)
        if holder and self._writer.is_pending(holder.model_id):
            if holder.model_id != new.id:
                self._lengthen_name(holder)
        elif holder:
            is_on_a_copy = not holder.via_link and holder != shown_name(connection, holder.model_id)
            if is_in_place and is_on_a_copy:
                self._renamer.transfer([(name, new.id)])
            return

        set_names(connection, {new.id: [name, *names_of(connection, new.id)[1:]]})
        self._writer.end_pending(new.id)
        self._writer.history.note(old.name, "added", self._summary(old, new), new.place)
        connection.execute(delete(pruned_model).where(_pruned.event_id == old.id))
        if self._writer.is_free(wanted) and not name_fits_path(
            old.name, new.via_link or new.identity
        ):
            self._renamer.add_name(Name(wanted, new.id, via_link), is_shown=False)

    def _lengthen_name(self, name: Name) -> None:
        """Rename a pending model that took a pruned model's name only because it was seen first."""
        place = ModelLocation.with_id(self._connection, name.model_id).identity
        text = self._renamer.free_name(name.text, place)
        self._connection.execute(update(model).where(model.c.id == name.model_id).values(name=text))

    def _summary(self, old: ModelLocation, new: ModelLocation) -> str:
        entry = old.digest != new.digest and entry_for(self._connection, *self._versions(old, new))
        if entry and entry.change == "changed":
            return f"in the catalog again; {entry.summary}"
        same = "in the catalog again, with the same files"
        return same if old.identity == new.identity else f"{same}; {moved_to(new.place[0])}"

    def _alike(self, old: ModelLocation, new: ModelLocation) -> bool:
        if new.revision:
            return False
        return old.digest == new.digest or has_same_files(
            self._connection, *self._versions(old, new)
        )

    def _versions(self, old: ModelLocation, new: ModelLocation) -> tuple[Version, Version]:
        last = kept_version(self._connection, old.id)
        assert last, "a pruned model's row is deleted with its last version"
        return last, current_version(self._connection, new.id)

    def _pruned_by(self, event_id: int) -> ModelLocation | None:
        """Return the model that an event pruned, with the event's id as its `id`."""
        return next(ModelLocation.having(self._connection, _pruned.event_id, event_id), None)


def forget_taken_names(connection: Connection) -> None:
    """Forget the pruned models whose names other models now have, so that none is taken back."""
    is_taken = exists().where(model.c.name == _pruned.name)
    connection.execute(delete(pruned_model).where(is_taken))


def _is_named_by_link(old: ModelLocation) -> bool:
    """Whether a name belongs to its link, and not to the checkpoint that the link last led to."""
    return bool(old.via_link) and not name_fits_path(old.name, old.identity)


def _link_still_leads_to_it(old: ModelLocation) -> bool:
    return old.via_link is not None and leads_to(old.via_link) == old.identity


def _has_left(old: ModelLocation) -> bool:
    """Whether a pruned model is still absent. A disk may be back, so it is looked at again."""
    return is_remote(old.identity) or has_left_disk(old.identity)


def _may_be_copy(old: ModelLocation, new: ModelLocation) -> bool:
    """Whether a model may be a copy, and not another run's checkpoint with the same tokenizer."""
    if is_remote(old.identity) or is_remote(new.identity):
        return not old.shares_bucket_with(new)
    return old.move_key == new.move_key
