"""The process in which `Executors.map` runs tasks when it is given no executor."""

import os
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import TypeVar

from catalog.core.workers.pipe import given_end
from catalog.errors import CatalogError

T = TypeVar("T")
R = TypeVar("R")


def result_or_error(function: Callable[[T], R], task: T) -> R | CatalogError:
    """Return the task's own error as a value, so that it is not taken for the worker's."""
    try:
        return function(task)
    except CatalogError as error:
        return error


def serve() -> None:
    """Answer tasks until the pipe closes, which it does however the parent ends."""
    parent = given_end()
    requests: SimpleQueue[bytes] = SimpleQueue()

    # A task can take hours, so a thread listens meanwhile, and notices if the parent is killed.
    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                requests.put(parent.recv_bytes())
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        answer = result_or_error(*pickle.loads(requests.get()))
        with suppress(OSError):
            parent.send(answer)
