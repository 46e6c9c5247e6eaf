"""Runs a command, and writes its time and memory as JSON: `stopwatch.py RESULT COMMAND...`.

It is a small process of its own because a child's peak memory starts at its parent's, and the
benchmark holds plans of 100,000 models.
"""

import json
import os
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_SECONDS_BETWEEN_LOOKS = 0.25


def main(result: str, command: list[str]) -> None:
    peaks: dict[int, int] = {}
    start = time.perf_counter()
    pid = os.posix_spawnp(command[0], command, os.environ)
    threading.Thread(target=_watch, args=(pid, peaks), daemon=True).start()
    _, status, usage = os.wait4(pid, 0)
    measured = {
        "seconds": time.perf_counter() - start,
        "status": os.waitstatus_to_exitcode(status),
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_bytes": max([usage.ru_maxrss * 1024, *peaks.values()]),
        "process_peaks": list(peaks.values()),
    }
    Path(result).write_text(json.dumps(measured))


def _watch(pid: int, peaks: dict[int, int]) -> None:
    """The kernel reports only the largest process at the end, so each is looked at as it runs."""
    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        _note_peaks(pid, peaks)


def _note_peaks(pid: int, peaks: dict[int, int]) -> None:
    with suppress(OSError):  # It has just ended.
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            peaks[pid] = int(peak[1]) * 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                _note_peaks(int(child), peaks)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
