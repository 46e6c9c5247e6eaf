"""Counts findings by rule, and decides which of them a reader should see first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from catalog.core.model import NOT_CHECKED, SEVERITIES
from catalog.records import Finding, RuleCount

# These say that files are not there, and nothing about the tokenizer in them. One clone without
# Git LFS gives dozens, which would bury the faults that nobody knows of yet.
ABSENT_FILE_RULES = ("lfs-pointer", "vocabulary-missing", NOT_CHECKED, "base-not-checked")


def counts_by_rule(found: Iterable[Finding]) -> list[RuleCount]:
    """Count each rule and severity: the gravest first, then the commonest, absent files last."""
    groups: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in found:
        groups[finding.rule, finding.severity].append(finding)
    return sorted(
        map(_count, groups.values()),
        key=lambda c: (
            SEVERITIES.index(c.severity),
            c.rule in ABSENT_FILE_RULES,
            -c.findings,
            c.rule,
        ),
    )


def _count(alike: list[Finding]) -> RuleCount:
    fixes = Counter(finding.fixable for finding in alike)
    models = len({finding.model for finding in alike})
    first = alike[0]
    return RuleCount(first.rule, first.severity, len(alike), models, fixes["safe"], fixes["unsafe"])


def gravest_first(found: Sequence[Finding]) -> list[int]:
    """Return the findings' positions, in the order in which to keep them when not all fit.

    Within a severity the rules take turns, so that a few places show as many kinds of fault as
    they can. A rule about absent files has one turn, and the rest of its findings come last.
    """
    rank = {(c.rule, c.severity): at for at, c in enumerate(counts_by_rule(found))}
    turns: Counter[int] = Counter()
    keys = []
    for finding in found:
        rule = rank[finding.rule, finding.severity]
        waits = turns[rule] > 0 and finding.rule in ABSENT_FILE_RULES
        keys.append((SEVERITIES.index(finding.severity), waits, turns[rule], rule))
        turns[rule] += 1
    return sorted(range(len(found)), key=keys.__getitem__)
