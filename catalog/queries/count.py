"""Counts the tokens that the text in some files costs in each model."""

from collections.abc import Callable, Sequence

from catalog.core.choices import EngineChoice
from catalog.loaders.engines.model import Splittable
from catalog.loaders.engines.passages import blocks
from catalog.loaders.engines.splitter import Outcome, Splitter
from catalog.records import Count
from catalog.results import Listing
from catalog.sources.datasets import found_shards

_HARMLESS_LOSS = 0.001


def count(
    splitter: Splitter,
    models: Sequence[Splittable],
    paths: Sequence[str],
    engine: EngineChoice | None,
    timeout: float | None,
    progress: Callable[[int, int | None], None] | None,
) -> Listing[Count]:
    with found_shards(paths) as files:
        # This also refuses a file that is not text, before any engine starts.
        size = sum(block.size for block in blocks(files))
        outcomes = splitter.count(
            models, files, size, engine, timeout, progress or (lambda done, total: None)
        )
    return Listing(sorted((_count_of(outcome, size) for outcome in outcomes), key=_rank))


def _count_of(outcome: Outcome, size: int) -> Count:
    model, engine, answer = outcome
    tally, known = answer.tally, answer.problem is None
    lost_share = min(max(tally.lost_bytes, 0) / size, 1.0) if known and size else None
    return Count(
        model=model.name,
        engine=engine,
        engine_version=answer.version,
        tokens=tally.tokens if known else None,
        bytes=size,
        bytes_per_token=size / tally.tokens if tally.tokens else None,
        unknown_share=max(tally.unknown, 0) / tally.tokens if tally.tokens else None,
        lost_share=lost_share,
        drops_text=(lost_share or 0) > _HARMLESS_LOSS if known else None,
        problem=answer.problem,
        files_changed=model.changed,
    )


def _rank(count: Count) -> tuple[int, float]:
    """Rank models that drop text after the others, and charge a token for each dropped byte."""
    if count.tokens is None:
        return 2, 0
    if count.drops_text:
        return 1, count.tokens + (count.lost_share or 0) * count.bytes
    return 0, count.tokens
