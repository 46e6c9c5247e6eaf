"""Holds the user's choice of who does the work: our processes, an executor or a Dask cluster."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, TypeVar

from catalog.core.arguments import check_numbers
from catalog.core.extras import require_extra
from catalog.errors import UsageError

if TYPE_CHECKING:
    from catalog.core.workers.futures import Futures

T = TypeVar("T")
R = TypeVar("R")


class Executors:
    def __init__(
        self, jobs: int | None = None, executor: Executor | None = None, dask: str | None = None
    ) -> None:
        check_numbers(least=1, jobs=jobs)
        if dask is not None:
            if executor is not None:
                raise UsageError("executor and dask each say who reads. Give only one.")
            if not dask.strip():
                raise UsageError("The Dask scheduler's address is empty. Give tcp://host:port.")
            require_extra("dask", "distributed", "Reading on a Dask cluster")
        self.jobs = jobs
        self.is_given = executor is not None or dask is not None
        self._executor = executor
        self._dask = dask

    def refuse_without(self, needed: str) -> None:
        """Refuse an executor or a cluster that would be given no work."""
        if self.is_given:
            given = "An executor" if self._dask is None else "--dask"
            raise UsageError(f"{given} is for reading a dataset. It needs {needed}.")

    def map(
        self, function: Callable[[T], R], tasks: Sequence[T], *, jobs: int
    ) -> Generator[R, None, None]:
        """Yield each task's result, in order. Closing the generator stops the work.

        The tasks run on the executor or cluster if one is given, and otherwise in `jobs` processes
        of our own. The function, the tasks and the results are pickled. A task may run twice.
        """
        from catalog.core.workers.mapping import map_in_processes, map_on_executor

        if self.is_given:
            with self.futures() as futures:
                yield from map_on_executor(function, tasks, futures)
        else:
            yield from map_in_processes(function, tasks, jobs)

    @contextmanager
    def futures(self, advice: str = "") -> Iterator["Futures"]:
        """Reach the given executor or cluster. `advice` ends the message if it fails midway."""
        from catalog.core.workers.cluster import connected
        from catalog.core.workers.futures import Futures

        given = self._executor
        with connected(self._dask or "") if given is None else nullcontext(given) as executor:
            futures = Futures(executor, self.jobs, advice)
            try:
                yield futures
            finally:
                futures.cancel()
