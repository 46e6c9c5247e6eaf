"""What a chat template can write, read from its syntax tree. No template is ever rendered."""

from catalog.checks.templates.outline import Outline, outline

__all__ = ["Outline", "outline"]
