"""Lists what has changed in the catalog, and when."""

from datetime import date

from sqlalchemy import ColumnElement, Connection, select, true

from catalog import views
from catalog.core.text import storable
from catalog.db.counts import count_rows
from catalog.db.tables import event
from catalog.db.times import utc_text
from catalog.queries.targets.names import globbed, is_glob, is_logged, logged_name
from catalog.records import Event
from catalog.results import Listing

_NO_DATE = "it was ingested by a release that kept no history"


def log(
    connection: Connection, model: str | None, since: str | date | None, limit: int | None
) -> Listing[Event]:
    where, unknown = [of_models(connection, model)], {}
    if since is not None:
        where.append(event.c.time >= utc_text(since))
        undated = select(event.c.model).where(*where, ~event.c.is_dated).order_by(event.c.model)
        unknown = dict.fromkeys(connection.scalars(undated), _NO_DATE)
        where.append(event.c.is_dated)
    line = views.history.c
    newest = select(event.c.id).where(*where).order_by(event.c.id.desc()).limit(limit)
    rows = select(views.history).where(line.position.in_(newest)).order_by(line.position.desc())
    found = (Event(**row._asdict()) for row in connection.execute(rows))
    return Listing(found, count_rows(connection, event, *where), unknown, of=Event)


def of_models(connection: Connection, text: str | None) -> ColumnElement[bool]:
    """Return a condition for the events of one model, of a glob's matches, or of all models."""
    if text is None:
        return true()
    if is_glob(text) and not is_logged(connection, text):
        return globbed(event.c.model, storable(text))
    return event.c.model == logged_name(connection, text)
