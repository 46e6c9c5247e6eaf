"""Finds the files that a stored model's name stands for now, which may have changed."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from catalog.db.names import ALIASES
from catalog.db.tables import alias, model
from catalog.domain.candidate import Candidate, Refusal
from catalog.domain.reader_version import reader_version
from catalog.domain.text import storable
from catalog.queries.common import among
from catalog.queries.names import globbed, is_glob, names_meant
from catalog.sources import discover, is_remote
from catalog.sources.gone import leads_to
from catalog.sources.hub_cache import BELOW_REF
from catalog.sources.real_paths import is_link
from catalog.sources.remote import endpoint_of

_PLACE = model.c["path", "identity", "endpoint", "signature", "embedding_rows", "is_gguf"]


class StoredModel(NamedTuple):
    name: str
    path: str
    has_rows: bool
    """Whether its ids were compared with the size of its embedding."""
    to_read: Candidate | None = None
    """Its files, if they have changed or newer rules have not seen them."""
    problem: str | None = None
    """Why its files cannot be found."""


def names_to_check(connection: Connection, text: str) -> Sequence[str]:
    """Like `names_meant`, but an alias stands for itself once its link leads to another model."""
    is_meant = alias.c.name == storable(text)
    if exact := _repointed_aliases(connection, is_meant):
        return exact
    matching = _repointed_aliases(connection, globbed(alias.c.name, storable(text)))
    return [*names_meant(connection, text), *(matching if is_glob(text) else ())]


def _repointed_aliases(connection: Connection, *where: Any) -> list[str]:
    query = ALIASES.add_columns(model.c.identity).join(model).where(alias.c.way > b"", *where)
    rows = connection.execute(query)
    return [r.name for r in rows if leads_to(os.fsdecode(r.way)) != os.fsdecode(r.identity)]


def stored_models(connection: Connection, names: Collection[str] | None) -> Iterator[StoredModel]:
    """The models of these names, or all, in order of name. Only local files are looked at."""
    own = select(model.c.name, model.c.way, *_PLACE)
    other_names = _repointed_aliases(connection) if names is None else names
    others = select(alias.c.name, alias.c.way, *_PLACE).join(model)
    own = own if names is None else own.where(among(model.c.name, names))
    query = own.union_all(others.where(among(alias.c.name, other_names)))
    for row in connection.execute(query.order_by("name")).all():
        stored = StoredModel(row.name, row.path, bool(row.embedding_rows or row.is_gguf))
        signature = row.signature or b""
        if is_remote(row.path) and signature.endswith(reader_version()):
            yield stored
        elif isinstance(found := find_again(row, row.way), str):
            yield stored._replace(problem=found)
        elif signature == found.signature + reader_version() and _is_same_place(found, row):
            yield stored
        else:
            yield stored._replace(path=storable(found.path), to_read=found)


def _is_same_place(found: Candidate, row: Any) -> bool:
    return bool(os.fsencode(found.identity) == row.identity)


def find_again(row: Any, way: bytes | None = None) -> Candidate | str:
    """The files at a stored model's place, or at the end of `way`; or why there are none."""
    path, identity = row.path, os.fsdecode(row.identity)
    if is_remote(path):
        if row.endpoint not in (None, endpoint_of(path)):
            return "it was ingested from another endpoint than the one that is configured now"
    elif way:
        path = os.fsdecode(way)
        if (identity := leads_to(path) or "") == "":
            return "the branch that it was named after is gone"
        path = identity if BELOW_REF in path else path
    else:
        if not os.path.lexists(path):
            # The stored path is text, which a path on disk need not be.
            path = identity
        if is_link(path):
            # A link has taken the model's place.
            identity = leads_to(path) or identity
    cause = f"its files are gone from {storable(path)}"
    for found in discover([path]):
        if isinstance(found, Candidate) and (found.identity == identity or found.path == path):
            return found
        if isinstance(found, Refusal) and (is_remote(path) or os.path.lexists(found.path)):
            cause = f"{storable(found.path)}: {found.cause}"
    return cause
