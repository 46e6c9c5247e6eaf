"""Runs Alembic's migrations, which are the only code that creates or changes the schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection


def scripts_folder() -> Path:
    """Return the migrations' folder: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    shipped = package / "_migrations"
    return shipped if (shipped / "env.py").is_file() else package.parent / "migrations"


def upgrade(connection: Connection) -> None:
    """Bring the schema up to date, inside the caller's transaction."""
    config = Config()
    config.set_main_option("script_location", str(scripts_folder()).replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
