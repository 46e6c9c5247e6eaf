"""The results as Markdown."""

import os
import platform
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from benchmarks.timing import Timing

_PACKAGES = ("tokenizer-catalog", "sqlalchemy", "typer", "transformers", "tokenizers", "duckdb")


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool

    def __str__(self) -> str:
        return f"| {self.work} | {self.ours} | {self.peer} | {self.ratio} |"

    @property
    def verdict(self) -> str:
        return f"Target {'met' if self.met else 'MISSED'} ({self.target}): {self}"


@dataclass(frozen=True)
class Result:
    rows: list[Row]
    notes: list[str]


def faster(work: str, ours: Timing, peer: str, seconds: float, *, times: float) -> Row:
    ratio = seconds / ours.seconds
    cells = duration(ours.seconds), f"{peer}: {duration(seconds)}"
    return Row(work, *cells, f"{ratio:.2f}× faster", f"{times}× faster", ratio >= times)


def at_most(work: str, ours: Timing, peer: str, seconds: float, *, times: float) -> Row:
    ratio = ours.seconds / seconds
    cells = duration(ours.seconds), f"{peer}: {duration(seconds)}"
    target = "under 1×" if times == 1 else f"at most {times}×"
    return Row(work, *cells, f"{ratio:.2f}×", target, ratio < times)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.{1 + (seconds < 10)}f} s"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.{int(size < 1e7)}f} MB"


def markdown(results: list[Result], scale: float, repeat: int) -> Iterator[str]:
    yield "| work | ours | peer | ratio |"
    yield "|---|--:|---|--:|"
    yield from (str(row) for result in results for row in result.rows)
    yield ""
    yield (
        "- Times are wall times of whole processes, start-up included, with a warm page cache."
        " tokcat and its peers take turns; each figure is the median of the rounds that"
        f" start within 3 minutes, {repeat} at most."
    )
    for row in (row for result in results for row in result.rows if not row.met):
        yield f"- **Missed its target** ({row.target}): {row.work}."
    if scale != 1:
        yield f"- This run had `--scale {scale:g}`. The targets are meant for a scale of 1."
    yield from dict.fromkeys(f"- {note}" for result in results for note in result.notes)
    yield f"- Hardware: {_hardware()}."
    yield f"- Versions: {', '.join(_versions())}."


def _hardware() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{named[1] if named else platform.machine()}, {len(os.sched_getaffinity(0))} cores,"
        f" {memory / 2**30:.0f} GiB of memory, {platform.system()} {platform.release()}"
    )


def _versions() -> Iterator[str]:
    yield f"Python {platform.python_version()}"
    yield f"SQLite {sqlite3.sqlite_version}"
    for package in _PACKAGES:
        try:
            yield f"{package} {metadata.version(package)}"
        except metadata.PackageNotFoundError:
            continue
