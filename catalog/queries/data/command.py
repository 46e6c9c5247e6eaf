"""Writes the command that shows a row of a dataset as `check` built it."""

import os
from pathlib import Path

from catalog.checks.project.checkout import CheckedModel
from catalog.core.data_options import DataOptions
from catalog.core.text import shell_word
from catalog.db.location import catalog_path
from catalog.sources.datasets import Shard
from catalog.sources.datasets.shard import is_address


def command_for_row(
    catalog: Path, model: CheckedModel, shard: Shard, options: DataOptions, row: int
) -> str | None:
    """Return None if the rows or the model have no name that a command could be given."""
    file = _as_argument(shard)
    if file is None or model.path.startswith("<"):
        return None
    is_other_catalog = model.is_stored and catalog != catalog_path(None)
    given = {
        "--row": row,
        "--model": model.name if model.is_stored else _as_path(model.path),
        "--db": _as_path(str(catalog)) if is_other_catalog else None,
        "--field": options.field,
        "--max-length": options.max_length,
        "--response-template": options.response_template,
    }
    words = (f"{key} {shell_word(str(value))}" for key, value in given.items() if value)
    return f"tokcat chat {shell_word(file)} {' '.join(words)} --tokens"


def _as_argument(shard: Shard) -> str | None:
    if not shard.has_path:
        return None
    if is_address(shard.location):
        # The name lacks any secret, and the address does not work without it.
        return shard.name if shard.name == shard.location else None
    is_as_typed = "\\" not in shard.name and not shard.name.startswith("-")
    return shard.name if is_as_typed else _as_path(shard.location)


def _as_path(path: str) -> str:
    """Spell a path so that it is short, and is not taken for a stored name or an option."""
    here = os.path.join(os.path.realpath(os.curdir), "")
    return os.path.join(os.curdir, path.removeprefix(here)) if path.startswith(here) else path
