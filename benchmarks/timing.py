"""Times commands as real processes, start-up included."""

import fnmatch
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
FEWEST_ROUNDS = 3
SECONDS_FOR_MORE_ROUNDS = 30


class CommandFailed(Exception):
    """A command did not give an answer."""


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    """The total for the process and its workers."""
    peak_bytes: int
    """The peak resident memory of the largest of them."""
    process_peaks: list[int]
    """The peak memory of each process as last seen while it ran, the parent's first."""
    output: bytes

    @property
    def total_peak_bytes(self) -> int:
        """The sum of each process's peak."""
        return max(sum(self.process_peaks), self.peak_bytes)

    def json(self) -> Any:
        return json.loads(self.output)


@dataclass(frozen=True)
class Timing:
    runs: list[Run]
    earlier: "Timing | None" = None
    """The same work in the same rounds, done by an earlier commit."""

    @property
    def each(self) -> list[float]:
        """The seconds of each round."""
        return [run.seconds for run in self.runs]

    @property
    def seconds(self) -> float:
        return statistics.median(self.each)

    @property
    def cpu_seconds(self) -> float:
        return statistics.median(run.cpu_seconds for run in self.runs)

    @property
    def last(self) -> Run:
        return self.runs[-1]


def run(*command: object, worst_status: int = 0, **variables: str) -> Run:
    words = [str(word) for word in command]
    # An installed package has its bytecode; a checkout must be allowed to get it too.
    env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        result, output = Path(folder, "result"), Path(folder, "output")
        with output.open("wb") as stdout:
            ended = subprocess.run(
                [sys.executable, "-I", "-S", _HERE / "stopwatch.py", result, *words],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
                env=env | variables,
            )
        measured = json.loads(result.read_text()) if result.exists() else {"status": -1}
        status = measured.pop("status")
        # A traceback has status 1 too, but comes with no answer.
        if not 0 <= status <= worst_status or (status and not output.stat().st_size):
            said = ended.stderr.decode(errors="replace")[-2_000:]
            raise CommandFailed(f"`{shlex.join(words)}` failed:\n{said}")
        return Run(**measured, output=output.read_bytes())


def peer(name: str, argument: object) -> Run:
    return run(sys.executable, "-P", _HERE / "peers" / f"{name}.py", argument)


def interleave(
    repeat: int, *contenders: Callable[[], Run], fewest: int = FEWEST_ROUNDS
) -> list[Timing]:
    """Time the commands in turns, so that load slows all alike. Long work gets fewer rounds."""
    rounds: list[list[Run]] = []
    spent = 0.0
    while len(rounds) < repeat and (len(rounds) < fewest or spent < SECONDS_FOR_MORE_ROUNDS):
        rounds.append([contender() for contender in contenders])
        spent += sum(run.seconds for run in rounds[-1])
    return [Timing(list(runs)) for runs in zip(*rounds, strict=True)]


def scaled(loop: Timing, times: float) -> list[float]:
    """Return what each round would take with a longer loop, and the same start-up."""
    return [each.seconds + each.json()["loop_seconds"] * (times - 1) for each in loop.runs]


def start_up_and_loop(loop: Timing) -> tuple[float, float]:
    """Split a peer's time into its start-up and its loop over the folders, which it reports."""
    looping = statistics.median(each.json()["loop_seconds"] for each in loop.runs)
    return loop.seconds - looping, looping


def warm(root: Path, only: str = "*") -> int:
    """Reads a tree into the page cache, so that the first to run does not pay for the disk."""
    size = 0
    for folder, _, names in os.walk(root):
        paths = (os.path.join(folder, name) for name in fnmatch.filter(names, only))
        for path in filter(os.path.isfile, paths):
            with open(path, "rb", buffering=0) as file:
                while chunk := file.read(1 << 20):
                    size += len(chunk)
    return size
