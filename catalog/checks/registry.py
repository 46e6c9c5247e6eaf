"""Finds the rules, and runs them."""

import importlib
import pkgutil
from functools import cache
from graphlib import TopologicalSorter
from itertools import chain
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


def run_checks(model: ModelFacts) -> tuple[Diagnostic, ...]:
    """Return a model's diagnostics, worst first and then by rule."""
    return tuple(without_clashes(model, _run(rules, model)))


def run_base_checks(pair: FineTune) -> tuple[Diagnostic, ...]:
    """Return what is wrong beside the base, without what the fine-tune's own findings explain."""
    return _run(base_rules, pair, pair.tuned.causes)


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
    package: ModuleType, checked: object, known: frozenset[Cause] = frozenset()
) -> tuple[Diagnostic, ...]:
    kept: dict[str, list[Diagnostic]] = {}
    for rule in causes_first(package):
        reported = known
        for name in rule.follows:
            reported = reported.union(*(found.causes for found in kept[name]))
        kept[rule.name] = rule.diagnostics(checked, reported)
    every = chain.from_iterable(kept.values())
    return tuple(sorted(every, key=lambda found: (SEVERITIES.index(found.severity), found.rule)))
