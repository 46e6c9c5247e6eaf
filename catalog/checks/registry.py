"""Finds the rules, and runs them."""

import importlib
import pkgutil
from collections.abc import Sequence
from functools import cache
from graphlib import TopologicalSorter
from types import ModuleType
from typing import Any

from catalog.checks import base_rules, data_rules, rules
from catalog.checks.advice.clashes import without_clashes
from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import RuleDefinition
from catalog.core.model import SEVERITIES, Cause, Diagnostic
from catalog.loaders.facts import ModelFacts


def rules_by_name() -> dict[str, RuleDefinition[Any]]:
    """Return the rules of all kinds, in order of name."""
    # Models and rows each have a `not-checked`. The later one has the page of both.
    every = (*_rules_in(data_rules), *_rules_in(rules), *_rules_in(base_rules))
    return {rule.name: rule for rule in sorted(every, key=lambda rule: rule.name)}


def run_checks(models: Sequence[ModelFacts]) -> list[tuple[Diagnostic, ...]]:
    """Return each model's diagnostics, worst first and then by rule."""
    return [tuple(each) for each in map(without_clashes, models, _run(rules, models))]


def run_base_checks(pair: FineTune) -> tuple[Diagnostic, ...]:
    """Return what is wrong beside the base, without what the fine-tune's own findings explain."""
    return tuple(_run(base_rules, [pair], pair.tuned.causes)[0])


@cache
def _rules_in(package: ModuleType) -> tuple[RuleDefinition[Any], ...]:
    modules = pkgutil.iter_modules(package.__path__, prefix=f"{package.__name__}.")
    found = [importlib.import_module(module.name).check for module in modules]
    return tuple(sorted(found, key=lambda rule: rule.name))


@cache
def causes_first(package: ModuleType) -> tuple[RuleDefinition[Any], ...]:
    by_name = {rule.name: rule for rule in _rules_in(package)}
    order = TopologicalSorter({name: rule.follows for name, rule in by_name.items()})
    return tuple(by_name[name] for name in order.static_order())


def _run(
    package: ModuleType, subjects: Sequence[object], known: frozenset[Cause] = frozenset()
) -> list[list[Diagnostic]]:
    found: list[list[Diagnostic]] = [[] for _ in subjects]
    for rule in causes_first(package):
        for reports, kept in zip(map(list, map(rule.check, subjects)), found, strict=True):
            if reports:
                reported = known.union(*(each.causes for each in kept if each.rule in rule.follows))
                kept += rule.diagnostics(reports, reported)
    return [sorted(kept, key=lambda d: (SEVERITIES.index(d.severity), d.rule)) for kept in found]
