"""Resolves `prod`, `prod@{1}`, `prod@{2026-12-01}` or `org/model@commit` to a model's version."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from catalog.core.candidate import SHORT_COMMIT
from catalog.core.text import counted, printable, storable
from catalog.db.history import versions_ended
from catalog.db.load import version_named
from catalog.db.tables import event, past_version
from catalog.db.times import utc_text
from catalog.db.versions import Version, kept_version
from catalog.errors import UnknownModelError
from catalog.queries.targets.names import (
    AT_COMMIT,
    VERSION,
    at_commit,
    full_name,
    is_name,
    logged_name,
    removed_model,
)


class NamedVersion(NamedTuple):
    name: str
    version: Version


def find_version(connection: Connection, text: str) -> NamedVersion:
    if not is_name(connection, text):
        if match := VERSION.fullmatch(text):
            name, when = logged_name(connection, match["name"]), match["when"].strip()
            is_count = when.isascii() and when.isdigit() and len(when) < 8
            ended = (
                _steps_back(connection, name, int(when))
                if is_count
                else _at_time(connection, name, when)
            )
            return (
                _kept(connection, f"{name}@{{{when}}}", ended)
                if ended
                else _current(connection, name)
            )
        if ended := _at_past_commit(connection, storable(text)):
            return _kept(connection, storable(text), ended)
    return _current(connection, text)


def _current(connection: Connection, text: str) -> NamedVersion:
    name = full_name(connection, text)
    return NamedVersion(name, version_named(connection, name))


def _kept(connection: Connection, name: str, event_id: int) -> NamedVersion:
    if version := kept_version(connection, event_id):
        return NamedVersion(name, version)
    raise _refusal(f"{name} is no longer kept: it was removed or trimmed.")


def _steps_back(connection: Connection, name: str, steps: int) -> int | None:
    """Return the event that ended the version so many steps back, or None for the current one."""
    of_it, ended = event.c.model == name, versions_ended(connection, name)
    if steps > ended:
        has = counted(ended, "earlier version") if ended else "no earlier version"
        raise _refusal(f"{name} has {has}.")
    if not steps and not is_name(connection, name):
        raise removed_model(connection, name)
    return _last_event(connection, of_it, event.c.ended == ended - steps + 1)


def _at_time(connection: Connection, name: str, when: str) -> int | None:
    """Return the event that ended the version of that time, or None if it is still current."""
    time = utc_text(when, at_end_of_day=True)
    starts_or_ends_a_version = event.c.ended.is_not(None) | event.c.change.in_(("added", "removed"))
    later = select(event).where(
        event.c.model == name, event.c.time > time, starts_or_ends_a_version
    )
    following = connection.execute(later.order_by(event.c.id)).first()
    if following is None:
        return _steps_back(connection, name, 0)
    if not following.is_dated:
        raise _refusal(f"What {name} was then is unknown: its history starts at {following.time}.")
    if following.change == "added":
        raise _refusal(f"{name} was not in the catalog then. It was added at {following.time}.")
    return int(following.id)


def _at_past_commit(connection: Connection, text: str) -> int | None:
    if not (match := AT_COMMIT.fullmatch(text)) or at_commit(connection, text):
        return None
    names = event.c.model.in_((match["name"], f"{match['name']}@{match['commit'][:SHORT_COMMIT]}"))
    at_it = past_version.c.revision.startswith(match["commit"])
    return _last_event(connection, names, past_version.c.event_id == event.c.id, at_it)


def _last_event(connection: Connection, *where: ColumnElement[bool]) -> int | None:
    event_id: int | None = connection.scalar(select(func.max(event.c.id)).where(*where))
    return event_id


def _refusal(message: str) -> UnknownModelError:
    return UnknownModelError(printable(f"{message} `tokcat log` shows its history."))
