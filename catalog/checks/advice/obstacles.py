"""Turns what stops a version of transformers into a finding."""

from catalog.checks.advice.fixes import Fix, advice, fix_by
from catalog.core.documents import File
from catalog.core.model import Diagnostic, Severity
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import V4, V5, Obstacle, Versions, named


def severity_for(model: ModelFacts, versions: Versions) -> Severity:
    """Return how grave it is that these versions fail. Version 5 is the referee."""
    if versions >= V5:
        return "error"
    return "info" if versions == V4 and model.needs_version_5 else "warning"


def diagnostic_for(model: ModelFacts, obstacle: Obstacle, fix: Fix | None = None) -> Diagnostic:
    """Return the finding for an obstacle. `fix` replaces the obstacle's own edits and advice."""
    severity = severity_for(model, obstacle.versions)
    message = f"{obstacle.reason}, so {named(obstacle.versions)} cannot {obstacle.prevents}."
    if fix is None and obstacle.edits:
        before = f"{obstacle.advice}, or " if obstacle.advice else ""
        fix = fix_by(model, obstacle.edits, "unsafe", before=before)
    return Diagnostic(
        file=obstacle.file,
        key=obstacle.key,
        message=(f"{message} The model needs transformers 5 anyway.")
        if severity == "info"
        else message,
        severity=severity,
        **(fix or advice(obstacle.advice)),
    )


def who_needs(model: ModelFacts, file: File) -> str:
    """Return a sentence on which versions need a file, with a space before it, or else nothing."""
    versions = model.loaders.opening(file)
    if versions == V4 and (key := model.loaders.v4.converting_key):
        return f" Since {key} is set, transformers 4 needs {file.name}."
    return f" Loading the tokenizer in {named(versions)} needs {file.name}." if versions else ""


def who_reads_spare(model: ModelFacts, name: str) -> str:
    """Return a sentence on who goes by a file that transformers 5 does without."""
    v4 = model.loaders.v4
    if v4.converting_key and name in v4.files:
        return (
            f"Since {v4.converting_key} is set, transformers 4 takes its ids from {name}, but "
            "transformers 5 does not."
        )
    return f"AutoTokenizer ignores {name}, but other loaders read it."
