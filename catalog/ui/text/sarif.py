"""Findings as a SARIF 2.1.0 log that GitHub's code scanning accepts.

GitHub refuses a whole log for one result without a file, or with a URI that is neither relative
nor `file:`.
"""

import gzip
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from xxhash import xxh3_64_hexdigest

from catalog.checks.project.places import FileLine
from catalog.core.serialize.json_text import write_object
from catalog.records import Finding, Rule
from catalog.ui.text.annotations import full_message

MOST_RESULTS = 25_000
MOST_GZIPPED_BYTES = 10_000_000
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"

Placed = Sequence[tuple[Finding, FileLine]]


def sarif_log(placed: Placed, rules: Sequence[Rule]) -> bytes:
    broken = {finding.rule for finding, _ in placed}
    driver = {
        "name": "tokcat",
        "version": version("tokenizer-catalog"),
        "rules": [_rule(rule) for rule in rules if rule.name in broken],
    }
    run = {"tool": {"driver": driver}, "results": list(_results(placed))}
    write_object(log := io.BytesIO(), {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})
    return log.getvalue()


def log_within_limits(placed: Placed, rules: Sequence[Rule]) -> tuple[bytes, int]:
    """Return a log of the first findings that is not too large for GitHub, and their number."""
    kept = min(len(placed), MOST_RESULTS)
    while True:
        log = sarif_log(placed[:kept], rules)
        if len(log) <= MOST_GZIPPED_BYTES or len(gzip.compress(log, 6)) <= MOST_GZIPPED_BYTES:
            return log, kept
        kept = kept * 3 // 4


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": _text(rule.summary),
        "fullDescription": _text(rule.consequence),
        "help": _text(f"{rule.explanation}\nFix: {rule.fix}"),
        "defaultConfiguration": {"level": _level(rule.severity)},
    }


def _results(placed: Placed) -> Iterator[dict[str, Any]]:
    seen: Counter[str] = Counter()
    for finding, (file, line, exists) in placed:
        is_outside = file.is_absolute()
        uri = file.as_uri() if is_outside else quote(file.as_posix(), errors="surrogateescape")
        location = {
            "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}},
            "logicalLocations": [{"name": finding.model, "kind": "module"}],
        }
        result = {
            "ruleId": finding.rule,
            "level": _level(finding.severity),
            "message": _text(full_message(finding)),
            "locations": [location],
        }
        # GitHub follows an alert from run to run by this. Its upload action works it out for a
        # file of the checkout, and warns of any that is given.
        if is_outside or not exists:
            digest = xxh3_64_hexdigest(ascii((uri, finding.rule, finding.key)).encode())
            seen[digest] += 1
            result["partialFingerprints"] = {"primaryLocationLineHash": f"{digest}:{seen[digest]}"}
        yield result


def _level(severity: str) -> str:
    return "note" if severity == "info" else severity


def _text(text: str) -> dict[str, str]:
    """Escape a text, since in SARIF `{0}` is a placeholder and `[a](b)` a link."""
    if "](" in text:
        text = re.sub(r"[][\\]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}
