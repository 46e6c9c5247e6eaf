"""What is wrong with a model's tokenizer files. Nothing here does I/O."""

from catalog.checks.registry import all_rules, run_checks
from catalog.checks.rule import RuleDefinition

__all__ = ["RuleDefinition", "all_rules", "run_checks"]
