"""Connects to a Dask cluster, and notices when its scheduler or its workers are gone."""

import logging
import sys
import threading
import time
import warnings
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any, Self

from catalog.core.text import printable
from catalog.core.workers.cluster_versions import refuse_other_versions, scheduler_versions
from catalog.errors import CatalogError, UsageError

_log = logging.getLogger(__name__)
_ASK_EVERY_SECONDS = 1.0
_CLOSE_SECONDS = 5.0
_VERSIONS_SECONDS = 5.0
# A nanny replaces a worker within this time, and that is not worth a warning.
_QUIETLY_EMPTY_SECONDS = 5.0
_EMPTY_TIMEOUT = "distributed.scheduler.no-workers-timeout"
_EMPTY_SECONDS_BY_DEFAULT = 60.0
_CONNECT_TIMEOUT = "distributed.comm.timeouts.connect"


@contextmanager
def connected(address: str) -> Iterator[Executor]:
    """Connect to a scheduler. On exit, drop the remaining tasks and leave the cluster running."""
    from distributed import Client
    from distributed.versions import VersionMismatchWarning

    limit = _seconds(_CONNECT_TIMEOUT)
    versions = None
    # If the scheduler cannot be asked, connecting says why.
    with suppress(Exception):
        brief = min(limit or _VERSIONS_SECONDS, _VERSIONS_SECONDS)
        versions = _within(brief, partial(scheduler_versions, address, brief))
    refuse_other_versions(f"The Dask scheduler at {address}", versions)
    try:
        # Dask warns of every package that differs, though tasks use few of them.
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            client = _within(limit, partial(Client, address, name="tokcat", set_as_default=False))
    except ValueError as error:
        cause = f"'{address}' is no address of a Dask scheduler, like tcp://host:8786: {error}"
        raise UsageError(printable(cause)) from error
    except Exception as error:
        why = f": {error}" if str(error) else f" within {limit:g} s"
        cause = f"No Dask scheduler answers at {address}{why}. Check the address, and that it runs."
        raise CatalogError(printable(cause)) from error
    with _without_client_logs(client):
        try:
            yield client.get_executor(pure=False)
        finally:
            with suppress(OSError, CancelledError):
                client.close(timeout=_CLOSE_SECONDS)


def _within(seconds: float | None, call: Callable[[], Any]) -> Any:
    """Call in a daemon thread. Dask's timeout misses a server that accepts and says nothing."""
    with ThreadPool(1) as thread:
        return thread.apply_async(call).get(seconds)


@contextmanager
def _without_client_logs(client: Any) -> Iterator[None]:
    """Silence the client's thread, which logs a traceback for each transfer that is cut short."""

    async def this_thread() -> int:
        return threading.get_ident()

    def is_from_another_thread(record: logging.LogRecord) -> bool:
        return record.thread != client_thread

    client_thread: int = client.sync(this_thread)
    with ExitStack() as filters:
        # The filter of a logger does not apply to those below it.
        for log in map(logging.getLogger, list(logging.root.manager.loggerDict)):
            log.addFilter(is_from_another_thread)
            filters.callback(log.removeFilter, is_from_another_thread)
        yield


class Cluster:
    def __init__(self, client: Any, advice: str) -> None:
        self._client = client
        self._advice = advice
        self._address = client.scheduler.address if client.scheduler else "its address"
        self._threads = 0
        self._asked_at = -_ASK_EVERY_SECONDS
        self._empty_since: float | None = None
        self._warned = False
        self._workers: set[str] = set()
        self._check_versions()

    @classmethod
    def behind(cls, executor: Executor, advice: str) -> Self | None:
        """Return the cluster of an executor from `Client.get_executor`, or None for any other."""
        client = getattr(executor, "_client", None)
        distributed = sys.modules.get("distributed")
        is_dask = distributed and isinstance(client, distributed.Client)
        return cls(client, advice) if is_dask else None

    @staticmethod
    def is_lost_worker(error: Exception) -> bool:
        from distributed import KilledWorker

        return isinstance(error, KilledWorker)

    def threads(self) -> int:
        """Count the workers' threads. Raise CatalogError if the scheduler is gone."""
        if self._client.status != "running":
            raise self._gone()
        if time.monotonic() - self._asked_at >= _ASK_EVERY_SECONDS:
            try:
                by_worker = self._client.nthreads(callback_timeout=_seconds(_CONNECT_TIMEOUT))
            except Exception as error:
                raise self._gone() from error
            if not self._workers.issuperset(by_worker):
                self._check_versions()
            self._threads, self._asked_at = sum(by_worker.values()), time.monotonic()
            self._empty_since = None if self._threads else self._empty_since or self._asked_at
        return self._threads

    def check(self) -> None:
        """Raise CatalogError if the scheduler is gone, or has had no workers for too long."""
        self.threads()
        if self._empty_since is None:
            return
        waited = self._asked_at - self._empty_since
        limit = _seconds(_EMPTY_TIMEOUT) or _EMPTY_SECONDS_BY_DEFAULT
        empty = f"The Dask cluster at {self._address} has no workers"
        if waited > limit:
            raise CatalogError(f"{empty}, and none came in {limit:g} s. {self._advice}".rstrip())
        if waited > min(_QUIETLY_EMPTY_SECONDS, limit / 2) and not self._warned:
            self._warned = True
            _log.warning("%s. Waiting up to %g s for one.", empty, limit)

    def _check_versions(self) -> None:
        try:
            versions = _within(_VERSIONS_SECONDS, self._client.get_versions)
        except Exception:  # A busy worker may not answer, and a lost scheduler is noticed later.
            return
        self._workers.update(versions["workers"])
        refuse_other_versions(f"The Dask scheduler at {self._address}", versions["scheduler"])
        for address, its_versions in versions["workers"].items():
            refuse_other_versions(f"The Dask worker at {address}", its_versions)

    def _gone(self) -> CatalogError:
        cause = f"The Dask scheduler at {self._address} no longer answers."
        return CatalogError(f"{cause} {self._advice}".rstrip())


def _seconds(setting: str) -> float | None:
    from dask.config import get
    from dask.utils import parse_timedelta

    seconds: float | None = parse_timedelta(get(setting, None))
    return seconds
