"""Keeps the one child process in which this process's templates run.

Fuel does not stop everything: some templates overflow MiniJinja's stack, or spend for ever in one
operation. They end only the child, which the next call replaces.
"""

import atexit
import json
import marshal
import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from catalog.core.workers.worker import Worker, start_worker, why_it_cannot_start
from catalog.loaders.templates.sandbox import limits
from catalog.loaders.templates.sandbox.rendered import Failure, Rendered

_CHILD = "catalog.loaders.templates.sandbox.child"
if sys.platform == "win32":
    _TIMED_OUT = 1  # This is the status that faulthandler ends a process with.
else:
    _TIMED_OUT = -signal.SIGPROF


class _Process:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._worker: Worker | None = None

    def start(self) -> None:
        with self._lock, suppress(OSError):  # `run` tries again, and reports it.
            self._living_worker()

    def run(
        self, program: str, contexts: Sequence[Mapping[str, Any]], now: datetime
    ) -> list[Rendered]:
        found: list[Rendered] = []
        for batch in _batches(contexts):
            with self._lock:
                try:
                    found += self._ask(marshal.dumps((program, batch, now.isoformat())), len(batch))
                except OSError as error:
                    cause = f"no process can start to render it: {error.strerror or error}"
                    found.append(Rendered(failure=Failure("unsupported", cause)))
                    break
                except BaseException:
                    # After Ctrl-C, the answers still to come would pass for those of the next call.
                    self.close()
                    raise
            if _ran_away(found[-1]):
                break
        return found + found[-1:] * (len(contexts) - len(found))

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def disown(self) -> None:
        """Leave the child to the process that this one was forked from."""
        if self._worker:
            self._worker.disown()
        self._lock, self._worker = threading.Lock(), None

    def _living_worker(self) -> Worker:
        if self._worker is None or self._worker.process.poll() is not None:
            self.close()
            self._worker = start_worker(_CHILD, quiet=True)
        return self._worker

    def _ask(self, request: bytes, count: int) -> Iterator[Rendered]:
        worker = self._living_worker()
        if not worker.has_started():
            raise OSError(why_it_cannot_start(_CHILD, worker.process.returncode))
        for index in range(count):
            answer = worker.receive() if index else worker.ask(request)
            if answer is None:
                timed_out = worker.process.returncode == _TIMED_OUT
                cause = "it takes too long" if timed_out else "it runs out of memory or stack"
                rendered = Rendered(failure=Failure("ran away", cause))
            else:
                text, failure, generated = marshal.loads(answer)
                rendered = Rendered(text, failure and Failure(*failure), generated)
            yield rendered
            if _ran_away(rendered):
                return


def _ran_away(rendered: Rendered) -> bool:
    return rendered.failure is not None and rendered.failure.kind == "ran away"


def _batches(contexts: Sequence[Mapping[str, Any]]) -> Iterator[list[str | None]]:
    """Yield the contexts as JSON, a few at a time, so that other threads get their turn."""
    batch: list[str | None] = []
    size = 0
    for context in contexts:
        try:
            batch.append(json.dumps(dict(context), ensure_ascii=False))
        except (TypeError, ValueError, RecursionError):
            batch.append(None)
        size += len(batch[-1] or "")
        if size >= limits.BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


PROCESS = _Process()
atexit.register(PROCESS.close)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=PROCESS.disown)
