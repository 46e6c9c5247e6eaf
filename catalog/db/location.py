"""Where the catalog is when nobody says."""

import os
from pathlib import Path


def catalog_path(given: str | os.PathLike[str] | None) -> Path:
    chosen = given if given is not None else os.environ.get("TOKCAT_DB") or "catalog.db"
    return Path(os.path.abspath(os.path.expanduser(chosen)))
