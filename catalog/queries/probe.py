"""Adds the search for a witness to a `diff` or a `compat`."""

import os
from collections.abc import Iterator, Sequence
from typing import TypeVar

from catalog.compare.probing.engine_pairs import engine_pairs
from catalog.compare.probing.lines import lines_of
from catalog.compare.probing.probes import probes
from catalog.compare.probing.search import Search
from catalog.compare.probing.verdicts import bears_on_data, probed_compat, probed_diff
from catalog.compare.token_runs import token_changes
from catalog.core.model import NamedModel
from catalog.loaders.engines.splitter import Splitter
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.splittable import one_to_split
from catalog.queries.targets.paths import Target
from catalog.records import Compat, Diff

Found = TypeVar("Found", Diff, Compat)


def probed(
    found: Found,
    catalog: CatalogFile,
    splitter: Splitter,
    targets: Sequence[Target],
    models: Sequence[NamedModel],
    with_probes: bool,
    file: Target | None,
) -> Found:
    """`models` are what the two `targets` stand for. The file's lines come before our probes."""
    a, b = (named.model.tokenizer for named in models)
    tokens = token_changes(a, b)

    def batches() -> Iterator[list[str]]:
        yield from () if file is None else lines_of(os.fspath(file))
        yield from probes(a, b, tokens) if with_probes else ()

    pairs = engine_pairs(splitter, *(one_to_split(catalog, target) for target in targets))
    if isinstance(found, Diff):
        return probed_diff(found, *Search(pairs, lambda _: True).run(batches()))
    return probed_compat(found, *Search(pairs, bears_on_data(a, b, tokens)).run(batches()))
