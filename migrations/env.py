"""Runs migrations on the connection that the catalog hands over, or else opens one."""

from alembic import context
from alembic.util import CommandError
from sqlalchemy import Connection

from catalog.db.engine import Database
from catalog.db.location import catalog_path
from catalog.db.statistics import restore_statistics
from catalog.db.tables import metadata
from catalog.errors import CatalogError, StorageError


def run(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
    context.run_migrations()
    # Foreign keys are off during a migration, so they are checked before it is committed.
    if broken := connection.exec_driver_sql("pragma foreign_key_check").first():
        raise StorageError(f"The upgrade was undone: it would break the table {broken[0]}.")
    restore_statistics(connection)


if (given := context.config.attributes.get("connection")) is not None:
    run(given)
else:
    try:
        with Database(catalog_path(None)).migration() as opened:
            run(opened)
    except CatalogError as error:
        raise CommandError(str(error)) from error
