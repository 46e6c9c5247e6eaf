"""Carries a call to an executor's worker, which makes it only if it has the caller's release."""

import pickle
import socket
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from catalog.core.reader_version import release

T = TypeVar("T")


def pickled_call(function: Callable[[T], object], task: T) -> bytes:
    """Return bytes that make the call when they are unpickled.

    The executor gets only `pickle.loads` and these bytes. So a scheduler needs nothing
    installed, and a worker that lacks this module fails inside its task and not before it.
    """
    return pickle.dumps(_Call(run, (release(), pickle.dumps((function, task)))))


def run(callers_release: str, request: bytes) -> tuple[str, str, Any]:
    """Return this host's name, its release, and the result, which is None if the releases differ.

    Other releases call this function, so keep its name, its arguments and that refusal.
    """
    if callers_release != release():
        return socket.gethostname(), release(), None
    function, task = pickle.loads(request)
    return socket.gethostname(), release(), function(task)


@dataclass(frozen=True)
class _Call:
    function: Callable[..., object]
    arguments: tuple[object, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments
