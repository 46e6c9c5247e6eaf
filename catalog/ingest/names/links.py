"""Keeps each name that a link or branch gave with the model to which that leads now."""

import os
from collections.abc import Iterator
from itertools import chain

from sqlalchemy import ColumnElement, Connection, select

from catalog.core.candidate import Candidate
from catalog.core.text import storable
from catalog.db.bulk import Bulk
from catalog.db.names import ALIASES, Name, find_name, names_of
from catalog.db.tables import alias, model, newcomer
from catalog.db.write import Writer
from catalog.ingest.names.missing import Missing, Whereabouts
from catalog.ingest.names.renaming import Pass, Renamer
from catalog.ingest.plan import Plan
from catalog.sources import is_remote
from catalog.sources.gone import leads_nowhere, leads_to
from catalog.sources.naming import describes

# Newcomers whose own name was taken.
DISPLACED = (
    select(newcomer.c.wanted_name, model.c.id, model.c.way)
    .join(model)
    .where(model.c.name != newcomer.c.wanted_name)
)


class Follower:
    def __init__(
        self, connection: Connection, writer: Writer, plan: Plan, missing: Missing, renamer: Renamer
    ) -> None:
        self._connection = connection
        self._writer = writer
        self._plan = plan
        self._missing = missing
        self._renamer = renamer
        self._bulk = Bulk(connection)

    def follow_ways(self) -> None:
        passes: list[Pass] = []
        for name, stored in self._in_doubt():
            way = os.fsdecode(name.way) if name.way else stored.identity
            target = self._model_at(way)
            if target not in (None, stored.id):
                passes.append((name._replace(way=os.fsencode(way)), target))
        self._renamer.pass_on(passes)

    def drop_dead_ways(self) -> None:
        """Only where the model has another name. Without one it is gone, which --prune mends."""
        dead = [
            (name, stored)
            for name, stored in self._in_doubt()
            if name.way and leads_nowhere(os.fsdecode(name.way))
            if not (name.text == stored.name and self._is_confirmed(stored))
        ]
        texts = {name.text for name, _ in dead}
        self._renamer.pass_on(
            [
                (name, None)
                for name, stored in dead
                if stored.id in self._plan.models or self._outlasts(stored, texts)
            ]
        )

    def adopt_old_links(self) -> None:
        """The first format kept no ways. A name that is no part of its path came from a link."""
        for wanted, _, way in self._connection.execute(DISPLACED.where(model.c.way > b"")).all():
            is_old = model.c.recipes_id.is_(None) & model.c.revision.is_(None)
            holds_it = model.c.name == wanted, model.c.way.is_(None), is_old
            holder = self._connection.scalar(select(model.c.id).where(*holds_it))
            is_unmet = holder and holder not in self._plan.models
            if is_unmet and wanted not in Whereabouts.with_id(self._connection, holder).identity:
                self._renamer.add_name(Name(wanted, holder, way), is_shown=True)

    def reclaim_places(self) -> None:
        """After `mv prod prod-old`, a new `prod` is the next version of that name."""
        has_aliases = select(model.c.name).join(alias).where(model.c.revision.is_(None))
        known_otherwise = newcomer.c.wanted_name.in_(has_aliases.correlate(None))
        is_alias = newcomer.c.wanted_name.in_(select(alias.c.name))
        claims = self._connection.execute(DISPLACED.where(known_otherwise | is_alias)).all()
        for wanted, model_id, way in claims:
            name = find_name(self._connection, wanted)
            if name and not name.way:
                old, new = (
                    Whereabouts.with_id(self._connection, i) for i in (name.model_id, model_id)
                )
                if describes(wanted, new.identity) and not describes(wanted, old.identity):
                    self._renamer.pass_on([(name._replace(way=way), model_id)])

    def give_other_names(self) -> None:
        """A snapshot gets the name of its branch, and a model behind a link that of its place."""
        for model_id, met in self._plan.renamed.items():
            text, way = storable(met.name), os.fsencode(met.way) if met.way else None
            if not (held := names_of(self._connection, model_id)):
                continue
            is_held = any(name.text == text for name in held)
            if not is_held and find_name(self._connection, text):
                continue
            if met.revision:
                is_main = text == storable(met.name.partition("@")[0])
                if not is_held or (is_main and held[0].text != text):
                    self._renamer.add_name(Name(text, model_id, way), is_shown=is_main)
            elif not is_held and _needs_another(held, way, met.identity):
                self._renamer.add_name(Name(text, model_id, way), is_shown=False)

    def name_links(self) -> None:
        """A link to a model that has a name of its own becomes an alias, and so has a history."""
        sources = {scope.way for scope in self._plan.scopes}
        for way, wanted in self._plan.links.items():
            if not (way in sources or self._writer.is_free(storable(wanted))):
                continue
            if not ((target := self._model_at(way)) and target in self._plan.models):
                continue
            held = names_of(self._connection, target)
            if all(n.way != os.fsencode(way) and n.text != storable(wanted) for n in held):
                text = self._renamer.free_name(Candidate(way, way, wanted, "folder", (), b""))
                self._renamer.add_name(Name(text, target, os.fsencode(way)), is_shown=False)

    def prefer_the_hub(self) -> None:
        """The Hub knows better than a cache where a branch is."""
        for wanted, model_id in list(self._wanted_names(model.c.revision > "")):
            hub = next(Whereabouts.having(self._connection, model.c.id, model_id), None)
            if not (hub and hub.revision and is_remote(hub.identity)):
                continue
            passes: list[Pass] = []
            if (holder := find_name(self._connection, wanted)) and holder.model_id != hub.id:
                cached = Whereabouts.with_id(self._connection, holder.model_id)
                if cached.revision not in (None, hub.revision) and not is_remote(cached.identity):
                    passes.append((holder._replace(way=None), hub.id))
            outdated = (n for n in names_of(self._connection, hub.id) if _is_outdated(n, hub))
            self._renamer.pass_on([*passes, *((name, None) for name in outdated)])

    def _wanted_names(self, *where: ColumnElement[bool]) -> Iterator[tuple[str, int]]:
        yield from ((storable(met.name), i) for i, met in self._plan.renamed.items())
        yield from ((row[0], row[1]) for row in self._connection.execute(DISPLACED.where(*where)))

    def _outlasts(self, stored: Whereabouts, dead: set[str]) -> bool:
        has_others = any(name.text not in dead for name in names_of(self._connection, stored.id))
        return has_others and not self._missing.has_left(stored)

    def _is_confirmed(self, stored: Whereabouts) -> bool:
        """Whether it was met, under its name or at a place that the name describes."""
        is_true = stored.id not in self._plan.renamed or describes(stored.name, stored.identity)
        return stored.id in self._plan.models and is_true

    def _in_doubt(self) -> Iterator[tuple[Name, Whereabouts]]:
        """The names that the search gives reason to look at again."""
        connection, suspects = self._connection, set(self._plan.renamed)
        suspects.update(row[1] for row in connection.execute(ALIASES.where(alias.c.way > b"")))
        holders = (self._bulk.find(model.c.name, wanted) for wanted, _ in self._wanted_names())
        older = (
            Whereabouts.with_id(connection, i)
            for i in holders
            if i and i <= self._plan.models.last_id
        )
        for stored in chain((stored for stored, _ in self._missing.unmet()), older):
            if stored.way or leads_to(stored.identity) != stored.identity:
                suspects.add(stored.id)
        for model_id in sorted(suspects):
            for stored in Whereabouts.having(connection, model.c.id, model_id):
                yield from ((name, stored) for name in names_of(connection, model_id))

    def _model_at(self, way: str) -> int | None:
        """None for an address, which is no link and may be that of several endpoints' models."""
        place = None if is_remote(way) else leads_to(way)
        return self._bulk.find(model.c.identity, os.fsencode(place)) if place else None


def _needs_another(held: list[Name], way: bytes | None, place: str) -> bool:
    """Whether all that it is called comes from other links, and says nothing of its place."""
    return not describes(held[0].text, place) and all(n.way not in (None, way) for n in held)


def _is_outdated(name: Name, stored: Whereabouts) -> bool:
    """Whether it is named after a commit, although its address has moved on."""
    commit = name.text.rpartition("@")[2].partition("~")[0]
    is_pinned = "@" in name.text and commit != stored.identity.partition("@")[2]
    return is_pinned and not (stored.revision or "").startswith(commit)
