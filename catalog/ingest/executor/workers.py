"""Has an executor's workers read, and trusts them for no more than they can know."""

import logging
import pickle
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from uuid import uuid4

from catalog.core.text import printable, storable
from catalog.errors import CatalogError
from catalog.ingest.executor.futures import Tasks, WorkerLost
from catalog.ingest.executor.stored_parts import StoredParts
from catalog.ingest.executor.task import (
    Answer,
    Errand,
    Part,
    PartName,
    doubt_about,
    mark_of,
    release,
)
from catalog.ingest.pool import Batch, Collect, Workers, collected
from catalog.ingest.worker import BatchResult

_log = logging.getLogger(__name__)
_SAME_RELEASE = "Give every worker the tokcat, tokenizers and Jinja2 that are here, and restart it."


class _PartMissing(Exception):
    """It was freed since the errand left, or the answer that carried it was lost."""


class ExecutorWorkers:
    """`here` reads what the executor cannot."""

    def __init__(self, tasks: Tasks, catalog: Path, here: Workers) -> None:
        self._tasks = tasks
        self._here = here
        self._stored = StoredParts(catalog)
        self._marks = set(map(mark_of, self._stored.fingerprints()))
        self._ingest = uuid4().hex
        self._errands = 0
        self._is_broken = False
        self._hosts_warned_of: set[str] = set()

    def count(self) -> int:
        return (self._here if self._is_broken else self._tasks).count()

    def submit(self, batch: Batch) -> Collect:
        if not self._is_broken:
            try:
                return partial(self._collect, batch, self._send(batch, self._marks))
            except BrokenExecutor:
                self._note_broken()
        return self._here.submit(batch)

    def stop(self) -> None:
        try:
            self._tasks.cancel()
        finally:
            self._here.stop()

    def _send(self, batch: Batch, writer_has: set[int] | None) -> int:
        self._errands += 1
        errand = Errand(self._ingest, self._errands, batch, writer_has)
        self._tasks.submit(errand.number, pickle.loads, errand.sealed())
        return errand.number

    def _collect(self, batch: Batch, number: int) -> BatchResult | None:
        try:
            try:
                return self._open(batch, number)
            except _PartMissing:
                return self._open(batch, self._send(batch, None))
        except BrokenExecutor:
            self._note_broken()
            return self._here.submit(batch)()
        except WorkerLost:
            # A worker takes all its tasks with it. A second try with no company blames no other.
            self._tasks.wait_for_all()
            return None

    def _open(self, batch: Batch, number: int) -> BatchResult:
        try:
            answer = self._answer(number)
            read = answer.open(self._find)
        finally:
            self._tasks.forget(number)
        self._marks.update(mark_of(fingerprint) for _, fingerprint in answer.parts)
        return self._settle_doubts(batch, answer, read) if answer.doubts else read

    def _answer(self, number: int) -> Answer:
        try:
            answer = self._tasks.result(number)
        except ImportError as error:
            cause = f"A worker has another release of tokcat, or none ({error})."
            raise CatalogError(printable(f"{cause} {_SAME_RELEASE}")) from error
        if isinstance(answer, Answer):
            return answer
        host, theirs = answer
        cause = f"The worker on {host} has another release of tokcat ({theirs}, not {release()})."
        raise CatalogError(printable(f"{cause} {_SAME_RELEASE}"))

    def _find(self, name: PartName, carrier: int | None) -> Part:
        part = self._carried(name, carrier) or self._stored.find(name)
        if part is None:
            raise _PartMissing
        return part

    def _carried(self, name: PartName, carrier: int | None) -> Part | None:
        """Errands run in any order, so the carrier may be a later one."""
        if carrier is None or not self._tasks.has(carrier):
            return None
        try:
            return self._answer(carrier).parts.get(name)
        except WorkerLost:
            return None

    def _settle_doubts(self, batch: Batch, answer: Answer, read: BatchResult) -> BatchResult:
        """This machine listed the files, so it has the last word on what cannot be read."""
        doubted = [batch[at] for at in answer.doubts]
        results, decodes = list(read.results), dict(read.decodes)
        places = iter(answer.doubts)
        for candidates, again in collected(self._here, doubted, self._here.submit(doubted)):
            decodes |= again.decodes
            for candidate, result in zip(candidates, again.results, strict=True):
                results[at := next(places)] = result
                if not doubt_about(candidate, result):
                    self._note_blind(answer.host, candidate.path, answer.doubts[at])
        return BatchResult(results, decodes)

    def _note_blind(self, host: str, path: str, cause: str) -> None:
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
