"""The findings that say what was not checked, so that it does not pass in silence."""

from collections.abc import Collection, Iterable, Sequence

from catalog.core.candidate import Refusal
from catalog.core.model import NOT_CHECKED, SEVERITIES, Diagnostic, Gap
from catalog.core.text import first_few, printable, storable


def _not_checked(kind: str, message: str, fix: str, file: str | None = None) -> Diagnostic:
    """`kind` keeps a baseline that accepts one such gap from accepting another."""
    text = printable(message)
    return Diagnostic(rule=NOT_CHECKED, file=file, key=None, message=text, fix=fix, evidence=kind)


def unsearched(refusal: Refusal) -> Diagnostic:
    """For a folder, a file or a link within a target."""
    message = f"It was not checked: {storable(refusal.cause).rstrip('.')}."
    return _not_checked(
        "unsearched", message, "make it readable or remove it, or check only what is beside it"
    )


def unreachable(cause: str) -> Diagnostic:
    """For a stored model whose files have to be looked at, and cannot be."""
    message = f"It could not be checked as it is now: {cause.rstrip('.')}."
    return _not_checked(
        "unreachable", message, "bring its files back, or run `tokcat ingest --prune` on its source"
    )


class SelectedRules:
    """Tells which of the selected rules a model gives no chance to run."""

    def __init__(self, select: Sequence[str]) -> None:
        self._needs: dict[str, tuple[Gap, ...]] = {}
        if select:
            from catalog.checks.registry import rules_by_name

            known = rules_by_name()
            self._needs = {name: known[name].needs for name in select if name in known}
        if "error" not in select and not set(select).isdisjoint(SEVERITIES):
            self._needs["the selected rules"] = ("files",)

    def __bool__(self) -> bool:
        return bool(self._needs)

    def hindered(self, causes: Iterable[Diagnostic], ignored: Collection[str]) -> Diagnostic | None:
        """The finding for the first of these causes that hides what a selected rule needs."""
        for cause in causes:
            rules = [name for name, needs in self._needs.items() if cause.hides in needs]
            if rules := [name for name in rules if name not in (cause.rule, *ignored)]:
                message = f"It was not checked by {first_few(rules)}. {cause.message}"
                return _not_checked(str(cause.hides), message, cause.fix, cause.file)
        return None


NO_ROWS = Diagnostic(
    file=None,
    key=None,
    message="No config.json or weight file says how many rows its embedding has.",
    fix="check it together with its config.json",
    hides="rows",
)
NO_BASE = Diagnostic(
    file=None,
    key=None,
    message="No base is given, and it is not an adapter that records one.",
    fix="give the base with --base",
    hides="base",
)
