"""Chooses the catalog's path, and spells it for SQLite."""

import os
from pathlib import Path
from urllib.parse import quote

from catalog.core.text import printable
from catalog.errors import StorageError


def catalog_path(given: str | os.PathLike[str] | None) -> Path:
    chosen = os.fspath(given if given is not None else os.environ.get("TOKCAT_DB") or "catalog.db")
    if "://" in chosen:
        from catalog.sources.credentials import refuse_address

        refuse_address(chosen, "The catalog")
    if chosen == ":memory:" or chosen.endswith(("/", os.sep)):
        raise StorageError(f"{printable(chosen)}: a catalog is a file. Give --db its path")
    try:
        return Path(os.path.abspath(os.path.expanduser(chosen)))
    except FileNotFoundError:
        raise StorageError("The working folder no longer exists. Change to another.") from None


def is_there(path: Path) -> bool:
    """Return whether there is a file, without opening it. A path out of reach is an error."""
    try:
        return path.exists()
    except OSError as error:
        raise StorageError(f"{path}: {error.strerror}") from error


def catalog_files(path: Path) -> set[str]:
    """Return the real paths of a catalog, and of the files that SQLite keeps beside it."""
    return {os.path.realpath(path) + ending for ending in ("", "-wal", "-shm")}


def sqlite_uri(path: Path) -> str:
    """Return a path as a URI. `Path.as_uri` would make a Windows share a forbidden host."""
    return f"file:{quote(os.fsencode(path), safe='')}"
