"""Chooses who reads: this process, processes of our own, the caller's executor or a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from catalog.core.candidate import Candidate
from catalog.core.workers.cores import jobs_by_default
from catalog.core.workers.executors import Executors
from catalog.ingest.batches import BATCH_BYTES, in_batches, work_in
from catalog.sources.remote import is_in_this_process

if TYPE_CHECKING:
    from catalog.ingest.pool import PrepareWriter, Results

# It is called with the number of candidates read, and with their total once that is known.
OnProgress = Callable[[int, int | None], None]

# The walk runs this far ahead, which gives the progress bar a total for all but huge trees.
_LOOK_AHEAD = 20_000
# Without a bar, it only has to show whether there is work for more than one process.
_SHORT_LOOK_AHEAD = 1_000
_RESUMABLE = "What is stored so far is kept, and the next ingest goes on from there."


class Readers:
    def __init__(self, executors: Executors, progress: OnProgress | None = None) -> None:
        self._executors = executors
        self._progress = progress or (lambda done, total: None)
        self._look_ahead = _LOOK_AHEAD if progress else _SHORT_LOOK_AHEAD

    def read(
        self, candidates: Iterator[Candidate], catalog: Path, prepare_writer: "PrepareWriter"
    ) -> "Results":
        """Yield each batch with its result, in order. Closing the generator stops the work."""
        ahead = list(islice(candidates, self._look_ahead))
        if not ahead:
            return
        done, total = 0, len(ahead) if len(ahead) < self._look_ahead else None
        self._progress(done, total)
        batches = in_batches(chain(ahead, candidates))
        with closing(self._start(batches, ahead, catalog, prepare_writer)) as results:
            for batch, result in results:
                yield batch, result
                done += len(batch)
                self._progress(done, total)

    def _start(
        self,
        batches: Iterable[Sequence[Candidate]],
        ahead: Sequence[Candidate],
        catalog: Path,
        prepare_writer: "PrepareWriter",
    ) -> "Results":
        from catalog.ingest.pool import LocalWorkers, read_here, read_in_workers

        if any(is_in_this_process(candidate.path) for candidate in ahead):
            return read_here(batches, catalog)
        if self._executors.is_given:
            return self._read_in_executor(batches, catalog, prepare_writer)
        jobs = self._executors.jobs or jobs_by_default()
        if jobs > 1 and len(ahead) > 1 and sum(map(work_in, ahead)) > BATCH_BYTES:
            return read_in_workers(batches, LocalWorkers(catalog, jobs), prepare_writer)
        return read_here(batches, catalog)

    def _read_in_executor(
        self, batches: Iterable[Sequence[Candidate]], catalog: Path, prepare_writer: "PrepareWriter"
    ) -> "Results":
        from catalog.ingest.executor.workers import ExecutorWorkers
        from catalog.ingest.pool import LocalWorkers, read_in_workers

        with self._executors.futures(_RESUMABLE) as futures:
            local = LocalWorkers(catalog, jobs_by_default())
            yield from read_in_workers(
                batches, ExecutorWorkers(futures, catalog, local), prepare_writer
            )
