"""Finds the files of stored models, and sees whether they have changed since the ingest."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace
from sqlalchemy import select, true

from catalog.core.candidate import Candidate
from catalog.core.decoding import DecodeCache
from catalog.core.model import Model
from catalog.core.text import printable
from catalog.db.change_keys import files_are_unchanged
from catalog.db.engine import Database
from catalog.db.tables import model, model_file, token_set, vocabulary
from catalog.errors import CatalogError, SourceError
from catalog.formats.decode_cache import RecentDecodes
from catalog.loaders.engines.model import Splittable, splittable
from catalog.queries.common import among
from catalog.queries.targets.current_files import PLACE, find_again
from catalog.sources import is_remote


def stored_to_split(database: Database, names: Collection[str] | None) -> list[Splittable]:
    chosen = true() if names is None else among(model.c.name, names)
    facts = model.c["id", "name", "via_link", "change_key", "stale", "why_incomplete"]
    joined = model.join(token_set).outerjoin(vocabulary)
    query = select(*facts, *PLACE, model.c.is_gguf, token_set.c.spelling, vocabulary.c.size)
    files = select(*model_file.c["model_id", "name", "sha256"]).join(model).where(chosen)
    digests: dict[int, dict[str, str | None]] = {}
    with database.read() as connection:
        rows = connection.execute(query.select_from(joined).where(chosen).order_by("name")).all()
        for model_id, name, sha256 in connection.execute(files):
            digests.setdefault(model_id, {})[name] = sha256
    cache = RecentDecodes()
    pairs = zip(rows, find_again(rows), strict=True)
    return [_as_it_is_now(row, found, digests.get(row.id, {}), cache) for row, found in pairs]


def read_now(files: Splittable, cache: DecodeCache | None = None) -> Model:
    """Read a stored model's files again, or raise SourceError with a clause that says why not."""
    from catalog.checks.read_model import read_model
    from catalog.formats.model_files import NotAModel

    if files.candidate is None:
        raise SourceError(files.problem)
    try:
        return read_model(files.candidate, cache or RecentDecodes())
    except (NotAModel, CatalogError) as error:
        raise SourceError(printable(f"it cannot be read now: {error}")) from error


def _as_it_is_now(
    row: Any, found: Candidate | str, digests: dict[str, str | None], cache: DecodeCache
) -> Splittable:
    stored = Splittable(name=row.name, is_gguf=row.is_gguf)
    if isinstance(found, str):
        return replace(stored, problem=printable(found), changed=not is_remote(row.path))
    is_as_read = not row.stale and files_are_unchanged(row.change_key, found)
    if is_as_read and all(file.usual_name for file in found.files):
        return replace(
            stored,
            candidate=found,
            digests=digests,
            why_incomplete=row.why_incomplete,
            base_size=row.size,
            spelling=row.spelling,
        )
    try:
        now = splittable(row.name, found, read_now(replace(stored, candidate=found), cache))
    except SourceError as error:
        return replace(stored, problem=str(error), changed=True)
    # A GGUF file has no digest, so a new modification time counts as a change.
    return replace(now, changed=not is_as_read and (now.is_gguf or now.digests != digests))
