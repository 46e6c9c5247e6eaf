"""Keeps workers busy, with a bounded number of tasks under way."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
P = TypeVar("P")

_TASKS_AHEAD_PER_WORKER = 2
# Some tasks are slow to run, and some results slow to use. With slack, neither side waits.
_TASKS_OF_SLACK = 16


def submitted_ahead(
    tasks: Iterable[T], submit: Callable[[T], P], count_workers: Callable[[], int]
) -> Iterator[tuple[T, P]]:
    """Yield each task with what `submit` returned, in order, once enough later ones are sent."""
    under_way: deque[tuple[T, P]] = deque()
    for task in tasks:
        under_way.append((task, submit(task)))
        while len(under_way) > count_workers() * _TASKS_AHEAD_PER_WORKER + _TASKS_OF_SLACK:
            yield under_way.popleft()
    while under_way:
        yield under_way.popleft()
