"""Finds the newcomers that are old models at a new place.

The same files are not enough: a run's checkpoints all have them, and one is deleted as the next is
saved. The files must also have their old times, or lie where the old name still describes them.
"""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, Table, bindparam, exists, select, update

from catalog.core.candidate import Candidate
from catalog.core.text import first_few, printable, storable
from catalog.db.bulk import Bulk
from catalog.db.names import names_of
from catalog.db.tables import alias, model, newcomer
from catalog.db.versions import current_version
from catalog.db.write import Writer
from catalog.ingest.log_entries import has_same_files
from catalog.ingest.names.missing import Missing, Whereabouts, ids_under
from catalog.ingest.names.renaming import Renamer
from catalog.ingest.plan import Plan
from catalog.sources import is_remote
from catalog.sources.folders import separator_in
from catalog.sources.gone import is_deserted

_log = logging.getLogger(__name__)

_AT_ONCE = 2_000
_IS_NEW = exists().where(newcomer.c.model_id == model.c.id)
_WANTED = select(newcomer.c.wanted_name).where(newcomer.c.model_id == bindparam("id"))
_NEWCOMERS = (
    select(newcomer.c.model_id, newcomer.c.wanted_name, model.c.path)
    .join(model)
    .order_by(newcomer.c.model_id)
)


class Moves:
    def __init__(
        self, connection: Connection, writer: Writer, plan: Plan, missing: Missing, renamer: Renamer
    ) -> None:
        self._connection = connection
        self._writer = writer
        self._plan = plan
        self._missing = missing
        self._renamer = renamer
        self._bulk = Bulk(connection)
        self._roots: Counter[tuple[str, str]] = Counter()

    def find(self) -> bool:
        """Say whether any model has moved."""
        if self._plan.models.last_id:
            for old, new in self._by_times():
                self._move(old, new)
            for old, new in self._by_name():
                self._move(old, new)
        for (old_root, new_root), moved in self._roots.items():
            self._look_there(old_root, new_root, moved)
        return bool(self._roots)

    def _by_times(self) -> Iterator[tuple[Whereabouts, Whereabouts]]:
        new_stamps = select(model.c.stamp).where(model.c.id.in_(select(newcomer.c.model_id)))
        shared = select(model.c.stamp).distinct().where(model.c.stamp.in_(new_stamps), ~_IS_NEW)
        for stamp in self._connection.scalars(shared).all():
            alike = list(Whereabouts.having(self._connection, model.c.stamp, stamp))
            if left := list(filter(self._may_have_moved, alike)):
                newer = {each for each in alike if self._writer.is_newcomer(each.id)} - set(left)
                has_other_copies = len(left) + len(newer) < len(alike)
                pairs = paired(left, sorted(newer), has_other_copies=has_other_copies)
                yield from (pair for pair in pairs if self._is_alike(*pair))

    def _may_have_moved(self, stored: Whereabouts) -> bool:
        """Objects with the same keys and times show that a service has another endpoint now."""
        return self._missing.has_left(stored) or self._missing.is_at_another_endpoint(stored)

    def _by_name(self) -> Iterator[tuple[Whereabouts, Whereabouts]]:
        connection, bulk, last = self._connection, self._bulk, 0
        page = _NEWCOMERS.where(newcomer.c.model_id > bindparam("last")).limit(_AT_ONCE)
        while rows := connection.execute(page, {"last": last}).all():
            for last, wanted, path in rows:
                for name in (wanted, *endings(path)):
                    holder = bulk.find(model.c.name, name)
                    if holder and holder not in self._plan.models:
                        old, new = (Whereabouts.with_id(connection, i) for i in (holder, last))
                        has_left = self._missing.has_left(old) or self._has_left_prefix(old, new)
                        if has_left and self._is_alike(old, new):
                            yield old, new
                            break

    def _has_left_prefix(self, old: Whereabouts, new: Whereabouts) -> bool:
        """Only a bucket that is being read anyway is asked about a place outside the sources."""
        if old.revision or not (old.shares_bucket_with(new) and self._is_alike(old, new)):
            return False
        from catalog.sources.buckets.absence import is_absent

        return is_absent(old.identity)

    def _is_alike(self, old: Whereabouts, new: Whereabouts) -> bool:
        if old.revision != new.revision:
            return False
        versions = (current_version(self._connection, each.id) for each in (old, new))
        return old.digest == new.digest or has_same_files(self._connection, *versions)

    def _move(self, old: Whereabouts, new: Whereabouts) -> None:
        own, *others = names_of(self._connection, old.id)
        wanted = self._connection.execute(_WANTED, {"id": new.id}).scalar_one()
        if wanted == own.text and new.way:
            own = own._replace(way=os.fsencode(new.way))
        elif wanted != own.text and (own.way or new.revision):
            # The link or branch may have moved on as well.
            self._plan.renamed[new.id] = Candidate(
                new.identity, new.identity, wanted, "folder", (), b"", new.revision, way=new.way
            )
        # What is found only through a link is known for as long as the link leads to it.
        way = os.fsencode(new.way) if new.way and not new.revision else None
        names = [name if name.way else name._replace(way=way) for name in (own, *others)]
        self._renamer.pass_on([(name, new.id) for name in names], is_move=True)
        self._roots[_moved_root(old.identity, new.identity)] += 1

    def _look_there(self, old_root: str, new_root: str, moved: int) -> None:
        """If most of a folder's models have moved together, the rest went with them."""
        connection = self._connection
        if is_remote(old_root) or not is_deserted(old_root):
            return
        old, new = os.fsencode(old_root), os.fsencode(new_root)
        ids = list(ids_under(connection, model.c.identity, old_root))
        rest = [Whereabouts.with_id(connection, model_id) for model_id in ids]
        places = (new + os.fsencode(stored.identity)[len(old) :] for stored in rest)
        there = [found for place in places if (found := self._bulk.find(model.c.identity, place))]
        if not all(map(self._writer.is_newcomer, there)):
            return
        # One model alone may have been copied from a disk that was then taken away.
        if (lost := len(rest) - len(there)) and moved + len(there) < max(lost, 2):
            names = first_few([stored.name for stored in rest])
            advice = "if they are gone for good, `tokcat remove` drops them and their history"
            _log.warning(
                printable(f"{old_root} is gone, but its models are kept ({names}): {advice}")
            )
            return
        for stored in (each for each in rest if not each.way):
            # Without a signature it is read if it is met again, which ends the guess.
            guess = {"way": os.fsencode(stored.identity), "signature": None}
            connection.execute(update(model).where(model.c.id == stored.id).values(guess))
        for table in (model, alias):
            below = table.c.way > old, table.c.way < old + b"\xff"
            for name, way in connection.execute(
                select(*table.c["name", "way"]).where(*below)
            ).all():
                if way[len(old) :].startswith(os.sep.encode()):
                    _set_way(connection, table, name, new + way[len(old) :])


