"""Back ends that log in, as those for sftp and ftp do."""

import subprocess
import sys
from ftplib import error_perm, error_temp
from itertools import accumulate

import pytest
from fsspec.registry import _registry

from catalog.sources.buckets import logins
from tests.builders import write_model
from tests.faults.login_server import LoginFileSystem
from tests.faults.processes import ROOT
from tests.sources.helpers import refusals

# It waits until all the processes are ready, so that they log in together.
LIST_A_FOLDER = """
import sys, fsspec
from catalog.sources.discovery import discover
import catalog.sources.buckets.any_fsspec
fsspec.register_implementation("login", "tests.faults.login_server.LoginFileSystem")
print(flush=True)
input()
print(len(list(discover([sys.argv[1]]))))
"""


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGINS", str(tmp_path / "logins"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setitem(_registry, "login", LoginFileSystem)
    monkeypatch.setattr(logins, "_PAUSES_BEFORE_RETRY", (0, 0, 0))
    monkeypatch.setattr(logins._this_thread, "servers", set(), raising=False)
    LoginFileSystem.clear_instance_cache()
    return tmp_path / "logins"


@pytest.fixture
def store(tmp_path):
    for number in range(12):
        write_model(tmp_path / "store" / str(number))
    return f"login://{tmp_path}/store"


def test_a_process_logs_in_once(tokcat, log, store):
    assert tokcat("ingest", store, "--jobs", "1").stdout.startswith("12 added")
    assert log.read_text() == "+-"


def test_processes_take_turns_to_log_in(log, store):
    command = [sys.executable, "-c", LIST_A_FOLDER, store]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen(command, cwd=ROOT, **pipes) for _ in range(8)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.flush()
    assert [process.communicate()[0].strip() for process in processes] == [b"13"] * 8
    assert max(accumulate(1 if mark == "+" else -1 for mark in log.read_text())) <= 4


@pytest.mark.parametrize(
    ("error", "times", "tries", "cause"),
    [
        (ConnectionResetError(), 2, 3, None),
        (error_temp("421 Too many connections"), 9, 4, "fewer --jobs"),
        (error_temp("430 Invalid username or password"), 9, 1, "check its address and settings"),
        (error_perm("530 Login incorrect"), 9, 1, "check its address and settings"),
    ],
)
def test_only_a_dropped_login_is_tried_again(log, store, monkeypatch, error, times, tries, cause):
    calls, log_in = [], LoginFileSystem.__init__

    def unwilling(self, **options):
        calls.append(self)
        if len(calls) <= times:
            raise error
        log_in(self, **options)

    monkeypatch.setattr(LoginFileSystem, "__init__", unwilling)
    assert [cause in each.cause for each in refusals(store)] == [True] * bool(cause)
    assert len(calls) == tries
