"""The benchmarks of `tokcat check` on one folder."""

import sys
from functools import partial
from pathlib import Path

from benchmarks.agreement import agree
from benchmarks.programs import tokcat
from benchmarks.report import Result, at_most
from benchmarks.timing import run
from benchmarks.workspace import Workspace, require

_LOAD = """
import sys
from transformers import AutoTokenizer
AutoTokenizer.from_pretrained(sys.argv[1], local_files_only=True, trust_remote_code=False)
"""


def without_template(space: Workspace) -> Result:
    return _one_folder(space, space.plain_model, "no chat template")


def with_template(space: Workspace) -> Result:
    return _one_folder(space, space.chat_model, "with a chat template")


def _one_folder(space: Workspace, folder: Path, kind: str) -> Result:
    require("transformers")
    load = partial(run, sys.executable, "-P", "-c", _LOAD, folder)
    # Each side runs once before it is timed, which also warms the cache.
    load()
    findings = tokcat("check", folder, "--format", "json", worst_status=1).json()
    errors = [each["rule"] for each in findings if each["severity"] == "error"]
    agree("a folder that AutoTokenizer loads", {"errors": errors}, {"errors": []})
    ours, loading = space.in_turns([lambda program: program("check", folder, worst_status=1)], load)
    work = f"`check` of {folder.name}, {kind}"
    return Result(
        [at_most(work, ours, "loading it with AutoTokenizer", loading.each, times=0.3)], []
    )
