"""Reads batches on many workers, in order and with a bounded number under way."""

import pickle
from collections.abc import Callable, Generator, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from catalog.core.candidate import Candidate
from catalog.core.workers.ahead import submitted_ahead
from catalog.core.workers.pool import Pool
from catalog.ingest.results import BatchResult, Failed

Batch = Sequence[Candidate]
Results = Generator[tuple[Batch, BatchResult], None, None]
# A function that waits for a batch's result. It returns None if the worker died.
Collect = Callable[[], BatchResult | None]
# It is called before a worker's result is waited for, so that its first call overlaps the reading.
PrepareWriter = Callable[[], object]

_DIED = Failed("the process that read it died twice, perhaps for lack of memory")


class Workers(Protocol):
    def count(self) -> int:
        """Return how many batches can be read at once just now."""

    def submit(self, batch: Batch) -> Collect: ...

    def stop(self) -> None:
        """Abandon the batches that are under way."""


class LocalWorkers:
    """Worker processes on this machine, which reuse what the catalog has already decoded."""

    def __init__(self, catalog: Path, jobs: int) -> None:
        self._pool = Pool("catalog.ingest.worker", str(catalog), jobs=jobs)
        self._jobs = jobs

    def count(self) -> int:
        return self._jobs

    def submit(self, batch: Batch) -> Collect:
        request = pickle.dumps(batch)
        future = self._pool.submit(lambda worker: worker.ask(request))
        return lambda: pickle.loads(answer) if (answer := future.result()) else None

    def stop(self) -> None:
        self._pool.stop()


def read_here(batches: Iterable[Batch], catalog: Path) -> Results:
    from catalog.ingest.worker import BatchReader

    reader = BatchReader(catalog)
    for batch in batches:
        yield batch, reader.read(batch)


def read_in_workers(
    batches: Iterable[Batch], workers: Workers, prepare_writer: PrepareWriter
) -> Results:
    try:
        for batch, collect in submitted_ahead(batches, workers.submit, workers.count):
            prepare_writer()
            yield from collected(workers, batch, collect)
    finally:
        workers.stop()


def collected(workers: Workers, batch: Batch, collect: Collect) -> Results:
    """Yield a batch's result. If its worker died, yield one result for each of its models."""
    if result := collect():
        yield batch, result
        return
    # Trying each model alone tells whether one of them is the cause.
    for candidate in batch:
        yield [candidate], workers.submit([candidate])() or BatchResult([_DIED], {})
