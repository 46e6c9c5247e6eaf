"""Finds the pending models that are really stored models at a new place.

Equal files are not enough: all checkpoints of a run have them, and one is deleted as the next is
saved. The files must also have their old times, or lie at a path that the old name still fits.
"""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, Table, bindparam, exists, select, update

from catalog.core.text import first_few, printable, storable
from catalog.db.bulk import Bulk
from catalog.db.change_keys import stored_link
from catalog.db.names import names_of
from catalog.db.tables import alias, model, pending_model
from catalog.db.versions import current_version
from catalog.db.write import Writer
from catalog.ingest.log_entries import has_same_files
from catalog.ingest.names.locations import ModelLocation, ids_under
from catalog.ingest.names.missing import MissingModels
from catalog.ingest.names.renaming import Renamer, stand_in
from catalog.ingest.plan import Plan
from catalog.sources import is_remote
from catalog.sources.folders import separator_in
from catalog.sources.gone import is_missing_or_empty

_log = logging.getLogger(__name__)

_AT_ONCE = 2_000
_IS_NEW = exists().where(pending_model.c.model_id == model.c.id)
_PENDING = (
    select(pending_model.c.model_id, pending_model.c.wanted_name, model.c.path)
    .join(model)
    .order_by(pending_model.c.model_id)
)


class MoveFinder:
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
        self._roots: Counter[tuple[str, str]] = Counter()

    def find(self) -> bool:
        """Give each moved model its old names, and return whether any has moved."""
        if self._plan.seen_models.last_id:
            for old, new in self._by_times():
                self._move(old, new)
            for old, new in self._by_name():
                self._move(old, new)
        for (old_root, new_root), moved in self._roots.items():
            self._follow_moved_folder(old_root, new_root, moved)
        return bool(self._roots)

    def _by_times(self) -> Iterator[tuple[ModelLocation, ModelLocation]]:
        """Yield the old and new models whose files have the same sizes and times."""
        new_keys = select(model.c.move_key).where(model.c.id.in_(select(pending_model.c.model_id)))
        shared = select(model.c.move_key).distinct().where(model.c.move_key.in_(new_keys), ~_IS_NEW)
        for move_key in self._connection.scalars(shared).all():
            alike = list(ModelLocation.having(self._connection, model.c.move_key, move_key))
            if left := list(filter(self._may_have_moved, alike)):
                newer = {each for each in alike if self._writer.is_pending(each.id)} - set(left)
                has_other_copies = len(left) + len(newer) < len(alike)
                pairs = pair_by_path(left, sorted(newer), has_other_copies=has_other_copies)
                yield from (pair for pair in pairs if self._is_alike(*pair))

    def _may_have_moved(self, stored: ModelLocation) -> bool:
        """Whether a model has left its place, or its bucket is now reached at another endpoint."""
        return self._missing.has_left(stored) or self._missing.is_at_another_endpoint(stored)

    def _by_name(self) -> Iterator[tuple[ModelLocation, ModelLocation]]:
        """Yield the old and new models with equal files, where the old name fits the new path."""
        connection, bulk, last = self._connection, self._bulk, 0
        page = _PENDING.where(pending_model.c.model_id > bindparam("last")).limit(_AT_ONCE)
        while rows := connection.execute(page, {"last": last}).all():
            for last, wanted, path in rows:
                for name in (wanted, *path_endings(path)):
                    holder = bulk.find(model.c.name, name)
                    if holder and holder not in self._plan.seen_models:
                        old, new = (ModelLocation.with_id(connection, i) for i in (holder, last))
                        has_left = self._missing.has_left(old) or self._has_left_prefix(old, new)
                        if has_left and self._is_alike(old, new):
                            yield old, new
                            break

    def _has_left_prefix(self, old: ModelLocation, new: ModelLocation) -> bool:
        """Whether a model has left a prefix outside the sources, in a bucket that is being read."""
        if old.revision or not (old.shares_bucket_with(new) and self._is_alike(old, new)):
            return False
        from catalog.sources.buckets.listing import is_absent

        return is_absent(old.identity)

    def _is_alike(self, old: ModelLocation, new: ModelLocation) -> bool:
        if old.revision != new.revision:
            return False
        versions = (current_version(self._connection, each.id) for each in (old, new))
        return old.digest == new.digest or has_same_files(self._connection, *versions)

    def _move(self, old: ModelLocation, new: ModelLocation) -> None:
        own, *others = names_of(self._connection, old.id)
        wanted = self._writer.wanted_name(new.id)
        assert wanted is not None, "only a pending model is the end of a move"
        if wanted == own.text and new.via_link:
            own = own._replace(via_link=os.fsencode(new.via_link))
        elif wanted != own.text and (own.via_link or new.revision):
            # The link or branch may have moved on as well.
            self._plan.renamed[new.id] = stand_in(wanted, new.identity, new.revision, new.via_link)
        # A model that was found only through a link keeps its names only while the link leads to
        # it.
        via_link = None if new.revision else stored_link(new.via_link)
        names = [
            name if name.via_link else name._replace(via_link=via_link) for name in (own, *others)
        ]
        self._renamer.transfer([(name, new.id) for name in names], is_move=True)
        self._roots[_moved_root(old.identity, new.identity)] += 1

    def _follow_moved_folder(self, old_root: str, new_root: str, moved: int) -> None:
        """If most of a folder's models have moved together, assume that the rest went with them."""
        connection = self._connection
        if is_remote(old_root) or not is_missing_or_empty(old_root):
            return
        old, new = os.fsencode(old_root), os.fsencode(new_root)
        ids = list(ids_under(connection, model.c.identity, old_root))
        rest = [ModelLocation.with_id(connection, model_id) for model_id in ids]
        places = (new + os.fsencode(stored.identity)[len(old) :] for stored in rest)
        there = [found for place in places if (found := self._bulk.find(model.c.identity, place))]
        if not all(map(self._writer.is_pending, there)):
            return
        # One model alone may have been copied from a disk that was then taken away.
        if (lost := len(rest) - len(there)) and moved + len(there) < max(lost, 2):
            names = first_few([stored.name for stored in rest])
            advice = "if they are gone for good, `tokcat remove` drops them and their history"
            _log.warning(
                printable(f"{old_root} is gone, but its models are kept ({names}): {advice}")
            )
            return
        for stored in (each for each in rest if not each.via_link):
            # Without a change key, the model is read when it is next seen, which corrects the
            # guess.
            guess = {"via_link": os.fsencode(stored.identity), "change_key": None}
            connection.execute(update(model).where(model.c.id == stored.id).values(guess))
        for table in (model, alias):
            below = table.c.via_link > old, table.c.via_link < old + b"\xff"
            for name, via_link in connection.execute(
                select(*table.c["name", "via_link"]).where(*below)
            ).all():
                if via_link[len(old) :].startswith(os.sep.encode()):
                    _set_link(connection, table, name, new + via_link[len(old) :])


