"""Starts workers as they are needed, and replaces those that die.

The workers are plain subprocesses. Those of `multiprocessing` would either fork an open SQLite
connection or run the caller's script again, and they outlive a parent that is killed.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Generic, TypeVar

from catalog.core.text import printable
from catalog.core.workers.pipe import start_with_end
from catalog.errors import CatalogError

T = TypeVar("T")

_SERVE = "try: from {} import serve\nexcept Exception: raise SystemExit(1)\nserve()"
# PYTHONINSPECT would keep a failed worker alive. PYTHONWARNINGS can turn a tokenizer library's
# warning into an error.
_NOT_PASSED_ON = ("PYTHONINSPECT", "PYTHONWARNINGS")
_STARTS_TRIED = 2
_IMPORT_SECONDS = 30
_POLL_SECONDS = 0.25


class Worker:
    """A subprocess that answers on its own pipe, so that nothing it prints passes for an answer."""

    def __init__(self, command: list[str], quiet: bool) -> None:
        self._pipe, its_end = Pipe()
        with its_end:
            self.process = start_with_end(
                its_end.fileno(),
                command,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL if quiet else None,
                env=_environment(),
            )
        self._has_started = False

    def has_started(self) -> bool:
        """Wait until the worker says that it is ready, or dies."""
        try:
            self._has_started = self._has_started or bool(self._pipe.recv_bytes())
        except (EOFError, OSError):
            self.close()
        return self._has_started

    def ask(self, request: bytes) -> bytes | None:
        """Send a request and return the answer, or None if the worker died."""
        try:
            self._pipe.send_bytes(request)
            return self._pipe.recv_bytes()
        except (EOFError, OSError):
            self.close()
            return None

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._pipe.close()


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
            for worker in self._busy:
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
            self._cannot_start = self._cannot_start or self._why_it_cannot_start(
                worker.process.returncode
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
        # A frozen program would run itself again, and start workers in turn.
        if not sys.executable or getattr(sys, "frozen", False):
            self._cannot_start = "this program has no Python to run (sys.executable)"
        if not self._cannot_start:
            try:
                return Worker(
                    [*_python(_SERVE.format(self._module)), *self._arguments], self._quiet
                )
            except OSError as error:
                self._cannot_start = f"{sys.executable}: {error.strerror}"
        raise self._start_error()

    def _why_it_cannot_start(self, status: int) -> str:
        """Repeat the import to get its error. Workers hide it, or each would print it."""
        with suppress(OSError, subprocess.TimeoutExpired):
            stderr = subprocess.run(
                _python(f"import {self._module}"),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=_environment(),
                timeout=_IMPORT_SECONDS,
                check=False,
            ).stderr
            if lines := stderr.decode(errors="replace").strip().splitlines():
                return lines[-1][:300].rstrip(".")
        return f"{sys.executable} ended with status {status}"

    def _start_error(self) -> CatalogError:
        cause = f"No worker process can start: {self._cannot_start}."
        return CatalogError(printable(f"{cause} Only `ingest --jobs 1` can do without them."))


def _python(code: str) -> list[str]:
    # -P keeps the current folder, which may be a model's, off the import path.
    return [sys.executable, "-P", "-c", code]


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _NOT_PASSED_ON}
    return kept | {"PYTHONPATH": os.pathsep.join(_import_path())}


def _import_path() -> list[str]:
    """Return `sys.path` and this package's folder, which only the parent may have had on it."""
    home = str(Path(__file__).resolve().parents[3])
    # Python itself ignores an entry that is not text, such as a Path.
    return [entry for entry in sys.path if isinstance(entry, str) and os.path.isabs(entry)] + [home]
