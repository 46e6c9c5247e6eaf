"""Suggests a command for a word that other programs use, where spelling alone would mislead."""

from typing import Any

from catalog.ui.cli.plain_values import Group

_MEANT = {
    **dict.fromkeys(["list", "ls"], "models"),
    **dict.fromkeys(["add", "import", "scan"], "ingest"),
    **dict.fromkeys(["rm", "delete"], "remove"),
    **dict.fromkeys(["lint", "validate"], "check"),
    "fix": "check --fix",
    "compare": "diff",
    "history": "log",
    "query": "sql",
}


class KnowsOtherWords(Group):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in _MEANT and not ctx.resilient_parsing:
            ctx.fail(f"No such command '{args[0]}'. Did you mean '{_MEANT[args[0]]}'?")
        return super().resolve_command(ctx, args)
