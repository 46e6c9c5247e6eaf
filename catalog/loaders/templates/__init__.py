"""What a chat template can write, read from its syntax tree. No template is ever rendered."""

from catalog.loaders.templates.outline import Outline, marks_part_of_a_turn, outline

__all__ = ["Outline", "marks_part_of_a_turn", "outline"]
