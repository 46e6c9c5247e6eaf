"""Encodes a text with several models."""

from collections.abc import Sequence

from catalog.core.choices import EngineChoice
from catalog.loaders.engines.model import Splittable
from catalog.loaders.engines.splitter import Splitter
from catalog.records import Encoding
from catalog.results import Listing


def encode(
    splitter: Splitter,
    models: Sequence[Splittable],
    text: str,
    engine: EngineChoice | None,
    special: bool,
    timeout: float | None,
) -> Listing[Encoding]:
    found = (
        Encoding(
            model=outcome.model.name,
            engine=outcome.engine,
            engine_version=outcome.answer.version,
            files_changed=outcome.model.changed,
            ids=(split := outcome.split(0)).ids,
            tokens=split.tokens,
            pieces=split.pieces,
            problem=split.problem,
            offsets=split.offsets,
        )
        for outcome in splitter.split(models, [text], engine, special, timeout, with_offsets=True)
    )
    return Listing(found, of=Encoding)
