"""Lets `--data` take several files, as a shell gives them for a glob. Typer's options take one."""

from typing import Any

from catalog.ui.cli.plain_values import Command

AFTER_DATA = "--after-data"
"""A hidden option, which is put before each further word that follows `--data FILE`."""


class TakesDataFiles(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        marked: list[str] = []
        follows_data = False
        for before, word in zip(["", *args], args, strict=False):
            if before == "--data" or word.startswith("--data="):
                follows_data = True
            elif word.startswith("-") and word != "-":
                follows_data = False
            elif follows_data:
                marked.append(AFTER_DATA)
            marked.append(word)
        return super().parse_args(ctx, marked)


def targets_and_data(
    targets: list[str], data: list[str], after_data: list[str]
) -> tuple[list[str], list[str]]:
    """Sort out the words after `--data FILE`. If no model came before, one may be among them."""
    if targets or not after_data:
        return targets, data + after_data
    from catalog.sources.datasets.shard import data_suffix

    files = [word for word in after_data if word == "-" or data_suffix(word)]
    return [word for word in after_data if word not in files], data + files
