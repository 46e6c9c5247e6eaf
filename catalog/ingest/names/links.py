"""Keeps each name that came from a link or branch with the model that it leads to now."""

import os
from collections.abc import Iterator
from itertools import chain

from sqlalchemy import ColumnElement, Connection, select

from catalog.core.text import storable
from catalog.db.bulk import Bulk
from catalog.db.change_keys import stored_link
from catalog.db.names import ALIASES, Name, find_name, names_of
from catalog.db.tables import alias, model, pending_model
from catalog.db.write import Writer
from catalog.ingest.names.locations import ModelLocation
from catalog.ingest.names.missing import MissingModels
from catalog.ingest.names.pending import WANTED_NAME_TAKEN
from catalog.ingest.names.renaming import Renamer, Transfer
from catalog.ingest.plan import Plan
from catalog.sources import is_remote
from catalog.sources.gone import leads_nowhere, leads_to
from catalog.sources.naming import name_fits_path, revision_in


class LinkFollower:
    def __init__(
        self,
        connection: Connection,
        writer: Writer,
        plan: Plan,
        missing: MissingModels,
        renamer: Renamer,
    ) -> None:
        self._connection = connection
        self._writer = writer
        self._plan = plan
        self._missing = missing
        self._renamer = renamer
        self._bulk = Bulk(connection)

    def follow_links(self) -> None:
        """Transfer each name whose link now leads to another stored model."""
        transfers: list[Transfer] = []
        for name, stored in self._names_to_recheck():
            via_link = os.fsdecode(name.via_link) if name.via_link else stored.identity
            target = self._model_at(via_link)
            if target not in (None, stored.id):
                transfers.append((name._replace(via_link=os.fsencode(via_link)), target))
        self._renamer.transfer(transfers)

    def drop_dead_links(self) -> None:
        """Remove the names whose link was deleted, if their model has another name.

        A model without another name is gone, and is left for --prune.
        """
        dead = [
            (name, stored)
            for name, stored in self._names_to_recheck()
            if name.via_link and leads_nowhere(os.fsdecode(name.via_link))
            if not (name.text == stored.name and self._is_confirmed(stored))
        ]
        texts = {name.text for name, _ in dead}
        staying = {
            stored.id
            for stored in {stored for _, stored in dead}
            if stored.id in self._plan.seen_models or self._has_live_name(stored, texts)
        }
        self._renamer.transfer([(name, None) for name, stored in dead if stored.id in staying])

    def recover_old_links(self) -> None:
        """Record the links of models from the first catalog format, which stored none.

        A name that is not part of its model's path must have come from a link.
        """
        for wanted, _, via_link in self._connection.execute(
            WANTED_NAME_TAKEN.where(model.c.via_link > b"")
        ).all():
            is_old = model.c.specs_id.is_(None) & model.c.revision.is_(None)
            has_the_name = model.c.name == wanted, model.c.via_link.is_(None), is_old
            holder = self._connection.scalar(select(model.c.id).where(*has_the_name))
            is_unseen = holder and holder not in self._plan.seen_models
            if is_unseen and wanted not in ModelLocation.with_id(self._connection, holder).identity:
                self._renamer.add_name(Name(wanted, holder, via_link), is_shown=True)

    def name_replacements(self) -> None:
        """Give a name to the new model at its path, as after `mv prod prod-old` and a new save."""
        has_aliases = select(model.c.name).join(alias).where(model.c.revision.is_(None))
        holder_has_aliases = pending_model.c.wanted_name.in_(has_aliases.correlate(None))
        is_alias = pending_model.c.wanted_name.in_(select(alias.c.name))
        claims = self._connection.execute(
            WANTED_NAME_TAKEN.where(holder_has_aliases | is_alias)
        ).all()
        for wanted, model_id, via_link in claims:
            name = find_name(self._connection, wanted)
            if name and not name.via_link:
                old, new = (
                    ModelLocation.with_id(self._connection, i) for i in (name.model_id, model_id)
                )
                if name_fits_path(wanted, new.identity) and not name_fits_path(
                    wanted, old.identity
                ):
                    self._renamer.transfer([(name._replace(via_link=via_link), model_id)])

    def give_other_names(self) -> None:
        """Give a snapshot the name of its branch, and a linked model the name of its path."""
        for model_id, seen in self._plan.renamed.items():
            text, via_link = (
                storable(seen.name),
                stored_link(seen.via_link),
            )
            if not (held := names_of(self._connection, model_id)):
                continue
            is_held = any(name.text == text for name in held)
            if not is_held and find_name(self._connection, text):
                continue
            if seen.revision:
                is_main = revision_in(text) is None
                if not is_held or (is_main and held[0].text != text):
                    self._renamer.add_name(Name(text, model_id, via_link), is_shown=is_main)
            elif not is_held and _needs_another(held, via_link, seen.identity):
                self._renamer.add_name(Name(text, model_id, via_link), is_shown=False)

    def name_links(self) -> None:
        """Make each link to an already named model an alias, so that the link has a history."""
        sources = {scope.via_link for scope in self._plan.scopes}
        followed: dict[int, set[bytes | None]] = {}
        for via_link, wanted in self._plan.links.items():
            if not (via_link in sources or self._writer.is_free(storable(wanted))):
                continue
            if not ((target := self._model_at(via_link)) and target in self._plan.seen_models):
                continue
            if target not in followed:
                followed[target] = {name.via_link for name in names_of(self._connection, target)}
            holder = find_name(self._connection, storable(wanted))
            is_held = holder is not None and holder.model_id == target
            if not is_held and os.fsencode(via_link) not in followed[target]:
                text = self._renamer.free_name(wanted, via_link)
                self._renamer.add_name(Name(text, target, os.fsencode(via_link)), is_shown=False)

    def prefer_the_hub(self) -> None:
        """Transfer a branch's name from a cached snapshot to the Hub's model, which is current."""
        for wanted, model_id in list(self._wanted_names(model.c.revision > "")):
            hub = next(ModelLocation.having(self._connection, model.c.id, model_id), None)
            if not (hub and hub.revision and is_remote(hub.identity)):
                continue
            transfers: list[Transfer] = []
            if (holder := find_name(self._connection, wanted)) and holder.model_id != hub.id:
                cached = ModelLocation.with_id(self._connection, holder.model_id)
                if cached.revision not in (None, hub.revision) and not is_remote(cached.identity):
                    transfers.append((holder._replace(via_link=None), hub.id))
            outdated = (n for n in names_of(self._connection, hub.id) if _is_outdated(n, hub))
            self._renamer.transfer([*transfers, *((name, None) for name in outdated)])

    def _wanted_names(self, *where: ColumnElement[bool]) -> Iterator[tuple[str, int]]:
        """Yield each name that the search gave to a model that lacks it, with the model's id."""
        yield from ((storable(seen.name), i) for i, seen in self._plan.renamed.items())
        yield from (
            (row[0], row[1]) for row in self._connection.execute(WANTED_NAME_TAKEN.where(*where))
        )

    def _has_live_name(self, stored: ModelLocation, dead: set[str]) -> bool:
        """Whether a model is still in its place, and has a name besides the dead ones."""
        has_others = any(name.text not in dead for name in names_of(self._connection, stored.id))
        return has_others and not self._missing.has_left(stored)

    def _is_confirmed(self, stored: ModelLocation) -> bool:
        """Whether the search saw a model under its name, or at a path that its name fits."""
        is_right_name = stored.id not in self._plan.renamed or name_fits_path(
            stored.name, stored.identity
        )
        return stored.id in self._plan.seen_models and is_right_name

    def _names_to_recheck(self) -> Iterator[tuple[Name, ModelLocation]]:
        """Yield the names whose links may lead elsewhere now, each with its model."""
        connection, model_ids = self._connection, set(self._plan.renamed)
        model_ids.update(
            row[1] for row in connection.execute(ALIASES.where(alias.c.via_link > b""))
        )
        holders = (self._bulk.find(model.c.name, wanted) for wanted, _ in self._wanted_names())
        older = (
            ModelLocation.with_id(connection, i)
            for i in holders
            if i and i <= self._plan.seen_models.last_id
        )
        for stored in chain((stored for stored, _ in self._missing.unseen()), older):
            if stored.via_link or leads_to(stored.identity) != stored.identity:
                model_ids.add(stored.id)
        for model_id in sorted(model_ids):
            for stored in ModelLocation.having(connection, model.c.id, model_id):
                yield from ((name, stored) for name in names_of(connection, model_id))

    def _model_at(self, via_link: str) -> int | None:
        """Return the id of the stored model that a link leads to.

        An address gives None: it is not a link, and several endpoints may have a model there.
        """
        place = None if is_remote(via_link) else leads_to(via_link)
        return self._bulk.find(model.c.identity, os.fsencode(place)) if place else None


def _needs_another(held: list[Name], via_link: bytes | None, place: str) -> bool:
    """Whether all of a model's names come from other links, and its own does not fit its path."""
    return not name_fits_path(held[0].text, place) and all(
        n.via_link not in (None, via_link) for n in held
    )


def _is_outdated(name: Name, stored: ModelLocation) -> bool:
    """Whether a name holds a commit that the model's address has moved on from."""
    commit = revision_in(name.text)
    if commit is None or commit == stored.identity.partition("@")[2]:
        return False
    return not (stored.revision or "").startswith(commit)
