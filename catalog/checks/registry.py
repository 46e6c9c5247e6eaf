"""Finds the rules, and runs them."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache
from types import ModuleType
from typing import Any

from catalog.checks import base_rules, rules
from catalog.checks.advice.clashes import without_clashes
from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import Checked, RuleDefinition
from catalog.core.model import SEVERITIES, Diagnostic
from catalog.loaders.facts import ModelFacts
from catalog.loaders.files import Account


def all_rules() -> tuple[RuleDefinition[ModelFacts], ...]:
    """The rules about one model, in order of name."""
    return _rules_in(rules)


def all_base_rules() -> tuple[RuleDefinition[FineTune], ...]:
    """The rules about a fine-tune and its base, in order of name."""
    return _rules_in(base_rules)


def rules_by_name() -> dict[str, RuleDefinition[Any]]:
    """The rules of both kinds, in order of name."""
    every = (*_rules_in(rules), *_rules_in(base_rules))
    return {rule.name: rule for rule in sorted(every, key=lambda rule: rule.name)}


def run_checks(account: Account) -> tuple[Diagnostic, ...]:
    """A model's diagnostics, worst first and then by rule."""
    model = ModelFacts(account)
    return tuple(without_clashes(model, _run(all_rules(), model)))


def run_base_checks(pair: FineTune) -> tuple[Diagnostic, ...]:
    return _run(all_base_rules(), pair)


@cache
def _rules_in(package: ModuleType) -> tuple[RuleDefinition[Any], ...]:
    modules = pkgutil.iter_modules(package.__path__, prefix=f"{package.__name__}.")
    found = [importlib.import_module(module.name).check for module in modules]
    return tuple(sorted(found, key=lambda rule: rule.name))


def _run(chosen: Iterable[RuleDefinition[Checked]], checked: Checked) -> tuple[Diagnostic, ...]:
    diagnostics = [diagnostic for rule in chosen for diagnostic in rule.diagnostics(checked)]
    return tuple(sorted(diagnostics, key=lambda diagnostic: SEVERITIES.index(diagnostic.severity)))
