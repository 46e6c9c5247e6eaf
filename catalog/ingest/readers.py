"""Chooses who reads: this process, processes of our own, the caller's executor or a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from catalog.core.arguments import check_numbers
from catalog.core.candidate import Candidate
from catalog.core.extras import require_extra
from catalog.core.workers.cores import usable_cores
from catalog.errors import UsageError
from catalog.ingest.batches import BATCH_BYTES, in_batches, work_in
from catalog.sources.remote import is_in_this_process

if TYPE_CHECKING:
    from catalog.ingest.pool import Results

# It is called with the number of candidates read, and with their total once that is known.
OnProgress = Callable[[int, int | None], None]

# The walk runs this far ahead, which gives the progress bar a total for all but huge trees.
_LOOK_AHEAD = 20_000
_MOST_JOBS_BY_DEFAULT = 16


class Readers:
    def __init__(
        self,
        jobs: int | None = None,
        executor: Executor | None = None,
        dask: str | None = None,
        progress: OnProgress | None = None,
    ) -> None:
        check_numbers(least=1, jobs=jobs)
        if dask is not None:
            if executor is not None:
                raise UsageError("executor and dask each say who reads. Give only one.")
            if not dask.strip():
                raise UsageError("The Dask scheduler's address is empty. Give tcp://host:port.")
            require_extra("dask", "distributed", "Reading on a Dask cluster")
        self._jobs = jobs
        self._executor = executor
        self._dask = dask
        self._progress = progress or (lambda done, total: None)

    def read(self, candidates: Iterator[Candidate], catalog: Path) -> "Results":
        """Yield each batch with its result, in order. Closing the generator stops the work."""
        ahead = list(islice(candidates, _LOOK_AHEAD))
        if not ahead:
            return
        done, total = 0, len(ahead) if len(ahead) < _LOOK_AHEAD else None
        self._progress(done, total)
        batches = in_batches(chain(ahead, candidates))
        with closing(self._start(batches, ahead, catalog)) as results:
            for batch, result in results:
                yield batch, result
                done += len(batch)
                self._progress(done, total)

    def _start(
        self, batches: Iterable[Sequence[Candidate]], ahead: Sequence[Candidate], catalog: Path
    ) -> "Results":
        from catalog.ingest.pool import LocalWorkers, read_here, read_in_workers

        if any(is_in_this_process(candidate.path) for candidate in ahead):
            return read_here(batches, catalog)
        if self._dask is not None or self._executor is not None:
            return self._read_in_executor(batches, catalog)
        jobs = self._jobs or _jobs_by_default()
        if jobs > 1 and len(ahead) > 1 and sum(map(work_in, ahead)) > BATCH_BYTES:
            return read_in_workers(batches, LocalWorkers(catalog, jobs))
        return read_here(batches, catalog)

    def _read_in_executor(self, batches: Iterable[Sequence[Candidate]], catalog: Path) -> "Results":
        from catalog.ingest.executor.cluster import connected
        from catalog.ingest.executor.futures import Futures
        from catalog.ingest.executor.workers import ExecutorWorkers
        from catalog.ingest.pool import LocalWorkers, read_in_workers

        given = self._executor
        with connected(self._dask or "") if given is None else nullcontext(given) as executor:
            local = LocalWorkers(catalog, _jobs_by_default())
            workers = ExecutorWorkers(Futures(executor, self._jobs), catalog, local)
            yield from read_in_workers(batches, workers)


def _jobs_by_default() -> int:
    return min(usable_cores(), _MOST_JOBS_BY_DEFAULT)
