"""Writes the log, inside the caller's transaction."""

from datetime import UTC, datetime

from sqlalchemy import Connection, Select, bindparam, case, func, insert, literal, select, true

from catalog.db.bulk import Bulk
from catalog.db.tables import alias, event, model
from catalog.db.times import utc_text
from catalog.db.versions import Version, keep_version
from catalog.records import EventKind

_ENDED = select(func.max(event.c.ended)).where(event.c.model == bindparam("name"))
_NAMES = (
    select(*model.c["name", "path", "revision"])
    .where(model.c.id == bindparam("id"))
    .union_all(
        select(alias.c.name, *model.c["path", "revision"])
        .join(model)
        .where(model.c.id == bindparam("id"))
    )
)


def versions_ended(connection: Connection, name: str) -> int:
    """Count the earlier versions that a name has had, whether or not they are still kept."""
    return connection.scalar(_ENDED, {"name": name}) or 0


def _now() -> datetime:
    return datetime.now(UTC)


class History:
    """Adds events to the log. `written` lists their ids, except for those of `note_added`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._bulk = Bulk(connection)
        self._time = utc_text(_now())
        self.written: list[int] = []

    def note(
        self,
        name: str,
        change: EventKind,
        summary: str,
        place: tuple[str, str | None],
        ended: Version | None = None,
    ) -> None:
        """Log an event. `place` is the new path and revision, and `ended` a version to keep."""
        number = ended and 1 + versions_ended(self._connection, name)
        row = (name, self._time, True, change, summary, *place, number)
        self.written.append(self._bulk.add(event, None, *row))
        if ended:
            keep_version(self._bulk, self.written[-1], ended)

    def note_for_each_name(
        self, model_id: int, change: EventKind, summary: str, ended: Version | None = None
    ) -> list[int]:
        """Log an event for each of a model's names, and return the ids, the shown name's first."""
        named = self._connection.execute(_NAMES, {"id": model_id}).all()
        for name, path, revision in named:
            self.note(name, change, summary, (path, revision), ended)
        return self.written[len(self.written) - len(named) :]

    def note_added(self, model_ids: Select[int]) -> None:
        """Log many models as added, each with its vocabulary size and pad id.

        A name whose log already says that it is in the catalog gets no second line.
        """
        known = model.c
        last = select(event.c.change).where(event.c.model == known.name).order_by(event.c.id.desc())
        is_new = func.coalesce(last.limit(1).scalar_subquery(), "removed") == "removed"
        size = case(
            (known.vocab_size.is_(None), "vocabulary size unknown"),
            else_=func.printf("%,d tokens", known.vocab_size),
        )
        pad = case(
            (known.pad_status == "none", "no pad token"),
            else_=func.printf("pad id %s", func.coalesce(known.pad_id, "unknown")),
        )
        summary = func.printf("%s, %s", size, pad)
        values = (known.name, literal(self._time), true(), literal("added"), summary)
        rows = select(*values, known.path, known.revision).where(known.id.in_(model_ids), is_new)
        self._connection.execute(insert(event).from_select(event.c.keys()[1:-1], rows))
