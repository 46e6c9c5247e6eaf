"""Models that an ingest has added, and whose names are not final until it ends."""

from sqlalchemy import Connection, delete, select

from catalog.core.text import printable
from catalog.db.names import Name, find_name, set_names
from catalog.db.tables import model, pending_model
from catalog.db.write import Writer
from catalog.ingest.names.locations import ModelLocation
from catalog.ingest.names.missing import MissingModels

# The pending models that got a longer name, because the one that they wanted was taken.
WANTED_NAME_TAKEN = (
    select(pending_model.c.wanted_name, model.c.id, model.c.via_link)
    .join(model)
    .where(model.c.name != pending_model.c.wanted_name)
)


def log_pending_models(connection: Connection, writer: Writer, missing: MissingModels) -> None:
    """Give each pending model its wanted name if that is free now, and log it as added."""
    for wanted, model_id, via_link in connection.execute(WANTED_NAME_TAKEN).all():
        if (holder := find_name(connection, wanted)) is None:
            set_names(connection, {model_id: [Name(wanted, model_id, via_link)]})
            continue
        new, old = (ModelLocation.with_id(connection, each) for each in (model_id, holder.model_id))
        if new.revision and via_link:
            # It is named after its commit, so its name follows no branch.
            set_names(connection, {model_id: [Name(new.name, model_id, None)]})
        if missing.has_left(old):
            summary = printable(f"{wanted} is another model, whose files are gone")
            writer.history.note(new.name, "added", summary, new.place)
            writer.end_pending(model_id)
    writer.history.note_added(select(pending_model.c.model_id))
    connection.execute(delete(pending_model).where(pending_model.c.model_id > 0))
