"""Finds the files that a stored model's name stands for now, which may have changed."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from catalog.core.candidate import Candidate, Refusal
from catalog.core.reader_version import reader_version
from catalog.core.text import storable
from catalog.db.change_keys import files_are_unchanged, reader_of
from catalog.db.names import ALIASES
from catalog.db.tables import alias, model
from catalog.queries.common import among
from catalog.sources import discover, is_remote
from catalog.sources.gone import leads_to
from catalog.sources.real_paths import is_link
from catalog.sources.remote import endpoint_of
from catalog.sources.stores.hub_cache import BELOW_REF
from catalog.sources.stores.lookup import store_holding

PLACE = model.c["path", "identity", "endpoint"]
_STATE = model.c["change_key", "stale", "embedding_rows", "is_gguf"]


class _Place(NamedTuple):
    path: str
    identity: str


class StoredModel(NamedTuple):
    name: str
    path: str
    embedding_rows: int | None
    is_gguf: bool
    to_read: Candidate | None = None
    """The model's files, if they have changed or the current rules have not seen them."""
    problem: str | None = None
    """Why the model's files cannot be found."""


def repointed_aliases(connection: Connection, *where: Any) -> list[str]:
    """Return the aliases whose links no longer lead to the model that they were stored for."""
    query = ALIASES.add_columns(model.c.identity).join(model).where(alias.c.via_link > b"", *where)
    rows = connection.execute(query)
    return [r.name for r in rows if leads_to(os.fsdecode(r.via_link)) != os.fsdecode(r.identity)]


def stored_models(connection: Connection, names: Collection[str] | None) -> Iterator[StoredModel]:
    """Yield the named models, or all, by name, and say which have to be read again.

    A remote model's files are looked for only if its stored findings are out of date.
    """
    own = select(model.c.name, model.c.via_link, *PLACE, *_STATE)
    other_names = repointed_aliases(connection) if names is None else names
    others = select(alias.c.name, alias.c.via_link, *PLACE, *_STATE).join(model)
    own = own if names is None else own.where(among(model.c.name, names))
    query = own.union_all(others.where(among(alias.c.name, other_names)))
    rows = connection.execute(query.order_by("name")).all()
    to_find = [r for r in rows if not (is_remote(r.path) and _has_current_findings(r))]
    now = dict(zip((row.name for row in to_find), find_again(to_find), strict=True))
    for row in rows:
        stored = StoredModel(row.name, row.path, row.embedding_rows, row.is_gguf)
        if isinstance(found := now.get(row.name), str):
            yield stored._replace(problem=found)
        elif found is None or _is_as_stored(found, row):
            yield stored
        else:
            yield stored._replace(path=storable(found.path), to_read=found)


def _has_current_findings(row: Any) -> bool:
    """Return whether the findings come from the current rules and the last files that were read."""
    return not row.stale and reader_of(row.change_key) == reader_version()


def _is_as_stored(found: Candidate, row: Any) -> bool:
    is_same_place = os.fsencode(found.identity) == row.identity
    has_same_files = files_are_unchanged(row.change_key, found)
    return bool(is_same_place and has_same_files and _has_current_findings(row))


def find_again(rows: Sequence[Any]) -> Iterator[Candidate | str]:
    """Yield each stored model's files as they are now, or the reason why there are none.

    Each row needs `via_link` and the columns of PLACE.
    """
    places = list(map(_place_now, rows))
    # Models are searched for together, or each would have its folder or store listed again.
    paths = [p.path for p in places if isinstance(p, _Place) and not is_remote(p.path)]
    store_of = cache(store_holding)
    together = (
        store_of(os.path.dirname(path)) or (path if os.path.isfile(path) else None)
        for path in paths
    )
    found_together = discover(list(dict.fromkeys(filter(None, together))))
    by_identity = {
        found.identity: found for found in found_together if isinstance(found, Candidate)
    }
    for place in places:
        yield place if isinstance(place, str) else by_identity.get(place.identity) or _search(place)


def _place_now(row: Any) -> _Place | str:
    path, identity = row.path, os.fsdecode(row.identity)
    if is_remote(path):
        if row.endpoint not in (None, endpoint_of(path)):
            return "it was ingested from another endpoint than the one that is configured now"
        return _Place(path, identity)
    if row.via_link:
        path = os.fsdecode(row.via_link)
    elif not os.path.lexists(path):
        # The stored path is text, which a path on disk need not be.
        path = identity
    if not (row.via_link or is_link(path)):
        return _Place(path, identity)
    if (target := leads_to(path)) is None:
        return "the branch that it was named after is gone"
    return _Place(target if BELOW_REF in path else path, target)


def _search(place: _Place) -> Candidate | str:
    path, identity = place
    cause = f"its files are gone from {storable(path)}"
    for found in discover([path]):
        if isinstance(found, Candidate) and (found.identity == identity or found.path == path):
            return found
        if isinstance(found, Refusal) and (is_remote(path) or os.path.lexists(found.path)):
            cause = f"{storable(found.path)}: {found.cause}"
    return cause
