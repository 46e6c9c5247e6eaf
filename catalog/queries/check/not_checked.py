"""Makes the findings that say what was not checked, so that it does not pass in silence."""

from collections.abc import Sequence

from msgspec.structs import replace

from catalog.checks.project.baseline import NO_IDS
from catalog.checks.project.checkout import CheckedModel
from catalog.checks.project.selection import Selection
from catalog.checks.registry import rules_by_name
from catalog.core.candidate import Refusal
from catalog.core.model import NOT_CHECKED, SEVERITIES, Diagnostic, Gap
from catalog.core.text import first_few, printable, storable
from catalog.records import Finding

_NO_ROWS = Diagnostic(
    file=None,
    key=None,
    message="No config.json or weight file says how many rows the embedding has.",
    fix="check it together with its config.json",
    hides="rows",
)
_NO_BASE = Diagnostic(
    file=None,
    key=None,
    message="No --base is given, and the model is not an adapter that names its base.",
    fix="give the base with --base",
    hides="base",
)
_NO_DATA = Diagnostic(
    file=None, key=None, message="No dataset is given.", fix="give one with --data", hides="data"
)
# The name under which a message speaks of all the rules that a severity selects.
_SELECTED_BY_SEVERITY = "the selected rules"


def _not_checked(kind: str, message: str, fix: str, file: str | None = None) -> Diagnostic:
    """Make a not-checked finding.

    Baselines store `kind`, so that accepting one cause does not accept another.
    """
    text = printable(message)
    return Diagnostic(rule=NOT_CHECKED, file=file, key=None, message=text, fix=fix, evidence=kind)


def path_not_read(refusal: Refusal) -> Diagnostic:
    """Report a folder, a file or a link within a target that could not be read."""
    message = f"This path was not checked: {storable(refusal.cause).rstrip('.')}."
    return _not_checked(
        "unsearched",
        message,
        ("make it readable or remove it, or leave it out of the paths that you check"),
    )


def files_not_found(cause: str) -> Diagnostic:
    """Report a stored model whose files have to be read again and cannot be found."""
    message = f"The model's current files could not be checked: {cause.rstrip('.')}."
    return _not_checked(
        "unreachable", message, "bring its files back, or run `tokcat ingest --prune` on its source"
    )


def data_not_checked(cause: str) -> Diagnostic:
    """Report a model with which no row of a dataset can be made into ids."""
    message = f"The dataset could not be checked with this model: {cause.rstrip('.')}."
    return _not_checked(NO_IDS, message, "fix the model, or check the one that you will train")


class SkippedRules:
    """Finds the rules that were selected but could not run on a model.

    Whoever selects a rule and gets no finding would otherwise take the model for sound.
    """

    def __init__(self, selection: Selection, run_has_base: bool, run_has_data: bool) -> None:
        self._selection = selection
        self._run_has_base = run_has_base
        self._run_has_data = run_has_data
        self._needs: dict[str, tuple[Gap, ...]] = {}
        if select := selection.select:
            known = rules_by_name()
            self._needs = {name: known[name].needs for name in select if name in known}
        if "error" not in select and not set(select).isdisjoint(SEVERITIES):
            self._needs[_SELECTED_BY_SEVERITY] = ("files",)

    def finding_for(
        self, origin: CheckedModel, diagnostics: Sequence[Diagnostic], has_rows: bool
    ) -> Diagnostic | None:
        """Return a not-checked finding for the first unnoticed cause that stops a selected rule."""
        if not self._needs:
            return None
        ignored = self._selection.ignored_for(origin)
        for cause in self._causes(diagnostics, has_rows):
            stopped = [name for name, needs in self._needs.items() if cause.hides in needs]
            stopped = [name for name in stopped if name not in (cause.rule, *ignored)]
            if stopped and self._would_go_unnoticed(origin, cause):
                message = (
                    f"This model could not be checked by {first_few(stopped)}. {cause.message}"
                )
                found = _not_checked(str(cause.hides), message, cause.fix, cause.file)
                return replace(found, line=cause.line)
        return None

    def _causes(self, diagnostics: Sequence[Diagnostic], has_rows: bool) -> list[Diagnostic]:
        """Return what keeps some rules from running. An unreadable file explains all the rest."""
        causes = [diagnostic for diagnostic in diagnostics if diagnostic.hides]
        no_data = [] if self._run_has_data else [_NO_DATA]
        if unreadable := [cause for cause in causes if cause.hides == "files"]:
            return unreadable + no_data
        if not has_rows:
            causes.append(_NO_ROWS)
        # Most models are not fine-tunes, so a base counts as missing only if the run has none.
        if not self._run_has_base:
            causes.append(_NO_BASE)
        return causes + no_data

    def _would_go_unnoticed(self, origin: CheckedModel, cause: Diagnostic) -> bool:
        """Return whether the cause is neither reported as an error, nor ignored, nor accepted."""
        finding = Finding(model=origin.name, **cause.reported())
        if cause.rule and finding.severity == "error" and self._selection.looks_for(finding):
            return False
        is_ignored = finding.rule in self._selection.ignored_for(origin)
        return not is_ignored and bool(self._selection.not_accepted(origin, [finding]))
