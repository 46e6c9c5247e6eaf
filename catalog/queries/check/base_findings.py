"""Updates the stored findings of adapters against their bases, in the caller's transaction."""

import os
from functools import cache, partial
from typing import TYPE_CHECKING

from sqlalchemy import Connection, exists, select

from catalog.core.model import Model
from catalog.core.reader_version import reader_version
from catalog.db.findings import Comparison, store_base_findings
from catalog.db.load import load_version, version_named
from catalog.db.packing import digest_of
from catalog.db.tables import base_comparison, model
from catalog.queries.common import plain_rows

if TYPE_CHECKING:
    from catalog.queries.check.alike import StoredFineTune


def update_base_findings(connection: Connection) -> None:
    """Compare anew each adapter that has changed, or whose base has changed, come or gone."""
    if not connection.scalar(select(exists().where(model.c.base_model.is_not(None)))):
        return
    from catalog.queries.check import fine_tunes
    from catalog.queries.check.base_check import base_loader, has_closed_weights

    before = dict(plain_rows(connection, select(*base_comparison.c["model_id", "digest"])))
    state_of = cache(partial(_state_of, connection))
    outdated, comparisons = [], {}
    for tuned, found in fine_tunes.adapters_with_bases(connection, None):
        base_id, base_state = state_of(found)
        facts = (tuned.facts, has_closed_weights(tuned.path), base_id, base_state)
        digest = digest_of(reader_version() + repr(facts).encode())
        if before.get(tuned.id) != digest:
            outdated.append((tuned, found))
            comparisons[tuned.id] = Comparison(tuned.id, base_id, _path_here(tuned), digest)
    load = base_loader(partial(_load, connection))
    for tuned, diagnostics in fine_tunes.compare_stored(connection, outdated, load):
        store_base_findings(connection, comparisons[tuned.id], diagnostics)


def _path_here(tuned: "StoredFineTune") -> bytes | None:
    """Return where the recorded base leads from the working folder, or else where it last led."""
    recorded = tuned.recorded_base or ""
    path = os.path.abspath(recorded) if os.path.isdir(recorded) else tuned.last_path
    return os.fsencode(path) if path else None


def _state_of(
    connection: Connection, base: str | os.PathLike[str] | None
) -> tuple[int | None, bytes]:
    """Return a base's id if it is stored, and a digest that changes whenever the base does."""
    from catalog.sources.bases import folder_change_key

    if isinstance(base, str):
        row = connection.execute(
            select(model.c.id, model.c.digest).where(model.c.name == base)
        ).one()
        return row.id, row.digest
    return None, b"" if base is None else folder_change_key(os.fspath(base))


def _load(connection: Connection, base: str | os.PathLike[str]) -> Model:
    from catalog.queries.check.bases import base_at

    if isinstance(base, str):
        return load_version(connection, version_named(connection, base))
    return base_at(os.fspath(base))
