"""Starts workers as they are needed, and replaces those that die.

The workers are plain subprocesses. Those of `multiprocessing` would either fork an open SQLite
connection or run the caller's script again, and they outlive a parent that is killed.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Generic, TypeVar

from catalog.core.text import printable
from catalog.core.workers.worker import Worker, start_worker, why_it_cannot_start
from catalog.errors import CatalogError

T = TypeVar("T")

_STARTS_TRIED = 2
_POLL_SECONDS = 0.25


class Pending(Generic[T]):
    def __init__(self, future: Future[T]) -> None:
        self._future = future

    def result(self) -> T:
        """Wait for the result. Raise CatalogError if no worker can start."""
        # On Windows, Ctrl-C is noticed only between waits.
        while not self._future.done():
            wait([self._future], _POLL_SECONDS)
        return self._future.result()


class Pool:
    """Up to `jobs` processes that run a module's `serve()`, each driven by a thread here."""

    def __init__(self, module: str, *arguments: str, jobs: int, quiet: bool = False) -> None:
        self._module = module
        self._arguments = arguments
        self._cannot_start: str | None = None
        self._quiet = quiet
        self._threads = ThreadPoolExecutor(jobs)
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def submit(self, use: Callable[[Worker], T]) -> Pending[T]:
        """Call a function with a worker that nothing else uses until the function returns."""
        return Pending(self._threads.submit(self._run_on_worker, use))

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for worker in (*self._busy, *self._idle):
                worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._idle:
            self._idle.pop().close()

    def _run_on_worker(self, use: Callable[[Worker], T]) -> T:
        for _ in range(_STARTS_TRIED):
            with self._borrowed() as worker:
                if worker.has_started():
                    return use(worker)
        with self._lock:
            if self._stopped:
                raise CancelledError
            self._cannot_start = self._cannot_start or why_it_cannot_start(
                self._module, worker.process.returncode
            )
        raise self._start_error()

    @contextmanager
    def _borrowed(self) -> Iterator[Worker]:
        with self._lock:
            if self._stopped:
                raise CancelledError
            # A worker that died while idle must not be blamed on the next model.
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else self._new_worker()
            self._busy.add(worker)
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.remove(worker)
                self._idle.append(worker)

    def _new_worker(self) -> Worker:
        if not self._cannot_start:
            try:
                return start_worker(self._module, *self._arguments, quiet=self._quiet)
            except OSError as error:
                self._cannot_start = str(error)
        raise self._start_error()

    def _start_error(self) -> CatalogError:
        cause = f"No worker process can start: {self._cannot_start}."
        return CatalogError(printable(f"{cause} Only `ingest --jobs 1` can do without them."))