def _set_link(connection: Connection, table: Table, name: str, via_link: bytes) -> None:
    connection.execute(update(table).where(table.c.name == name).values(via_link=via_link))


def _parts(path: str) -> list[str]:
    return path.split(separator_in(path))


def path_endings(path: str) -> Iterator[str]:
    """Return the names that would fit this path, longest first."""
    parts = _parts(storable(path))
    return ("/".join(parts[start:]) for start in range(1, len(parts)))


def pair_by_path(
    left: Sequence[ModelLocation], newer: Sequence[ModelLocation], *, has_other_copies: bool
) -> Iterator[tuple[ModelLocation, ModelLocation]]:
    """Pair old and new models that have the same times, first those whose paths end most alike."""
    taken: set[ModelLocation] = set()
    # A new model may be a copy of one that is still there, so its folder's name must match too.
    least_depth = 1 if has_other_copies else 0
    for depth in range(max(len(_parts(stored.identity)) for stored in left), least_depth - 1, -1):
        by_ending: defaultdict[object, tuple[list[ModelLocation], ...]] = defaultdict(
            lambda: ([], [])
        )
        for side, models in enumerate((left, newer)):
            for stored in (each for each in models if each not in taken):
                by_ending[stored.revision, *_parts(stored.identity)[::-1][:depth]][side].append(
                    stored
                )
        for olds, news in by_ending.values():
            if len(olds) == len(news) == 1:
                taken |= {olds[0], news[0]}
                yield olds[0], news[0]


def _moved_root(old: str, new: str) -> tuple[str, str]:
    """Return the old and new paths of the outermost folder that moved with a model."""
    while os.path.basename(old) == os.path.basename(new) and not is_remote(old):
        if not is_missing_or_empty(os.path.dirname(old)):
            break
        old, new = os.path.dirname(old), os.path.dirname(new)
    return old, new
