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
from catalog.core.model import SEVERITIES, Defect
from catalog.loaders.account import Account
from catalog.loaders.facts import Subject


def all_rules() -> tuple[RuleDefinition[Subject], ...]:
    """The rules about one model, in order of name."""
    return _rules_in(rules)


def all_base_rules() -> tuple[RuleDefinition[FineTune], ...]:
    """The rules about a fine-tune and its base, in order of name."""
    return _rules_in(base_rules)


def run_checks(account: Account) -> tuple[Defect, ...]:
    """A model's defects, worst first and then by rule."""
    model = Subject(account)
    return tuple(without_clashes(model, _run(all_rules(), model)))


def run_base_checks(pair: FineTune) -> tuple[Defect, ...]:
    return _run(all_base_rules(), pair)


@cache
def _rules_in(package: ModuleType) -> tuple[RuleDefinition[Any], ...]:
    modules = pkgutil.iter_modules(package.__path__, prefix=f"{package.__name__}.")
    found = [importlib.import_module(module.name).RULE for module in modules]
    return tuple(sorted(found, key=lambda rule: rule.name))


def _run(chosen: Iterable[RuleDefinition[Checked]], checked: Checked) -> tuple[Defect, ...]:
    defects = [defect for rule in chosen for defect in rule.defects(checked)]
    return tuple(sorted(defects, key=lambda defect: SEVERITIES.index(defect.severity)))
