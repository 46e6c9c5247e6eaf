"""Keeps the advice for one model consistent, so that all of it can be followed together."""

from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from catalog.checks.advice.fixes import advice
from catalog.core.edits import Edit, KeyPath, SaveCleanly, SetValue
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts


def without_clashes(model: ModelFacts, diagnostics: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    """Yield the findings, with each fix that clashes with another told to wait for it.

    Two fixes clash if they give one key different values, or if one writes the id of a role that
    the other gives to a new token. The role is changed first, unless changing it is only a
    suggestion.
    """
    planned: dict[tuple[str, KeyPath], tuple[Edit, Diagnostic]] = {}
    for diagnostic in diagnostics:
        edits = {(e.file, e.path): e for e in diagnostic.edits if not isinstance(e, SaveCleanly)}
        taken = (planned[p][1] for p, e in edits.items() if planned.get(p, (e,))[0] != e)
        others = (other for other in diagnostics if edits and _goes_first(model, other, diagnostic))
        if first := next(chain(taken, others), None):
            yield replace(diagnostic, **advice(f"fix {first.rule} first, and check again"))
        else:
            planned |= {place: (edit, diagnostic) for place, edit in edits.items()}
            yield diagnostic


def _goes_first(model: ModelFacts, other: Diagnostic, diagnostic: Diagnostic) -> bool:
    def outdates(changer: Diagnostic, follower: Diagnostic) -> bool:
        followed = {*_numbered_roles(model, follower)} - {*_new_roles(model, follower)}
        return not followed.isdisjoint(_new_roles(model, changer))

    if other is diagnostic or not other.edits:
        return False
    if other.severity != "info" and outdates(other, diagnostic):
        return True
    return diagnostic.severity == "info" and outdates(diagnostic, other)


def _new_roles(model: ModelFacts, diagnostic: Diagnostic) -> Iterator[str]:
    """Yield the roles that a fix gives to another token than the one that is loaded now."""
    for edit in diagnostic.edits:
        if isinstance(edit, SetValue):
            role = str(edit.path[0]).removesuffix("_token")
            if role in model.roles and edit.value != model.role_token(role):
                yield role


def _numbered_roles(model: ModelFacts, diagnostic: Diagnostic) -> Iterator[str]:
    """Yield the roles whose present id a fix writes into a config."""
    for edit in diagnostic.edits:
        if isinstance(edit, SetValue):
            role = str(edit.path[-1]).removesuffix("_token_id")
            ids = edit.value if isinstance(edit.value, list) else [edit.value]
            if (own_id := model.role_id(role)) is not None and own_id in ids:
                yield role
