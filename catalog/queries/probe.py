"""Adds the search for a witness to a `diff` or a `compat`."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from msgspec.structs import replace

from catalog.compare.pair import ModelPair
from catalog.compare.probing.engine_pairs import engine_pairs
from catalog.compare.probing.probes import probes
from catalog.compare.probing.search import Search
from catalog.compare.probing.verdicts import bears_on_data, probed_compat, probed_diff
from catalog.compare.uses.traits import Traits
from catalog.core.model import NamedModel
from catalog.loaders.engines.passages import read_text
from catalog.loaders.engines.splitter import Splitter
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.splittable import one_to_split
from catalog.queries.targets.paths import Target
from catalog.records import Compat, Diff
from catalog.sources.datasets import found_shards

Found = TypeVar("Found", Diff, Compat)
_PASSAGES_IN_A_BATCH = 16
_LONGEST_LINE = 2**18


def probed(
    found: Found,
    catalog: CatalogFile,
    splitter: Splitter,
    targets: Sequence[Target],
    models: Sequence[NamedModel],
    with_probes: bool,
    file: Target | None,
) -> Found:
    """Return `found` with the result of trying the file's lines and then the built-in probes.

    `models` are the two `targets`, already loaded.
    """
    pair = ModelPair(*(named.model for named in models))

    def batches() -> Iterator[list[str]]:
        yield from () if file is None else _lines_of(os.fspath(file))
        yield from probes(pair) if with_probes else ()

    traits = Traits.of_pair(*models)
    named = (
        replace(one_to_split(catalog, target), name=each.name)
        for target, each in zip(targets, traits, strict=True)
    )
    engines = engine_pairs(splitter, *named)
    if isinstance(found, Diff):
        return probed_diff(found, *Search(engines, lambda _: True).run(batches()))
    witness, probing = Search(engines, bears_on_data(pair)).run(batches())
    return probed_compat(found, pair.ids, traits, witness, probing)


def _lines_of(path: str) -> Iterator[list[str]]:
    """Yield a file's non-empty lines in batches, so that a large file need not fit in memory.

    A very long line comes in parts.
    """
    with found_shards([path]) as files:
        passages = (text for file in files for text in chain(read_text(file), "\n"))
        unfinished = ""
        while text := "".join(islice(passages, _PASSAGES_IN_A_BATCH)):
            *lines, unfinished = (unfinished + text).split("\n")
            if len(unfinished) > _LONGEST_LINE:
                lines, unfinished = [*lines, unfinished], ""
            yield _tidied(lines)
        yield _tidied([unfinished])


def _tidied(lines: list[str]) -> list[str]:
    return list(filter(None, (line.removesuffix("\r") for line in lines)))
