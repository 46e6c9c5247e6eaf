"""Counts the cores that this process may use."""

import os

_MOST_JOBS_BY_DEFAULT = 16


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def jobs_by_default() -> int:
    return min(usable_cores(), _MOST_JOBS_BY_DEFAULT)
