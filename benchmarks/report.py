"""The results as Markdown."""

import os
import platform
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from statistics import median

from benchmarks.timing import FEWEST_ROUNDS, SECONDS_FOR_MORE_ROUNDS, Timing

_PACKAGES = (
    *("tokenizer-catalog", "sqlalchemy", "typer"),
    *("transformers", "torch", "tokenizers", "duckdb"),
)


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool
    earlier: str = ""
    """The time of an earlier commit for the same work, and ours as a multiple of it."""

    def __str__(self) -> str:
        return f"| {self.work} | {self.ours} | {self.peer} | {self.ratio} |"

    @property
    def verdict(self) -> str:
        outcome = "met" if self.met else "MISSED"
        return f"Target {outcome} ({self.target}): {self} {self.earlier}".rstrip()


@dataclass(frozen=True)
class Result:
    rows: list[Row]
    notes: list[str]


def faster(work: str, ours: Timing, peer: str, theirs: list[float], *, times: float) -> Row:
    ratio = median(theirs) / ours.seconds
    cells = duration(ours.seconds), f"{peer}: {duration(median(theirs))}"
    shown = f"{ratio:.2f}× faster{spread(theirs, ours.each)}"
    return Row(work, *cells, shown, f"{times}× faster", ratio >= times, _beside_earlier(ours))


def at_most(work: str, ours: Timing, peer: str, theirs: list[float], *, times: float) -> Row:
    ratio = ours.seconds / median(theirs)
    cells = duration(ours.seconds), f"{peer}: {duration(median(theirs))}"
    shown = f"{ratio:.2f}×{spread(ours.each, theirs)}"
    target = "under 1×" if times == 1 else f"at most {times}×"
    return Row(work, *cells, shown, target, ratio < times, _beside_earlier(ours))


def spread(above: list[float], below: list[float], form: str = ".2f") -> str:
    """Return the lowest and the highest of the rounds' own ratios. One round has no spread."""
    ratios = [a / b for a, b in zip(above, below, strict=True)]
    return f" ({min(ratios):{form}}–{max(ratios):{form}})" if len(ratios) > 1 else ""


def _beside_earlier(ours: Timing) -> str:
    if not (earlier := ours.earlier):
        return ""
    ratio = ours.seconds / earlier.seconds
    return f"{duration(earlier.seconds)}: {ratio:.2f}×{spread(ours.each, earlier.each)}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.{1 + (seconds < 10)}f} s"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.{int(size < 1e7)}f} MB"


def markdown(results: list[Result], scale: float, repeat: int, earlier: str = "") -> Iterator[str]:
    rows = [row for result in results for row in result.rows]
    compared = any(row.earlier for row in rows)
    yield "| work | ours | peer | ratio |" + f" against {earlier} |" * compared
    yield "|---|--:|---|--:|" + "--:|" * compared
    yield from (str(row) + f" {row.earlier} |" * compared for row in rows)
    yield ""
    yield (
        "- Times are wall times of whole processes, start-up included, with a warm page cache."
        f" tokcat and its peers take turns for {min(FEWEST_ROUNDS, repeat)} rounds, and for up to"
        f" {repeat} if they start within {SECONDS_FOR_MORE_ROUNDS} s or read the real folders. Each"
        " time is a median. After a ratio come the lowest and the highest of the rounds' own"
        " ratios; a ratio without them is from one run."
    )
    if compared:
        yield (
            f"- The last column has the time of {earlier} in the same rounds, and ours as a"
            " multiple of it. It is empty where that commit was not timed or cannot do the work."
        )
    for row in rows:
        if not row.met:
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
