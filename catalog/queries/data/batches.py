"""Takes one tokenizer over the rows of some shards, with a bounded amount of text under way."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol

import msgspec

from catalog.core.dataset import DataRow, Shape
from catalog.core.limits import MEGABYTE
from catalog.formats.datasets import open_rows
from catalog.loaders.engines.encoder import Ask, Encoder
from catalog.loaders.engines.messages import Answer
from catalog.loaders.engines.splitter import Advance
from catalog.sources.datasets import Shard

# The tokenizer's threads end a batch at different times, so few large batches waste least.
_BATCH_BYTES = 3 * MEGABYTE
_BATCH_ROWS = 2_000
# Rendering runs this far ahead, which fills the time that the engine takes to start.
_BYTES_UNDER_WAY = 20 * MEGABYTE
_BATCHES_UNDER_WAY = 6
# One batch is judged while the next is tokenized.
_FINISHING_THREADS = 2


class Summary(Protocol):
    def add(self, later: Any, /) -> None: ...


class Pass(Hashable, Protocol):
    """What one model does with rows. Equal passes run once for models that share a tokenizer."""

    def empty(self, shape: Shape, /) -> Summary: ...

    def prepare(self, rows: Sequence[DataRow], /) -> Any:
        """Do what needs no tokenizer."""

    def finish(self, rows: Sequence[DataRow], prepared: Any, encoder: Encoder, /) -> Summary: ...


def over_shards(
    shards: Sequence[Shard], field: str | None, each: Pass, ask: Ask, advance: Advance
) -> Answer:
    """The answer's result has a summary for each shard."""
    encoder = Encoder(ask)
    preparing, finishing = ThreadPoolExecutor(1), ThreadPoolExecutor(_FINISHING_THREADS)

    def start(rows: Sequence[DataRow]) -> Future[Summary]:
        prepared = preparing.submit(each.prepare, rows)
        return finishing.submit(lambda: each.finish(rows, prepared.result(), encoder))

    try:
        found = [_summary(shard, field, each, start, advance) for shard in shards]
    finally:
        finishing.shutdown(wait=False, cancel_futures=True)
        preparing.shutdown(cancel_futures=True)
        finishing.shutdown()
    return Answer(encoder.version, result=found)


class _UnderWay(NamedTuple):
    summary: Future[Summary]
    size: int
    position: int
    """How much of the shard's extent had been read at the batch's end."""


def _summary(
    shard: Shard,
    field: str | None,
    each: Pass,
    start: Callable[[Sequence[DataRow]], Future[Summary]],
    advance: Advance,
) -> Summary:
    under_way: deque[_UnderWay] = deque()
    told = 0

    def collect_oldest() -> None:
        nonlocal told
        oldest = under_way.popleft()
        whole.add(oldest.summary.result())
        advance(oldest.position - told)
        told = oldest.position

    with open_rows(shard, field) as rows:
        whole = each.empty(rows.shape)
        for batch, size in _batches(rows):
            position = int(rows.share_read() * shard.extent)
            under_way.append(_UnderWay(start(batch), size, position))
            while (
                len(under_way) > _BATCHES_UNDER_WAY
                or sum(batch.size for batch in under_way) > _BYTES_UNDER_WAY
            ):
                collect_oldest()
    while under_way:
        collect_oldest()
    advance(shard.extent - told)
    return whole


def _batches(rows: Iterable[DataRow]) -> Iterator[tuple[list[DataRow], int]]:
    batch: list[DataRow] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += len(msgspec.json.encode(row.samples))
        if size >= _BATCH_BYTES or len(batch) == _BATCH_ROWS:
            yield batch, size
            batch, size = [], 0
    if batch:
        yield batch, size