def _set_way(connection: Connection, table: Table, name: str, way: bytes) -> None:
    connection.execute(update(table).where(table.c.name == name).values(way=way))


def _parts(path: str) -> list[str]:
    return path.split(separator_in(path))


def endings(path: str) -> Iterator[str]:
    """The names that would describe this place, longest first."""
    parts = _parts(storable(path))
    return ("/".join(parts[start:]) for start in range(1, len(parts)))


def paired(
    left: Sequence[Whereabouts], newer: Sequence[Whereabouts], *, has_other_copies: bool
) -> Iterator[tuple[Whereabouts, Whereabouts]]:
    """Copies have the same times, so those whose paths end most alike go first."""
    taken: set[Whereabouts] = set()
    # It may as well be a copy of one that is still there, unless it is called alike.
    least_depth = 1 if has_other_copies else 0
    for depth in range(max(len(_parts(stored.identity)) for stored in left), least_depth - 1, -1):
        by_ending: defaultdict[object, tuple[list[Whereabouts], ...]] = defaultdict(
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
    """The outermost folder that has gone from one place to the other."""
    while os.path.basename(old) == os.path.basename(new) and not is_remote(old):
        if not is_deserted(os.path.dirname(old)):
            break
        old, new = os.path.dirname(old), os.path.dirname(new)
    return old, new
