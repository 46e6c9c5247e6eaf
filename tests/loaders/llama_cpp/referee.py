"""Asks llama.cpp's `llama-tokenize`, which loads only the vocabulary."""

import json
import os
import re
import resource
import shutil
import subprocess
from typing import NamedTuple

import pytest

PROGRAM = shutil.which("llama-tokenize")
needs_llama_cpp = pytest.mark.skipif(PROGRAM is None, reason="llama-tokenize is not on the PATH")

# An RWKV vocabulary that lacks a byte makes it fill memory without end.
_MOST_MEMORY = 2**31
_ROLE = re.compile(r"print_info: ([A-Z ]+?) token += (\d+) ")
_SPECIALS = re.compile(r"special tokens cache size = (\d+)")


class Answer(NamedTuple):
    ids: list[int] | None
    """None if it could not load the file or encode the text."""
    log: str

    @property
    def role_ids(self):
        found = {name.lower().replace(" ", "_"): int(i) for name, i in _ROLE.findall(self.log)}
        return {role: i for role, i in found.items() if role not in ("lf", "eog")}

    @property
    def stop_ids(self):
        return sorted(int(i) for name, i in _ROLE.findall(self.log) if name == "EOG")

    @property
    def special_count(self):
        return int(_SPECIALS.search(self.log)[1])


def encode(path, text, *options):
    """The program puts tokens round the text only if the file adds bos."""
    run = subprocess.run(
        [PROGRAM, "--model", path, "--stdin", "--ids", "--no-escape", *options],
        input=text.encode(),
        capture_output=True,
        env=os.environ | {"GGML_NO_BACKTRACE": "1", "OMP_NUM_THREADS": "1"},
        preexec_fn=_limit_resources,
    )
    ids = None if run.returncode else json.loads(run.stdout)
    return Answer(None if ids is None or -1 in ids else ids, run.stderr.decode(errors="replace"))


def _limit_resources():
    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
