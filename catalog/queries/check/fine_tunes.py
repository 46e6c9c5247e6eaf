"""Compares fine-tunes with their bases: the one that is given, or the one that each records."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import lru_cache, partial

from sqlalchemy import Connection

from catalog.compare.fine_tune import against_base, without_base
from catalog.core.file_kinds import WEIGHT_KINDS
from catalog.core.model import Diagnostic, Model, NamedModel
from catalog.core.text import printable
from catalog.db.engine import Database
from catalog.db.load import load_version, version_named
from catalog.errors import SourceError
from catalog.loaders.configs.adapter import Adapter
from catalog.queries.check.alike import StoredFineTune, stored_fine_tunes
from catalog.queries.check.bases import Found, RecordedBases, base_model, identities_in
from catalog.queries.targets.names import names_by_identity
from catalog.queries.targets.paths import Target
from catalog.sources import is_remote

_BASES_KEPT = 16
LoadBase = Callable[[Found | None, str], NamedModel | str]
"""From what was found of a base and what is recorded, the base, or why it cannot be had."""


class BaseCheck:
    """Against the base that is given, or else each adapter against the one that it records."""

    def __init__(self, database: Database, base: Target | None) -> None:
        self._given = None if base is None else _readable(base_model(database, base))
        self._bases_of_paths = RecordedBases(partial(identities_in, database), read_now=True)
        self._load = base_loader(lambda found: base_model(database, found).model)
        self.has_met_a_base = base is not None

    def of_path(self, model: Model, path: str) -> tuple[Diagnostic, ...]:
        adapter, recorded = Adapter.of(model), model.tokenizer.base_model
        base: NamedModel | str | None = self._given
        if base is None:
            if not (adapter and recorded):
                return ()
            self.has_met_a_base = True
            base = self._load(self._bases_of_paths.find(recorded, adapter.revision, path), recorded)
        if isinstance(base, str):
            return without_base(recorded or "", base)
        return against_base(base, model, has_closed_weights(path))

    def of_stored(
        self, connection: Connection, names: Collection[str] | None
    ) -> Iterator[tuple[str, tuple[Diagnostic, ...]]]:
        if given := self._given:
            every = stored_fine_tunes(connection, names, adapters_only=False)
            pairs = [(tuned._replace(recorded_base=None), None) for tuned in every]
            compared = compare_stored(connection, pairs, lambda *_: given)
        else:
            adapters = list(adapters_with_bases(connection, names))
            self.has_met_a_base |= bool(adapters)
            compared = compare_stored(connection, adapters, self._load)
        return ((tuned.name, diagnostics) for tuned, diagnostics in compared)


def _readable(base: NamedModel) -> NamedModel:
    """A base that was asked for must not pass for compared if a file that it needs is broken."""
    for file in base.model.files:
        if file.problem and not file.spare and file.kind not in WEIGHT_KINDS:
            raise SourceError(printable(f"{base.name}: {file.name}: {file.problem}"))
    return base


def base_loader(load: Callable[[Found], Model]) -> LoadBase:
    @lru_cache(_BASES_KEPT)
    def load_or_say_why(found: Found | None, recorded: str) -> NamedModel | str:
        if found is None:
            return "is neither on disk nor in the catalog"
        try:
            return NamedModel(recorded, load(found))
        except SourceError as error:
            return f"could not be read ({str(error).rstrip('.')})"

    return load_or_say_why


def adapters_with_bases(
    connection: Connection, names: Collection[str] | None
) -> Iterator[tuple[StoredFineTune, Found | None]]:
    """Each stored adapter that records a base, with what is found of that."""
    bases = RecordedBases(partial(names_by_identity, connection), read_now=False)
    for tuned in stored_fine_tunes(connection, names, adapters_only=True):
        if tuned.adapter and tuned.recorded_base:
            revision = tuned.adapter.revision
            found = bases.find(tuned.recorded_base, revision, tuned.path)
            if found is None and tuned.last_path:
                found = bases.find(tuned.last_path, revision, tuned.path)
            yield tuned, found


def compare_stored(
    connection: Connection, pairs: Iterable[tuple[StoredFineTune, Found | None]], load: LoadBase
) -> Iterator[tuple[StoredFineTune, tuple[Diagnostic, ...]]]:
    """Each base is loaded once, and of the fine-tunes that are alike only the first."""
    by_base: dict[tuple[Found | None, str], dict[tuple[Hashable, bool], list[StoredFineTune]]]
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


def has_closed_weights(path: str) -> bool:
    return is_remote(path) or os.path.lexists(os.path.join(path, "adapter_model.bin"))
