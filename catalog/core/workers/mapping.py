"""Runs a function on many tasks in other processes, and here if one of those lets a task down."""

import logging
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar, cast

from catalog.core.text import printable, storable
from catalog.core.workers.ahead import submitted_ahead
from catalog.core.workers.futures import Futures, WorkerLost
from catalog.core.workers.pool import Pending, Pool
from catalog.core.workers.task_worker import result_or_error
from catalog.errors import CatalogError

T = TypeVar("T")
R = TypeVar("R")

_log = logging.getLogger(__name__)
_LOST = "A worker died, perhaps for lack of memory. Its work was done here instead."
_BROKEN = (
    "The executor is broken, as it is once a process of its pool has died. "
    "The remaining work is done without it."
)


def map_in_processes(function: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Iterator[R]:
    pool = Pool("catalog.core.workers.task_worker", jobs=jobs)
    fallback = _Fallback(function)

    def submit(task: T) -> Pending[bytes | None]:
        request = pickle.dumps((function, task))
        return pool.submit(lambda worker: worker.ask(request))

    try:
        for task, pending in submitted_ahead(tasks, submit, lambda: jobs):
            answer = pending.result()
            result = pickle.loads(answer) if answer else fallback(task, _LOST)
            if isinstance(result, CatalogError):
                raise result
            yield result
    finally:
        pool.stop()


def map_on_executor(
    function: Callable[[T], R], tasks: Iterable[T], futures: Futures
) -> Iterator[R]:
    fallback = _Fallback(function)

    def submit(task: T) -> Future[Any] | None:
        with suppress(BrokenExecutor):
            return futures.submit(partial(result_or_error, function), task)
        return None

    def collect(task: T, future: Future[Any] | None) -> R:
        if future is None:
            return fallback(task, _BROKEN)
        try:
            host, result = futures.take_result(future)
        except BrokenExecutor:
            return fallback(task, _BROKEN)
        except WorkerLost:
            return fallback(task, _LOST)
        if isinstance(result, CatalogError):
            return fallback(task, _failed_on(host, result), about=host)
        return cast(R, result)

    for task, future in submitted_ahead(tasks, submit, futures.count):
        yield collect(task, future)


def _failed_on(host: str, error: CatalogError) -> str:
    what = printable(storable(f"The worker on {host} failed ({str(error).rstrip('.')})."))
    return (
        f"{what} Such work is done here instead, which is slower. Every worker should reach the "
        "files by the same path or address, with credentials of its own."
    )


class _Fallback(Generic[T, R]):
    """Runs a task in this process. If that goes well, it warns, once for each subject."""

    def __init__(self, function: Callable[[T], R]) -> None:
        self._function = function
        self._warned_about: set[str] = set()

    def __call__(self, task: T, warning: str, about: str | None = None) -> R:
        result = self._function(task)
        if (subject := about or warning) not in self._warned_about:
            self._warned_about.add(subject)
            _log.warning("%s", warning)
        return result
