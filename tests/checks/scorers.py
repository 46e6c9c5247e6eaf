"""Runs a scorer on this checkout, whichever `tokcat` is installed."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def run_scorer(scorer, scratch, *options):
    # A scorer takes the path of one program, with no arguments.
    tokcat = scratch / "tokcat"
    tokcat.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m catalog "$@"\n')
    tokcat.chmod(0o755)
    return subprocess.run(
        [sys.executable, scorer, "--tokcat", tokcat, *options],
        env={**os.environ, "PYTHONPATH": str(CHECKOUT)},
        capture_output=True,
        text=True,
    )
