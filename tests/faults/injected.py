"""Faults that a test plants in the processes it starts. Each strikes at an exact point."""

import io
import os
import resource
import signal
import sqlite3
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path


def _on_statement(callback):
    connect = sqlite3.connect

    def traced(*args, **kwargs):
        connection = connect(*args, **kwargs)
        connection.set_trace_callback(callback)
        return connection

    sqlite3.connect = traced


def _on_open(callback):
    sys.addaudithook(lambda event, args: event == "open" and callback(str(args[0])))


def _append(log, line):
    with open(log, "a") as stream:
        print(line, file=stream)


def log_statements(log):
    """Record the first word of each statement."""
    _on_statement(lambda statement: _append(log, statement.split()[0].lower()))


def log_opened(folder, log):
    _on_open(lambda path: path.startswith(folder) and _append(log, path))


def kill_at_statement(number):
    numbers = count()
    _on_statement(lambda _: next(numbers) == number and os.kill(os.getpid(), signal.SIGKILL))


def trace_statements(log):
    """Runs no Python code while SQLite runs, because that would swallow a Ctrl-C."""
    raw = io.FileIO(log, "a")
    _on_statement(io.TextIOWrapper(raw, "utf-8", write_through=True).write)


def mark_at_call(function, mark):
    """Leave the mark when a function that is written in C is first called."""

    def watch(frame, event, called):
        if event == "c_call" and called.__qualname__ == function:
            sys.setprofile(None)
            Path(mark).touch()

    sys.setprofile(watch)


def mark_at_python_call(function, mark):
    def watch(frame, event, _):
        if event == "call" and frame.f_code.co_name == function:
            sys.setprofile(None)
            Path(mark).touch()

    sys.setprofile(watch)


def hang_on_opening(folder, mark):
    """Block as a read from a disk that has stopped answering does."""

    def hang(path):
        if path.startswith(folder):
            Path(mark).touch()
            time.sleep(3600)

    _on_open(hang)


def kill_on_opening(folder, once_mark=None):
    def kill(path):
        if path.startswith(folder) and not (once_mark and os.path.exists(once_mark)):
            if once_mark:
                Path(once_mark).touch()
            os.kill(os.getpid(), signal.SIGKILL)

    _on_open(kill)


def print_at_start(text):
    print(text, flush=True)


def put_in_import_path(folder):
    """Put an object on the import path where Python wants text, as notebooks do."""
    sys.path.append(Path(folder))


def set_in_sys(name, value):
    setattr(sys, name, value)


def fail_to_import(module):
    sys.modules[module] = None


def remove_working_folder():
    with suppress(FileNotFoundError):
        os.rmdir(os.getcwd())


def limit_file_size(size, fatal=False):
    """A write past the limit fails as on a full disk, or else kills in the middle of the write."""
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    if fatal:
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


def limit_memory_and_time(memory, seconds):
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
