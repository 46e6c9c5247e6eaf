"""Tracks our tasks on the user's executor, warns of long waits, and never shuts it down."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from typing import Any

from catalog.core.text import printable
from catalog.core.workers.cores import usable_cores
from catalog.errors import CatalogError
from catalog.ingest.executor.cluster import RESUMABLE, Cluster

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.25
_QUIET_SECONDS = 60.0


class WorkerLost(Exception):
    """A task's worker died each time that the executor tried it. Other tasks can still run."""


class Futures:
    def __init__(self, executor: Executor, jobs: int | None) -> None:
        self._executor = executor
        self._cluster = Cluster.behind(executor)
        # An Executor has no public way to tell its size. The standard ones keep it here.
        self._jobs: int | None = jobs or getattr(executor, "_max_workers", None)
        self._pending: set[Future[Any]] = set()

    def count(self) -> int:
        """Return how many tasks can run at once just now."""
        return self._jobs or (self._cluster.threads() if self._cluster else usable_cores())

    def submit(self, function: Callable[[bytes], object], argument: bytes) -> Future[Any]:
        with self._translating_errors():
            future = self._executor.submit(function, argument)
        self._pending.add(future)
        return future

    def take_result(self, future: Future[Any]) -> Any:
        """Wait for a task's result, and forget the task.

        Raise WorkerLost, BrokenExecutor, the task's ImportError, or else CatalogError.
        """
        self._wait(future)
        self._pending.remove(future)
        with self._translating_errors():
            return future.result()

    def wait_for_all(self) -> None:
        for future in self._pending:
            self._wait(future)

    def cancel(self) -> None:
        while self._pending:
            self._pending.pop().cancel()

    def _wait(self, future: Future[Any]) -> None:
        since, patience = time.monotonic(), _QUIET_SECONDS
        # `wait` alone misses a future that was cancelled and that no worker will ever take up.
        while not future.done() and not wait([future], _POLL_SECONDS).done:
            if self._cluster:
                self._cluster.check()
            if time.monotonic() - since > patience:
                _log.warning("No worker has answered for a batch in %d s. Still waiting.", patience)
                patience *= 2
        if future.cancelled():
            if self._cluster:
                self._cluster.check()
            raise CatalogError(f"The executor cancelled the reading. {RESUMABLE}")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (BrokenExecutor, ImportError):
            raise
        except Exception as error:
            if self._cluster:
                if self._cluster.is_lost_worker(error):
                    raise WorkerLost from error
                self._cluster.check()
            cause = f"The executor failed: {error!r:.300}."
            raise CatalogError(printable(f"{cause} {RESUMABLE}")) from error
