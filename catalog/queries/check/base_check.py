"""Compares a fine-tune with its base: the one that is given, or the one that it records."""

import os
from collections.abc import Callable
from functools import lru_cache, partial

from catalog.core.file_kinds import WEIGHT_KINDS
from catalog.core.model import Diagnostic, Model, NamedModel
from catalog.core.text import printable
from catalog.errors import SourceError
from catalog.loaders.configs.adapter import Adapter
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.check.bases import FoundBase, RecordedBases, base_model, identities_in
from catalog.queries.targets.paths import Target
from catalog.sources import is_remote

_BASES_KEPT = 16
LoadBase = Callable[[FoundBase | None, str], NamedModel | str]
"""Takes where a base was found and what the adapter records. Returns the base, or why not."""


class BaseCheck:
    """Compares models with the given base, or else each adapter with the base that it records."""

    def __init__(self, catalog: CatalogFile, base: Target | None) -> None:
        self.given = None if base is None else _readable(base_model(catalog, base))
        self._bases_of_paths = RecordedBases(partial(identities_in, catalog), read_now=True)
        self.load = base_loader(lambda found: base_model(catalog, found).model)
        self.has_met_a_base = base is not None

    def of_path(self, model: Model, path: str) -> tuple[Diagnostic, ...]:
        adapter, recorded = Adapter.of(model), model.tokenizer.base_model
        base: NamedModel | str | None = self.given
        if base is None:
            if not (adapter and recorded):
                return ()
            self.has_met_a_base = True
            base = self.load(self._bases_of_paths.find(recorded, adapter.revision, path), recorded)
        from catalog.compare.fine_tune import against_base, without_base

        if isinstance(base, str):
            return without_base(recorded or "", base)
        return against_base(base, model, has_closed_weights(path))


def _readable(base: NamedModel) -> NamedModel:
    """Return the base, but refuse one with a broken file, which could only be partly compared."""
    for file in base.model.files:
        if file.is_needed_but_unreadable and file.kind not in WEIGHT_KINDS:
            raise SourceError(printable(f"{base.name}: {file.name}: {file.problem}"))
    return base


def base_loader(load: Callable[[FoundBase], Model]) -> LoadBase:
    """Wrap `load` so that it caches its bases, and returns a reason where it would fail."""

    @lru_cache(_BASES_KEPT)
    def load_or_say_why(found: FoundBase | None, recorded: str) -> NamedModel | str:
        if found is None:
            return "is neither on disk nor in the catalog"
        try:
            return NamedModel(recorded, load(found))
        except SourceError as error:
            return f"could not be read ({str(error).rstrip('.')})"

    return load_or_say_why


def has_closed_weights(path: str) -> bool:
    """Return whether an adapter may have weights in a file whose header is not read."""
    return is_remote(path) or os.path.lexists(os.path.join(path, "adapter_model.bin"))
