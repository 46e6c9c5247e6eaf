"""Tells whether a SQLite file is a catalog, and of which format, without loading Alembic."""

from enum import Enum, auto

from sqlalchemy import Connection

# Every migration, oldest first. A test ties this to the scripts. The prefix tells a catalog from
# a later release apart from another program's database.
REVISIONS: tuple[str, ...] = ("tokcat_0001", "tokcat_0002", "tokcat_0003")
_PREFIX = "tokcat_"


class Format(Enum):
    EMPTY = auto()
    OLDER = auto()
    CURRENT = auto()
    NEWER = auto()
    FOREIGN = auto()


def format_of(connection: Connection) -> Format:
    names = set(connection.exec_driver_sql("select name from sqlite_master").scalars())
    revision = ""
    if "alembic_version" in names:
        revision = str(connection.exec_driver_sql("select * from alembic_version").scalar() or "")
    if not revision and all(name.startswith(("sqlite_", "alembic_")) for name in names):
        return Format.EMPTY
    if revision in REVISIONS:
        return Format.CURRENT if revision == REVISIONS[-1] else Format.OLDER
    return Format.NEWER if revision.startswith(_PREFIX) else Format.FOREIGN
