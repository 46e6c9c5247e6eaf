"""Runs `check` on stored models, paths and objects, and says what the rules are."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from catalog.checks.project.baseline import Baseline
from catalog.checks.project.checkout import CheckedModel
from catalog.checks.project.selection import Selection
from catalog.checks.project.settings import ProjectSettings
from catalog.core.arguments import one_of
from catalog.core.model import SEVERITIES, Diagnostic
from catalog.core.text import storable
from catalog.db.engine import Database
from catalog.errors import CatalogError, SourceError, UsageError
from catalog.queries.check.checked import Checked, of_object, of_paths, of_stored
from catalog.queries.check.not_checked import NO_BASE, NO_ROWS, SelectedRules
from catalog.queries.targets.current_files import names_to_check
from catalog.queries.targets.objects import SavedObject
from catalog.queries.targets.paths import Target, models_at, stored_names
from catalog.records import Finding, Rule
from catalog.results import AfterFix, Findings, Listing
from catalog.sources.real_paths import real_path

if TYPE_CHECKING:
    from catalog.queries.check.fine_tunes import BaseCheck


def check(
    database: Database,
    targets: Sequence[Target],
    settings: ProjectSettings,
    *,
    base: Target | None,
    select: list[str],
    ignore: list[str],
    baseline: Target | None,
    write_baseline: Target | None,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    hook: bool,
) -> Findings:
    _require_known(select + ignore, settings)
    to_write = None if write_baseline is None else Baseline(write_baseline, must_exist=False)
    if to_write and (fix or diff):
        raise UsageError("Fix first, and then write the baseline in a run of its own.")
    if baseline is None and settings.baseline:
        baseline = settings.folder / settings.baseline
    to_read = None if baseline is None or to_write else Baseline(baseline)
    selection = Selection(settings, select, ignore, to_read)

    objects = [target for target in targets if isinstance(target, SavedObject)]
    named = (target for target in targets if target not in objects)
    meant = [(os.fspath(t), stored_names(database, t, names_to_check)) for t in named]
    names = {name for _, stored in meant for name in stored or ()}
    paths = [path for path, stored in meant if not stored]

    against_base = _base_check(database, base, settings)
    fixer = None
    if fix or diff:
        from catalog.queries.check.fixing import fixer_of

        if objects:
            raise UsageError(f"{objects[0].name} is an object, and a fix works on files. Save it.")
        fixer = fixer_of(database, names, paths, unsafe=unsafe_fixes, dry=diff, hook=hook)

    checked: list[Checked] = []
    if names or not targets:
        checked += of_stored(database, names or None, against_base, bool(to_read or to_write))
    paths += _namesakes([text for text, stored in meant if stored], checked)
    checked += of_paths(paths, against_base, selection, fixer)
    checked += (of_object(saved, against_base) for saved in objects)
    if not checked:
        raise UsageError("The catalog has no models, so nothing was checked. Give a path.")

    chosen = list(_chosen(checked, selection, against_base.has_met_a_base))
    left = []
    if to_write:
        to_write.accept(chosen, selection.looks_for)
    else:
        left = [(f, o.path) for o, found in chosen for f in selection.not_accepted(o, found)]
        left.sort(key=lambda pair: SEVERITIES.index(pair[0].severity))
    findings = Findings(
        (finding for finding, _ in left),
        (path for _, path in left),
        accepted=sum(len(found) for _, found in chosen) - len(left),
        stored=sum(each.is_from_catalog for each in checked),
        checked=sum(each.was_checked for each in checked),
    )
    return AfterFix(findings, fixer.mends, fixer.problems, fixer.patch) if fixer else findings


def _namesakes(names: Sequence[str], stored: Sequence[Checked]) -> Iterator[str]:
    """The names that are also paths of other models. Either may be meant, so both are checked."""
    places = {each.origin.path for each in stored}
    for name in filter(os.path.exists, names):
        if storable(real_path(name)) not in places:
            with suppress(SourceError):
                next(models_at([name]))
                yield name


def _chosen(
    checked: Iterable[Checked], selection: Selection, has_base: bool
) -> Iterator[tuple[CheckedModel, list[Finding]]]:
    """Each model's selected findings, and one more where a selected rule could not run."""
    selected = SelectedRules(selection.select)
    for each in checked:
        if selected and each.was_checked:
            causes = (c for c in _gaps(each, has_base) if _is_silent(selection, each.origin, c))
            if gap := selected.hindered(causes, selection.ignored_for(each.origin)):
                each = each.with_finding(gap)
        yield each.origin, selection.chosen(each.origin, each.findings)


def _gaps(checked: Checked, run_has_base: bool) -> list[Diagnostic]:
    """What keeps some rules from running on a model. An unreadable file explains the rest."""
    gaps = [diagnostic for diagnostic in checked.diagnostics if diagnostic.hides]
    if unreadable := [gap for gap in gaps if gap.hides == "files"]:
        return unreadable
    if not checked.has_rows:
        gaps.append(NO_ROWS)
    # Most models are no fine-tunes, so a base is missed only if the whole run has none.
    if not run_has_base:
        gaps.append(NO_BASE)
    return gaps


def _is_silent(selection: Selection, origin: CheckedModel, cause: Diagnostic) -> bool:
    """Whether a gap would go unnoticed: it is not reported as an error, ignored or accepted."""
    finding = Finding(model=origin.name, **cause.reported())
    if cause.rule and finding.severity == "error" and selection.looks_for(finding):
        return False
    is_ignored = finding.rule in selection.ignored_for(origin)
    return not is_ignored and bool(selection.not_accepted(origin, [finding]))


def _require_known(words: list[str], settings: ProjectSettings) -> None:
    if words or settings.file:
        from catalog.checks.registry import rules_by_name

        known = [*rules_by_name(), *SEVERITIES]
        settings.require_known(known)
        for word in words:
            one_of("rule or severity", word, known)


def _base_check(database: Database, base: Target | None, settings: ProjectSettings) -> "BaseCheck":
    from catalog.queries.check.fine_tunes import BaseCheck

    if base is not None or settings.base is None:
        return BaseCheck(database, base)
    try:
        return BaseCheck(database, settings.base_target())
    except CatalogError as error:
        raise settings.error("base", error) from None


def rules(name: str | None) -> Listing[Rule]:
    from catalog.checks.registry import rules_by_name

    known = rules_by_name()
    chosen = known if name is None else [one_of("rule", name, known)]
    return Listing([known[each].page() for each in chosen])
