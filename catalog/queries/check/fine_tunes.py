"""Compares stored fine-tunes with their bases, and loads as few of them as it can."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import partial

from sqlalchemy import Connection

from catalog.compare.fine_tune import against_base, without_base
from catalog.core.model import Diagnostic
from catalog.db.load import load_version, version_named
from catalog.queries.check.alike import StoredFineTune, stored_fine_tunes
from catalog.queries.check.base_check import BaseCheck, LoadBase, has_closed_weights
from catalog.queries.check.bases import FoundBase, RecordedBases
from catalog.queries.targets.names import names_by_identity


def against_bases(
    connection: Connection, names: Collection[str] | None, base_check: BaseCheck
) -> Iterator[tuple[str, tuple[Diagnostic, ...]]]:
    """Return the name of each stored model that has a base, with its findings against that."""
    if given := base_check.given:
        every = stored_fine_tunes(connection, names, adapters_only=False)
        pairs = [(tuned._replace(recorded_base=None), None) for tuned in every]
        compared = compare_stored(connection, pairs, lambda *_: given)
    else:
        adapters = list(adapters_with_bases(connection, names))
        base_check.has_met_a_base |= bool(adapters)
        compared = compare_stored(connection, adapters, base_check.load)
    return ((tuned.name, diagnostics) for tuned, diagnostics in compared)


def adapters_with_bases(
    connection: Connection, names: Collection[str] | None
) -> Iterator[tuple[StoredFineTune, FoundBase | None]]:
    """Yield each stored adapter that records a base, with where that base was found."""
    bases = RecordedBases(partial(names_by_identity, connection), read_now=False)
    for tuned in stored_fine_tunes(connection, names, adapters_only=True):
        if tuned.adapter and tuned.recorded_base:
            revision = tuned.adapter.revision
            found = bases.find(tuned.recorded_base, revision, tuned.path)
            if found is None and tuned.last_path:
                found = bases.find(tuned.last_path, revision, tuned.path)
            yield tuned, found


def compare_stored(
    connection: Connection, pairs: Iterable[tuple[StoredFineTune, FoundBase | None]], load: LoadBase
) -> Iterator[tuple[StoredFineTune, tuple[Diagnostic, ...]]]:
    """Yield each fine-tune's findings.

    Each base is loaded once, and so is one of each group of fine-tunes that are alike.
    """
    by_base: dict[tuple[FoundBase | None, str], dict[tuple[Hashable, bool], list[StoredFineTune]]]
    by_base = defaultdict(lambda: defaultdict(list))
    for tuned, found in pairs:
        closed = bool(tuned.adapter) and has_closed_weights(tuned.path)
        by_base[found, tuned.recorded_base or ""][(tuned.adapter, tuned.facts), closed].append(
            tuned
        )

    for (found, recorded), groups in by_base.items():
        base = load(found, recorded)
        diagnostics = without_base(recorded, base) if isinstance(base, str) else ()
        for (_, closed), alike in groups.items():
            if not isinstance(base, str):
                first = load_version(connection, version_named(connection, alike[0].name))
                diagnostics = against_base(base, first, closed)
            yield from ((tuned, diagnostics) for tuned in alike)
