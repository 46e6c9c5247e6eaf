"""Keeps one finding for each cause.

One fault often shows in several ways. A misspelt pad token also has no embedding row, for example.
The finding about the cause is kept, and not the gravest, because only its fix is the right one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import Any, Generic, NamedTuple, TypeVar

from catalog.core.model import Cause, Diagnostic

Fault = TypeVar("Fault")


class Symptoms(NamedTuple, Generic[Fault]):
    """Faults that a rule reports unless a rule that it follows has reported their cause."""

    faults: Sequence[Fault]
    causes_of: Callable[[Fault], Iterable[Cause]]
    """Any one of a fault's causes explains it."""
    describe: Callable[[list[Fault]], Iterable[Diagnostic]]
    """Makes the findings for the faults that nothing explains, if there are any."""


Report = Diagnostic | Symptoms[Any]
"""What a rule yields."""


def unless_reported(diagnostic: Diagnostic, *causes: Cause) -> Report:
    """Mark a whole finding as a symptom of any of these causes."""
    return Symptoms([diagnostic], lambda _: causes, list)


def token_causes(tokens: Iterable[str]) -> frozenset[Cause]:
    return frozenset(Cause("token", token) for token in tokens)


def id_causes(ids: Iterable[int]) -> frozenset[Cause]:
    return frozenset(Cause("id", token_id) for token_id in ids)


def unexplained(found: Iterable[Report], reported: Set[Cause]) -> Iterator[Diagnostic]:
    """Yield a rule's findings, without the symptoms of causes that are already reported."""
    for each in found:
        if isinstance(each, Diagnostic):
            yield each
        elif left := [f for f in each.faults if reported.isdisjoint(each.causes_of(f))]:
            yield from each.describe(left)
