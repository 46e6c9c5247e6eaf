"""What the catalog's verdicts claim, each held against what the judges say of a mutant."""

import re
from collections.abc import Callable
from typing import NamedTuple

from catalog import CatalogError
from tests.mutation.judges import TOKENIZERS, V5


class Claim(NamedTuple):
    cases: str
    failures: str
    applies: Callable
    """Whether a mutant puts the claim to the test."""
    fault: Callable
    """What the catalog says wrongly of such a mutant, if anything."""


def alarms(catalog, mutant):
    """The errors and warnings that the edit has brought."""

    def found(path):
        return [f for f in catalog.check(path) if f.severity != "info"]

    known = {(f.rule, f.message) for f in found(mutant.original.path)}
    return [f for f in found(mutant.edited.path) if (f.rule, f.message) not in known]


def names_version(finding, number):
    """Of a damaged file it is enough to say who needs it, although one may survive the damage."""
    if "transformers 4 and 5" in finding.message or "transformers looks for" in finding.message:
        return finding.rule in ("unreadable-file", "badly-saved-file")
    return bool(re.search(rf"(transformers|version) {number}", finding.message, re.IGNORECASE))


def _passes_check(catalog, mutant):
    said = alarms(catalog, mutant)
    problems = "; ".join(f"{judge}: {why[:110]}" for judge, why in mutant.refusals.items())
    if not said:
        return f"no finding; {problems}"
    if V5 in mutant.refusals and all(finding.severity != "error" for finding in said):
        return f"no error; {problems}"
    if any(not j.problem for name, j in mutant.edited.by.items() if name != TOKENIZERS):
        (version,) = mutant.refusals
        # A version that loads the folder and gives other ids may be named too.
        harms_both = any(witness.judge != TOKENIZERS for witness in mutant.witnesses())
        if not (harms_both or any(names_version(finding, version[-1]) for finding in said)):
            return f"the version is not named; {problems}"
    return None


def _is_identical(catalog, mutant):
    if catalog.diff(mutant.original.path, mutant.edited.path).verdict == "identical":
        return f"identical, but {next(mutant.witnesses())}"
    return None


def _is_yes(catalog, mutant):
    if catalog.compat(mutant.original.path, mutant.edited.path, use="data").verdict == "yes":
        return f"yes, but {next(mutant.plain_witnesses())}"
    return None


def _is_no(catalog, mutant):
    """An encoder is no draft even for itself, so only a new no counts."""
    paths = mutant.original.path, mutant.edited.path
    before, after = (catalog.compat(paths[0], path).verdicts for path in paths)
    new = (b for a, b in zip(before, after, strict=True) if b.verdict == "no" != a.verdict)
    return next((f"no for {v.use}: {v.reason}" for v in new), None)


CLAIMS = {
    "check": Claim(
        "cannot be loaded, or cannot encode",
        "pass check, or do not name the version",
        lambda mutant: bool(mutant.refusals),
        _passes_check,
    ),
    "diff": Claim(
        "give some text other ids",
        "are identical",
        lambda mutant: any(mutant.witnesses()),
        _is_identical,
    ),
    "compat": Claim(
        "split plain text otherwise",
        "get a yes",
        lambda mutant: any(mutant.plain_witnesses()),
        _is_yes,
    ),
    "harmless": Claim(
        "are harmless",
        "get a no",
        lambda mutant: mutant.harmless and not any(mutant.witnesses()),
        _is_no,
    ),
}


def faults(catalog, mutant, claims=CLAIMS):
    """For each of the named claims that a mutant tests, what is wrong, or None."""
    found = {}
    for name in claims:
        if CLAIMS[name].applies(mutant):
            try:
                found[name] = CLAIMS[name].fault(catalog, mutant)
            except CatalogError:
                found[name] = None  # To refuse a folder is to claim nothing of it.
    return found
