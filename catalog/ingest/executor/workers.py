"""Sends batches to an executor, and reads on this machine whatever its workers cannot."""

import logging
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import select

from catalog.core.text import printable, storable
from catalog.core.vocabulary import Vocabulary
from catalog.core.workers.futures import Futures, WorkerLost
from catalog.db.engine import Database
from catalog.db.load import load_merges, load_vocabulary
from catalog.db.tables import merge_list, vocabulary
from catalog.ingest.executor.reading import (
    Answer,
    Part,
    PartName,
    Task,
    read_failure,
    read_task,
    short_fingerprint,
)
from catalog.ingest.pool import Batch, Collect, Workers, collected
from catalog.ingest.results import BatchResult

_log = logging.getLogger(__name__)


class _PartMissing(Exception):
    """An answer left out a vocabulary or merge list that the catalog no longer has."""


class ExecutorWorkers:
    """An executor's workers, with `local` to fall back on."""

    def __init__(self, futures: Futures, catalog: Path, local: Workers) -> None:
        self._futures = futures
        self._local = local
        self._database = Database(catalog)
        self._writer_has = set(map(short_fingerprint, self._stored_fingerprints()))
        self._is_broken = False
        self._hosts_warned_of: set[str] = set()

    def count(self) -> int:
        return (self._local if self._is_broken else self._futures).count()

    def submit(self, batch: Batch) -> Collect:
        if not self._is_broken:
            try:
                return partial(self._collect, batch, self._send(Task(batch, self._writer_has)))
            except BrokenExecutor:
                self._note_broken()
        return self._local.submit(batch)

    def stop(self) -> None:
        self._local.stop()

    def _send(self, task: Task) -> Future[Any]:
        return self._futures.submit(read_task, task)

    def _collect(self, batch: Batch, future: Future[Any]) -> BatchResult | None:
        try:
            try:
                return self._result(batch, future)
            except _PartMissing:
                return self._result(batch, self._send(Task(batch, writer_has=set())))
        except BrokenExecutor:
            self._note_broken()
            return self._local.submit(batch)()
        except WorkerLost:
            # A dying worker fails all its tasks. The retries must run alone to find the cause.
            self._futures.wait_for_all()
            return None

    def _result(self, batch: Batch, future: Future[Any]) -> BatchResult:
        host, answer = self._futures.take_result(future)
        read = answer.result(self._load_stored)
        self._writer_has.update(short_fingerprint(fingerprint) for _, fingerprint in answer.parts)
        return self._retry_locally(batch, host, answer, read) if answer.read_failures else read

    def _stored_fingerprints(self) -> list[str]:
        if not self._database.exists():
            return []
        both = select(vocabulary.c.fingerprint).union(select(merge_list.c.fingerprint))
        with self._database.read() as connection:
            return list(connection.scalars(both))

    def _load_stored(self, name: PartName) -> Part:
        """Load a whole part, so that a model can be stored even if the part is freed first."""
        kind, fingerprint = name
        load = load_vocabulary if kind is Vocabulary else load_merges
        if self._database.exists():
            with self._database.read() as connection:
                if part := load(connection, fingerprint):
                    return part
        raise _PartMissing

    def _retry_locally(
        self, batch: Batch, host: str, answer: Answer, read: BatchResult
    ) -> BatchResult:
        """Read the failed models on this machine, which listed them and whose result counts."""
        failed = [batch[at] for at in answer.read_failures]
        results, decodes = list(read.results), dict(read.decodes)
        indexes = iter(answer.read_failures)
        for candidates, again in collected(self._local, failed, self._local.submit(failed)):
            decodes |= again.decodes
            for candidate, result in zip(candidates, again.results, strict=True):
                results[at := next(indexes)] = result
                if not read_failure(candidate, result):
                    self._warn_of_host(host, candidate.path, answer.read_failures[at])
        return BatchResult(results, decodes)

    def _warn_of_host(self, host: str, path: str, cause: str) -> None:
        if host not in self._hosts_warned_of:
            self._hosts_warned_of.add(host)
            what = printable(storable(f"The worker on {host} could not read {path} ({cause})."))
            _log.warning(
                "%s Such models are read here instead, which is slower. Every worker should reach "
                "the store by the same path or address, with credentials of its own.",
                what,
            )

    def _note_broken(self) -> None:
        if not self._is_broken:
            self._is_broken = True
            _log.warning(
                "The executor is broken, as it is once a process of its pool has died. "
                "The remaining models are read without it."
            )
