"""A subprocess that runs a module's `serve()`, and answers requests on a pipe."""

import os
import subprocess
import sys
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

from catalog.core.workers.pipe import start_with_end

# What a worker imports lives as long as it does, so the garbage collector need not look at it.
_SERVE = """import gc; gc.disable()
try: from {} import serve
except Exception: raise SystemExit(1)
gc.freeze(); gc.enable(); serve()"""
# PYTHONINSPECT would keep a failed worker alive. PYTHONWARNINGS can turn a tokenizer library's
# warning into an error.
_NOT_PASSED_ON = ("PYTHONINSPECT", "PYTHONWARNINGS")
_IMPORT_SECONDS = 30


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
        except OSError:
            self.close()
            return None
        return self.receive()

    def tell(self, request: bytes) -> None:
        """Send a request that has no answer. If the worker has died, the next `ask` says so."""
        with suppress(OSError):
            self._pipe.send_bytes(request)

    def receive(self) -> bytes | None:
        """Return the next answer, or None if the worker died."""
        try:
            return self._pipe.recv_bytes()
        except (EOFError, OSError):
            self.close()
            return None

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._pipe.close()

    def disown(self) -> None:
        """Let go of the worker in a fork of its parent, and leave it running."""
        self.process.returncode = 0
        self._pipe.close()


def start_worker(module: str, *arguments: str, quiet: bool) -> Worker:
    """Raise OSError, with the whole cause as its text, if no process can start."""
    # A frozen program would run itself again, and start workers in turn.
    if not sys.executable or getattr(sys, "frozen", False):
        raise OSError("this program has no Python to run (sys.executable)")
    try:
        return Worker([*_python(_SERVE.format(module)), *arguments], quiet)
    except OSError as error:
        raise OSError(f"{sys.executable}: {error.strerror}") from error


def why_it_cannot_start(module: str, status: int) -> str:
    """Repeat the import to get its error. Workers hide it, or each would print it."""
    with suppress(OSError, subprocess.TimeoutExpired):
        stderr = subprocess.run(
            _python(f"import {module}"),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=_environment(),
            timeout=_IMPORT_SECONDS,
            check=False,
        ).stderr
        if lines := stderr.decode(errors="replace").strip().splitlines():
            return lines[-1][:300].rstrip(".")
    return f"{sys.executable} ended with status {status}"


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
