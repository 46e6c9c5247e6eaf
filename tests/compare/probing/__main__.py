"""Counts how many of the edits that change ids `diff --probe` finds a witness for."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from catalog import Catalog
from tests.compare.probing.mutation import FOUND, outcomes
from tests.mutation.judges import Judges


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.compare.probing", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--edits", type=int, default=100, help="how many for each folder")
    options, counts = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as temporary, Judges() as judges:
        scratch = Path(temporary)
        with Catalog(scratch / "unused.db") as catalog:
            for mutant, outcome in outcomes(catalog, judges, scratch, options.seed, options.edits):
                counts[outcome] += 1
                if outcome != FOUND:
                    print(f"{outcome}: {mutant.name}: {next(mutant.witnesses())}", flush=True)
    for outcome, count in counts.most_common():
        print(f"{count:6} {outcome}")


if __name__ == "__main__":
    main()
