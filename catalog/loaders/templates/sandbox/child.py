"""The process in which templates run, under the operating system's limits on time and memory."""

import faulthandler
import marshal
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from msgspec.structs import astuple

from catalog.core.workers.pipe import given_end
from catalog.loaders.templates.sandbox import limits
from catalog.loaders.templates.sandbox.engine import run
from catalog.loaders.templates.sandbox.rendered import Failure, Rendered

if sys.platform == "win32":

    def _prepare() -> None:
        pass

    def _limit_memory(size: int) -> None:
        pass

    def _limit_time(seconds: float) -> None:
        faulthandler.cancel_dump_traceback_later()
        if seconds:
            # This is time on the clock, which a busy machine stretches.
            faulthandler.dump_traceback_later(seconds * 5, exit=True)

else:
    import resource

    _INHERITED_MEMORY, _HIGHEST_MEMORY = resource.getrlimit(resource.RLIMIT_AS)

    def _prepare() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        faulthandler.disable()
        # The default action ends the process even in the middle of native code.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])

    def _limit_memory(size: int) -> None:
        if not size or 0 <= _INHERITED_MEMORY < size:
            size = _INHERITED_MEMORY
        with suppress(ValueError, OSError):  # macOS refuses.
            resource.setrlimit(resource.RLIMIT_AS, (size, _HIGHEST_MEMORY))

    def _limit_time(seconds: float) -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)


def serve() -> None:
    _prepare()
    with given_end() as parent, suppress(EOFError, OSError):
        while True:
            program, contexts, now = marshal.loads(parent.recv_bytes())
            size = sum(len(context or "") for context in contexts)
            _limit_memory(limits.MEMORY + size * limits.MEMORY_PER_CHARACTER)
            for rendered in _run_each(program, contexts, datetime.fromisoformat(now)):
                failure = rendered.failure
                answer = rendered.text, astuple(failure) if failure else None, rendered.generated
                parent.send_bytes(marshal.dumps(answer))
                if failure and failure.kind == "ran away":
                    break
            _limit_memory(0)


def _run_each(program: str, contexts: list[str | None], now: datetime) -> Iterator[Rendered]:
    # The contexts share the basic allowance of time, or a template could use nearly all of it on
    # each.
    spare = limits.SECONDS
    for context in contexts:
        if context is None:
            yield Rendered(failure=Failure("unsupported", "its variables are not JSON data"))
            continue
        steps = _steps_allowed(context)
        allowed, started = spare + steps / limits.FUEL_PER_SECOND, time.process_time()
        _limit_time(allowed)
        rendered = run(program, context, now, fuel=limits.FUEL + steps)
        _limit_time(0)
        spare = min(limits.SECONDS, max(0, allowed - time.process_time() + started))
        yield rendered


def _steps_allowed(context: str) -> int:
    """Return the fuel that a context earns. Real templates search all turns from each turn."""
    objects = context.count('{"') + 1
    steps = (
        len(context) * limits.FUEL_PER_CHARACTER
        + objects * limits.FUEL_PER_OBJECT
        + objects**2 * limits.FUEL_PER_PAIR
    )
    return min(steps, limits.MOST_FUEL)
