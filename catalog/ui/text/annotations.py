"""Findings as the workflow commands of GitHub Actions, and as a SARIF 2.1.0 log."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from catalog.checks.project.places import FileLine
from catalog.core.text import printable, storable
from catalog.records import Finding, Rule

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def github_lines(placed: Iterable[tuple[Finding, FileLine | None]]) -> Iterator[str]:
    for finding, place in placed:
        properties = {"title": f"tokcat ({finding.rule})"}
        if place:
            properties["file"] = printable(storable(place.file.as_posix()))
            properties["line"] = str(place.line)
        listed = ",".join(f"{k}={value.translate(_IN_PROPERTY)}" for k, value in properties.items())
        level = "notice" if finding.severity == "info" else finding.severity
        yield f"::{level} {listed}::{_full_message(finding).translate(_IN_MESSAGE)}"


def sarif_log(
    placed: Sequence[tuple[Finding, FileLine | None]], rules: Iterable[Rule]
) -> dict[str, Any]:
    broken = {finding.rule for finding, _ in placed}
    driver = {
        "name": "tokcat",
        "version": version("tokenizer-catalog"),
        "rules": [_sarif_rule(rule) for rule in rules if rule.name in broken],
    }
    run = {"tool": {"driver": driver}, "results": [_sarif_result(*pair) for pair in placed]}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _full_message(finding: Finding) -> str:
    """Return the message with its model, file and fix, since a job's log shows nothing else."""
    where = ": ".join(filter(None, [finding.model, finding.file, finding.key]))
    return f"{printable(f'{where}: {finding.message}')}\nFix: {printable(finding.fix)}"


def _sarif_rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": _sarif_text(rule.summary),
        "fullDescription": _sarif_text(rule.consequence),
        "help": _sarif_text(f"{rule.explanation}\nFix: {rule.fix}"),
        "defaultConfiguration": {"level": _sarif_level(rule.severity)},
    }


def _sarif_result(finding: Finding, place: FileLine | None) -> dict[str, Any]:
    location: dict[str, Any] = {"logicalLocations": [{"name": finding.model, "kind": "module"}]}
    if place:
        file = place.file
        uri = (
            file.as_uri()
            if file.is_absolute()
            else quote(file.as_posix(), errors="surrogateescape")
        )
        location["physicalLocation"] = {
            "artifactLocation": {"uri": uri},
            "region": {"startLine": place.line},
        }
    return {
        "ruleId": finding.rule,
        "level": _sarif_level(finding.severity),
        "message": _sarif_text(_full_message(finding)),
        "locations": [location],
    }


def _sarif_level(severity: str) -> str:
    return "note" if severity == "info" else severity


def _sarif_text(text: str) -> dict[str, str]:
    """Escape a text, since in SARIF `{0}` is a placeholder and `[a](b)` a link."""
    if "](" in text:
        text = re.sub(r"[][\\]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}
