"""Runs tokcat as a real process, and waits for conditions, never for a length of time."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import pytest

ROOT = Path(__file__).resolve().parents[2]
DEADLINE_SECONDS = 120
_POWERS_OVER_FILES = "-dac_override,-dac_read_search"


@dataclass
class Ended:
    status: int
    out: str
    err: str


def wait_until(condition):
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "what the test waits for never happened"
        time.sleep(0.01)
    return found


def wait_for_statement(trace, text):
    wait_until(lambda: trace.exists() and text.encode() in trace.read_bytes())


def finish(process):
    """Workers share standard error, so this returns only once they have gone too."""
    out, err = process.communicate(timeout=DEADLINE_SECONDS)
    assert "Traceback" not in err, err
    return Ended(process.returncode, out, err)


def press_ctrl_c(process):
    """A terminal signals the whole process group."""
    os.killpg(process.pid, signal.SIGINT)


def _status(pid):
    """The state and the parent of a process."""
    with suppress(OSError):
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
        return state, int(parent)
    return "gone", None


def workers_of(process):
    if not os.path.exists("/proc/self/stat"):
        pytest.skip("there is no /proc in which to find the workers")
    pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return [pid for pid in pids if _status(pid)[1] == process.pid and is_running(pid)]


def is_running(pid):
    return _status(pid)[0] not in ("gone", "Z", "X")


def obeying_permissions():
    """What to put before a command so that file modes bind it, even as root."""
    if os.geteuid() != 0:
        return []
    prefix = ["setpriv", "--bounding-set", _POWERS_OVER_FILES, "--inh-caps", _POWERS_OVER_FILES]
    if not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("root ignores file modes, and setpriv cannot take that power away here")
    return prefix


@contextmanager
def write_lock_held(path):
    """Makes an ingest wait before its next write, for as long as the test needs."""
    with closing(sqlite3.connect(path, isolation_level=None, timeout=60)) as connection:
        connection.executescript("pragma foreign_keys = on; begin immediate")
        yield connection


class Launcher:
    def __init__(self, scratch, catalog):
        self._scratch = scratch
        self._catalog = catalog
        self._started = []

    def start(self, *args, fault=None, db=None, prefix=(), package=ROOT, module="catalog", **io):
        """`fault` is a function of `injected` and its arguments. The workers get it too."""
        paths = [package, ROOT]
        if fault:
            paths.insert(0, self._plant(*fault))
        environment = {
            **os.environ,
            "TOKCAT_DB": str(db or self._catalog),
            "PYTHONPATH": os.pathsep.join(map(str, paths)),
        }
        process = subprocess.Popen(
            [*prefix, sys.executable, "-m", module, *map(str, args)],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self._scratch, **io},
            text=True,
            env=environment,
            start_new_session=True,
            # A shell makes its background jobs, and so their children, ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self._started.append(process)
        return process

    def __call__(self, *args, **options):
        return finish(self.start(*args, **options))

    def stop_all(self):
        for process in self._started:
            with process:
                process.kill()

    def _plant(self, function, *arguments):
        folder = Path(mkdtemp(dir=self._scratch))
        plain = tuple(str(value) if isinstance(value, Path) else value for value in arguments)
        call = f"from {function.__module__} import {function.__name__} as plant\nplant(*{plain})\n"
        (folder / "sitecustomize.py").write_text(call)
        return folder
