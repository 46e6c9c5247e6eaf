"""The loaders that say whether a folder loads, and which ids it gives."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

V4, V5, TOKENIZERS = "transformers 4", "transformers 5", "tokenizers"
V4_PYTHON = "TOKCAT_TEST_TRANSFORMERS_4"
_QUIET_AND_OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "TRANSFORMERS_VERBOSITY": "critical",
    "TOKENIZERS_PARALLELISM": "false",
    # Otherwise tiktoken remembers a file by its path, and every mutant has the same path.
    "TIKTOKEN_CACHE_DIR": "",
}


class Judgement(NamedTuple):
    problem: str | None = None
    """Why the folder does not load, or cannot encode every text."""
    vocabulary: dict[str, int] | None = None
    ids: list[list[list[int]]] | None = None
    """Of each text without special tokens, then of each with them."""


class _Process:
    """Starts when first asked, and again after a folder has killed it."""

    def __init__(self, python):
        self._command = [python, "-I", Path(__file__).with_name("judge_process.py")]
        self._running = None

    def send(self, **request):
        self._running = self._running or subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=os.environ | _QUIET_AND_OFFLINE,
        )
        print(json.dumps(request, default=str), file=self._running.stdin, flush=True)

    def receive(self):
        if line := self._running.stdout.readline():
            return Judgement(**json.loads(line))
        self.close()
        return Judgement("the process died")

    def close(self):
        if self._running:
            with suppress(BrokenPipeError), self._running:
                self._running.kill()
        self._running = None


class Judges:
    """transformers 5 and tokenizers, and transformers 4 if a variable names its Python."""

    def __init__(self):
        pythons = {V5: sys.executable, V4: os.environ.get(V4_PYTHON)}
        self._processes = {name: _Process(python) for name, python in pythons.items() if python}
        self.versions = tuple(self._processes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes.values():
            process.close()

    def judge(self, folder, texts):
        """By the name of each judge."""
        for process in self._processes.values():
            process.send(library="transformers", folder=folder, texts=texts)
        judged = {name: process.receive() for name, process in self._processes.items()}
        self._processes[V5].send(library=TOKENIZERS, folder=folder, texts=texts)
        return judged | {TOKENIZERS: self._processes[V5].receive()}

    def save(self, version, folder, to):
        """Load a folder and save it elsewhere. Returns whether that worked."""
        self._processes[version].send(folder=folder, to=to)
        return self._processes[version].receive().problem is None
