"""The long run: every edit of each kind of GGUF file, judged by llama.cpp."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.loaders.llama_cpp.files import SOUND
from tests.loaders.llama_cpp.mutation import run
from tests.loaders.llama_cpp.referee import PROGRAM


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.loaders.llama_cpp", description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=SOUND, default=list(SOUND))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--edits", type=int, help="how many for each kind (default: all)")
    options = parser.parse_args()
    if PROGRAM is None:
        return "llama-tokenize is not on the PATH"
    tested, failed = Counter(), Counter()
    for kind in options.kinds:
        with tempfile.TemporaryDirectory() as folder:
            counts, faults = run(kind, Path(folder), options.seed, options.edits)
        tested += counts
        for claim, edit in faults:
            failed[claim] += 1
            print(f"disproved: {claim}: {edit}", flush=True)
    print(f"{tested.pop('edits')} edits")
    for claim, count in sorted(tested.items()):
        print(f"{claim}: {count - failed[claim]} of {count}")
    return int(bool(failed))


sys.exit(main())
