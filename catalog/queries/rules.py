"""Lists the rules of `check`."""

from catalog.checks.registry import rules_by_name
from catalog.core.arguments import one_of
from catalog.records import Rule
from catalog.results import Listing


def rules(name: str | None) -> Listing[Rule]:
    known = rules_by_name()
    chosen = known if name is None else [one_of("rule", name, known)]
    return Listing([known[each].page() for each in chosen])
