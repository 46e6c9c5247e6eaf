"""Decodes ids with several models."""

from collections.abc import Iterator, Sequence

from catalog.core.choices import EngineChoice
from catalog.core.dataset import MASKED
from catalog.loaders.engines.messages import Decoded, DecodeIds
from catalog.loaders.engines.model import Splittable
from catalog.loaders.engines.splitter import Outcome, Splitter, Work
from catalog.records import Decoding, IdKind
from catalog.results import Listing


def decode(
    splitter: Splitter,
    models: Sequence[Splittable],
    ids: tuple[int, ...],
    engine: EngineChoice | None,
    timeout: float | None,
) -> Listing[Decoding]:
    works: list[Work] = [lambda ask, _: ask(DecodeIds(ids))]
    outcomes = splitter.run(models, works * len(models), engine, timeout)
    return Listing((_decoding(outcome, ids) for outcome in outcomes), of=Decoding)


def _decoding(outcome: Outcome, ids: tuple[int, ...]) -> Decoding:
    found: Decoded | None = outcome.answer.result
    return Decoding(
        model=outcome.model.name,
        engine=outcome.engine,
        engine_version=outcome.answer.version,
        text=found.text if found else None,
        ids=ids,
        tokens=found.tokens if found else None,
        kinds=tuple(_kinds(ids, found)) if found else None,
        problem=outcome.answer.problem,
        files_changed=outcome.model.changed,
    )


def _kinds(ids: Sequence[int], found: Decoded) -> Iterator[IdKind]:
    for id_, token in zip(ids, found.tokens, strict=True):
        if token is None:
            yield "ignored" if id_ == MASKED else "no-token"
        else:
            yield "special" if id_ in found.special_ids else "ordinary"
