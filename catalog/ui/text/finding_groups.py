"""Groups the findings that many models share, so that a report shows each group once."""

from collections import defaultdict
from collections.abc import Sequence

from catalog.core.model import SEVERITIES
from catalog.queries.check.triage import ABSENT_FILE_RULES, gravest_first
from catalog.records import Finding

_MANY_MODELS = 4


class Group(list[Finding]):
    """One finding, or the findings of one rule and severity that are shown as one."""

    def models(self) -> list[str]:
        return list(dict.fromkeys(finding.model for finding in self))

    def place(self) -> list[str]:
        """Return the file and the key, if all of the findings have the same."""
        one_place = len({(finding.file, finding.key) for finding in self}) == 1
        return list(filter(None, [self[0].file, self[0].key])) if one_place else []

    def has_one_message(self) -> bool:
        return len({finding.message for finding in self}) == 1

    def has_one_fix(self) -> bool:
        return len({(finding.fix, finding.fixable) for finding in self}) == 1


def grouped(found: Sequence[Finding], fold: bool) -> list[Group]:
    """Group the findings if `fold` is set. Within a severity, the largest groups come first."""
    if not fold:
        return [Group([finding]) for finding in found]
    would_bury = any(finding.rule not in ABSENT_FILE_RULES for finding in found)

    def key(f: Finding) -> object:
        if would_bury and f.rule in ABSENT_FILE_RULES:
            return f.severity, f.rule
        return f.severity, f.rule, f.message, f.rows and f.file

    alike: defaultdict[object, Group] = defaultdict(Group)
    for finding in found:
        alike[key(finding)].append(finding)
    many = {k: group for k, group in alike.items() if len(group.models()) >= _MANY_MODELS}
    rest = (Group([finding]) for finding in found if key(finding) not in many)
    return sorted(
        [*many.values(), *rest],
        key=lambda group: (SEVERITIES.index(group[0].severity), -len(group)),
    )


def gravest(groups: Sequence[Group], limit: int | None) -> list[Group]:
    """Return at most `limit` groups, in the order in which to keep them when not all fit."""
    return [groups[at] for at in gravest_first([group[0] for group in groups])[:limit]]
