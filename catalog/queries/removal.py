"""Removes models and trims their earlier versions, inside the caller's transaction."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from sqlalchemy import Connection, bindparam, delete, select, union_all

from catalog import views
from catalog.core.text import storable
from catalog.db.names import drop_name, find_name, has_linked_alias, names_of, shown_name
from catalog.db.shared_sets import forget_inline_decodes, free_unused
from catalog.db.tables import alias, event, model, past_version
from catalog.db.times import utc_text
from catalog.db.write import Writer
from catalog.errors import UnknownModelError
from catalog.queries.check.base_findings import update_base_findings
from catalog.queries.log import of_models
from catalog.queries.targets.names import globbed, is_glob, is_name, no_such_model
from catalog.results import Listing

_WHY = "removed on request"
_WITH_VERSIONS = select(event.c.model).join(past_version)
_DROP_VERSIONS = delete(past_version).where(
    past_version.c.event_id.in_(select(event.c.id).where(event.c.model == bindparam("name")))
)


def remove(connection: Connection, patterns: Sequence[str]) -> Listing[str]:
    writer, removed = Writer(connection), list[str]()
    asked = {name for pattern in patterns for name in _to_remove(connection, pattern)}
    for text in sorted(text for text in asked if not is_name(connection, text)):
        last = select(event.c.path, event.c.revision).where(event.c.model == text)
        path, revision = connection.execute(last.order_by(event.c.id.desc()).limit(1)).one()
        writer.history.note(text, "removed", f"its history was {_WHY}", (path, revision))
        removed.append(text)
    for name in filter(None, (find_name(connection, text) for text in sorted(asked))):
        # Removing a link or a branch keeps the model if another link or branch leads to it.
        is_shown = name == shown_name(connection, name.model_id)
        if is_shown and not (name.via_link and has_linked_alias(connection, name.model_id)):
            removed += (each.text for each in names_of(connection, name.model_id))
            writer.history.note_for_each_name(name.model_id, "removed", _WHY)
            writer.discard(name.model_id)
        else:
            place = select(model.c.path, model.c.revision).where(model.c.id == name.model_id)
            path, revision = connection.execute(place).one()
            writer.history.note(name.text, "removed", _WHY, (path, revision))
            drop_name(connection, name)
            removed.append(name.text)
    # Only the names that were asked for lose their versions. A link that went with its model may
    # have led to other models before.
    if asked:
        connection.execute(_DROP_VERSIONS, [{"name": text} for text in asked])
    update_base_findings(connection)
    forget_inline_decodes(connection)
    free_unused(connection)
    return Listing(sorted(removed))


def _to_remove(connection: Connection, pattern: str) -> Sequence[str]:
    """Return the names that a full name or a glob stands for.

    A part of a name is refused, because it could come to match another model.
    """
    has_versions = connection.scalar(_WITH_VERSIONS.where(event.c.model == storable(pattern)))
    if has_versions or is_name(connection, pattern):
        return [storable(pattern)]
    named = (select(t.c.name).where(globbed(t.c.name, storable(pattern))) for t in (model, alias))
    matches = union_all(*named, _WITH_VERSIONS.where(globbed(event.c.model, storable(pattern))))
    if is_glob(pattern) and (found := connection.scalars(matches).all()):
        return found
    unknown = no_such_model(connection, storable(pattern))
    raise UnknownModelError(f"{unknown} Nothing was removed: give full names or a glob.")


def trim(
    connection: Connection, pattern: str | None, keep: int, before: str | date | None
) -> Listing[str]:
    """Drop earlier versions, and return the names that they had."""
    line = views.history.c
    kept = select(line.position, line.model, line.time, line.previous)
    kept = kept.join(event, event.c.id == line.position).where(of_models(connection, pattern))
    until = None if before is None else utc_text(before)
    newer: Counter[str] = Counter()
    dropped = {}
    for row in connection.execute(kept.where(line.previous > "").order_by(line.position.desc())):
        newer[row.model] += 1
        if newer[row.model] > keep and (until is None or row.time < until):
            dropped[row.position] = row.previous
    if dropped:
        statement = delete(past_version).where(past_version.c.event_id == bindparam("dropped"))
        connection.execute(statement, [{"dropped": event_id} for event_id in dropped])
        free_unused(connection)
    return Listing(dropped.values())
