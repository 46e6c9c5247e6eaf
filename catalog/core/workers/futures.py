"""Tracks our tasks on the user's executor, warns of long waits, and never shuts it down."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from catalog.core.reader_version import release
from catalog.core.text import printable
from catalog.core.workers.calls import pickled_call
from catalog.core.workers.cluster import Cluster
from catalog.core.workers.cores import usable_cores
from catalog.errors import CatalogError

T = TypeVar("T")

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.25
_QUIET_SECONDS = 60.0
_SAME_RELEASE = "Give every worker the tokcat, tokenizers and Jinja2 that are here, and restart it."


class WorkerLost(Exception):
    """A task's worker died each time that the executor tried it. Other tasks can still run."""


class Futures:
    def __init__(self, executor: Executor, jobs: int | None, advice: str) -> None:
        self._executor = executor
        self._advice = advice
        self._cluster = Cluster.behind(executor, advice)
        # An Executor has no public way to tell its size. The standard ones keep it here.
        self._jobs: int | None = jobs or getattr(executor, "_max_workers", None)
        self._pending: set[Future[Any]] = set()

    def count(self) -> int:
        """Return how many tasks can run at once just now."""
        return self._jobs or (self._cluster.threads() if self._cluster else usable_cores())

    def submit(self, function: Callable[[T], object], task: T) -> Future[Any]:
        call = pickled_call(function, task)
        with self._translating_errors():
            future = self._executor.submit(pickle.loads, call)
        self._pending.add(future)
        return future

    def take_result(self, future: Future[Any]) -> tuple[str, Any]:
        """Wait for a task, forget it, and return the name of its host and its result.

        Raise WorkerLost, BrokenExecutor, or else CatalogError.
        """
        self._wait(future)
        self._pending.remove(future)
        with self._translating_errors():
            host, theirs, result = future.result()
        if theirs != (ours := release()):
            cause = f"The worker on {host} has another release of tokcat ({theirs}, not {ours})."
            raise CatalogError(printable(f"{cause} {_SAME_RELEASE}"))
        return host, result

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
            raise CatalogError(f"The executor cancelled the reading. {self._advice}".rstrip())

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor:
            raise
        except ImportError as error:
            cause = f"A worker has another release of tokcat, or none ({error})."
            raise CatalogError(printable(f"{cause} {_SAME_RELEASE}")) from error
        except Exception as error:
            if self._cluster:
                if self._cluster.is_lost_worker(error):
                    raise WorkerLost from error
                self._cluster.check()
            cause = f"The executor failed: {error!r:.300}."
            raise CatalogError(printable(f"{cause} {self._advice}".rstrip())) from error
