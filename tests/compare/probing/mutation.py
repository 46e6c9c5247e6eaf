"""Tries the probes on the edits of tests/mutation."""

from tests.mutation.folders import sound_folders
from tests.mutation.judges import V4
from tests.mutation.mutants import mutants_of

FOUND, MISSED = "found", "missed"
OUT_OF_REACH = "missed, but only transformers 4 shows it"
WRONGLY_PROVED = "a witness against identical or yes"


def outcomes(catalog, judges, scratch, seed, count, folders=None):
    """Yield each edit that changes ids with the probes' outcome, and any proof that they refute."""
    for name, files in sound_folders().items():
        if folders is None or name in folders:
            for mutant in mutants_of(name, files, judges, scratch, seed, count):
                if showing := {witness.judge for witness in mutant.witnesses()}:
                    yield from ((mutant, each) for each in _outcomes(catalog, mutant, showing))


def _outcomes(catalog, mutant, showing):
    pair = mutant.original.path, mutant.edited.path
    if catalog.diff(*pair, probe=True).witness is None:
        yield OUT_OF_REACH if showing == {V4} else MISSED
        return
    yield FOUND
    refutes_yes = catalog.compat(*pair) and not catalog.compat(*pair, probe=True)
    if refutes_yes or catalog.diff(*pair).verdict == "identical":
        yield WRONGLY_PROVED
