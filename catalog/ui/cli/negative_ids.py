"""Lets an argument be a negative number such as -100, which Typer would take for an option."""

import re
from typing import Any

from catalog.ui.cli.plain_values import Command

_NEGATIVE = re.compile(r"-\d")


class TakesNegativeIds(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = (each for each in self.params if not getattr(each, "is_flag", True))
        take_a_value = {name for option in options for name in option.opts}
        spaced = [
            f" {word}" if _NEGATIVE.match(word) and before not in take_a_value else word
            for before, word in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, spaced)
