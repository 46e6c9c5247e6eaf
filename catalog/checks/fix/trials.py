"""Tries edits in memory, checks the result, and keeps those that make nothing worse."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from catalog.checks.fix import CannotFix
from catalog.checks.fix.draft import Draft
from catalog.core.decoding import DecodeCache
from catalog.core.edits import Edit, RenameKey, SaveCleanly
from catalog.core.model import Diagnostic
from catalog.sources.file_names import meaning_of

# One fix can uncover the next, but so many in a row mean that two rules undo each other.
_MOST_ROUNDS = 12
# A finding stays the same one when v5-only-config's fix renames its key.
_RENAMED: dict[str | None, str] = {"extra_special_tokens": "additional_special_tokens"}


class _Identity(NamedTuple):
    rule: str
    severity: str
    file: str | None
    key: str | None


class State(NamedTuple):
    draft: Draft
    diagnostics: tuple[Diagnostic, ...]


class Trials:
    def __init__(
        self,
        check: Callable[[Draft], tuple[Diagnostic, ...]],
        is_wanted: Callable[[Diagnostic], bool],
        cache: DecodeCache,
    ) -> None:
        """`check` returns a draft's findings, or raises CannotFix if it must not be kept."""
        self._check = check
        self._is_wanted = is_wanted
        self._cache = cache

    def best(self, state: State) -> tuple[State, list[tuple[Diagnostic, str]]]:
        """Apply each wanted fix that does no harm. Return the result and the refused fixes."""
        refused: list[tuple[Diagnostic, str]] = []
        for _ in range(_MOST_ROUNDS):
            wanted = list(filter(self._is_wanted, state.diagnostics))
            if len(wanted) > 1:
                with suppress(CannotFix):
                    state = self._attempt(state, wanted)
                    continue
            start, refused = state, []
            state = self._in_halves(state, list(dict.fromkeys(map(_identity, wanted))), refused)
            if state is start:
                break
        return state, refused

    def _in_halves(
        self, state: State, identities: list[_Identity], refused: list[tuple[Diagnostic, str]]
    ) -> State:
        """Fix the findings that cannot all be fixed together, and add those at fault to `refused`.

        Each attempt checks the whole model, so a half that is sound gets only one.
        """
        middle = len(identities) // 2
        for half in filter(None, (identities[:middle], identities[middle:])):
            if not (findings := self._wanted_among(state, half)):
                continue
            try:
                fixed = self._attempt(state, findings)
            except CannotFix as refusal:
                if len(half) == 1:
                    refused.append((findings[0], str(refusal)))
                    continue
            else:
                # Edits that fix nothing must not be kept for the sake of others that do.
                if len(half) == 1 or not self._wanted_among(fixed, half):
                    state = fixed
                    continue
            state = self._in_halves(state, half, refused)
        return state

    def _wanted_among(self, state: State, identities: Iterable[_Identity]) -> list[Diagnostic]:
        among = set(identities)
        return [d for d in state.diagnostics if _identity(d) in among and self._is_wanted(d)]

    def _attempt(self, start: State, diagnostics: Sequence[Diagnostic]) -> State:
        """Fix these findings, and any that their fixes uncover."""
        others = set(map(_identity, start.diagnostics)) - set(map(_identity, diagnostics))
        draft, found = start.draft, start.diagnostics
        for _ in range(_MOST_ROUNDS):
            following = draft.with_edits(_compatible_edits(diagnostics), self._cache)
            if following == draft:
                break
            draft, found = following, self._check(following)
            diagnostics = [d for d in found if self._is_wanted(d) and _identity(d) not in others]
        else:
            raise CannotFix("its fix and that of another finding undo each other")
        refuse_harm(start.diagnostics, found)
        if not any(_unmatched(start.diagnostics, found)):
            raise CannotFix("the finding would remain after the edits")
        return State(draft, found)


def fixed_findings(
    before: Iterable[Diagnostic], after: Iterable[Diagnostic]
) -> Iterator[Diagnostic]:
    """Yield the findings that have gone. One that has only become milder does not count."""
    return _unmatched(before, after, lambda diagnostic: _identity(diagnostic)._replace(severity=""))


def refuse_harm(before: Iterable[Diagnostic], after: Iterable[Diagnostic], where: str = "") -> None:
    for new in _unmatched(after, before):
        if new.severity != "info":
            raise CannotFix(f"the edits would cause a new {new.severity}{where}, {new.rule}")


def _identity(diagnostic: Diagnostic) -> _Identity:
    """Return what identifies a finding even after its values change or its file is renamed."""
    file = diagnostic.file and (meaning_of(diagnostic.file).usual_name or diagnostic.file)
    return _Identity(
        diagnostic.rule, diagnostic.severity, file, _RENAMED.get(diagnostic.key, diagnostic.key)
    )


def _unmatched(
    diagnostics: Iterable[Diagnostic],
    others: Iterable[Diagnostic],
    identity: Callable[[Diagnostic], _Identity] = _identity,
) -> Iterator[Diagnostic]:
    """Yield the diagnostics that are left after each of the others has matched at most one."""
    unmatched = Counter(map(identity, others))
    for diagnostic in diagnostics:
        unmatched[identity(diagnostic)] -= 1
        if unmatched[identity(diagnostic)] < 0:
            yield diagnostic


def _compatible_edits(diagnostics: Iterable[Diagnostic]) -> list[Edit]:
    """Return edits that do not overlap. A finding whose edits overlap waits for the next round."""
    edits: list[Edit] = []
    taken: set[tuple[str | int, ...]] = set()
    above_taken: set[tuple[str | int, ...]] = set()
    for diagnostic in sorted(diagnostics, key=lambda d: not isinstance(d.edits[0], SaveCleanly)):
        places = {place for edit in diagnostic.edits for place in _places(edit)}
        above = {place[:length] for place in places for length in range(1, len(place) + 1)}
        if taken.isdisjoint(above) and above_taken.isdisjoint(places):
            edits += diagnostic.edits
            taken |= places
            above_taken |= above
    return edits


def _places(edit: Edit) -> Iterator[tuple[str | int, ...]]:
    yield (edit.file,) if isinstance(edit, SaveCleanly) else (edit.file, *edit.path)
    if isinstance(edit, RenameKey):
        yield (edit.file, *edit.path[:-1], edit.name)
