"""Keeps the advice for one model consistent, so that all of it can be followed together."""

from collections.abc import Iterator, Sequence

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
    for diagnostic, earlier in zip(diagnostics, _going_first(model, diagnostics), strict=True):
        edits = {(e.file, e.path): e for e in diagnostic.edits if not isinstance(e, SaveCleanly)}
        taken = (planned[p][1] for p, e in edits.items() if planned.get(p, (e,))[0] != e)
        if first := next(taken, earlier):
            yield replace(diagnostic, **advice(f"fix {first.rule} first, and check again"))
        else:
            planned |= {place: (edit, diagnostic) for place, edit in edits.items()}
            yield diagnostic


def _going_first(
    model: ModelFacts, diagnostics: Sequence[Diagnostic]
) -> Iterator[Diagnostic | None]:
    """Yield for each finding the first one that it must wait for because of a role, if any."""
    changed = [set(_new_roles(model, each)) for each in diagnostics]
    followed = [
        set(_numbered_roles(model, each)) - changed[i] for i, each in enumerate(diagnostics)
    ]
    first_changer: dict[str, int] = {}
    first_follower: dict[str, int] = {}
    for index, diagnostic in enumerate(diagnostics):
        for role in changed[index] if diagnostic.severity != "info" else ():
            first_changer.setdefault(role, index)
        for role in followed[index]:
            first_follower.setdefault(role, index)
    for index, diagnostic in enumerate(diagnostics):
        others = [first_changer[role] for role in followed[index] if role in first_changer]
        if diagnostic.severity == "info":
            others += (first_follower[role] for role in changed[index] if role in first_follower)
        yield diagnostics[min(others)] if others else None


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
