"""Runs `check` on stored models, paths and objects."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from catalog.checks.project.baseline import Baseline
from catalog.checks.project.checkout import CheckedModel
from catalog.checks.project.selection import Selection
from catalog.checks.project.settings import ProjectSettings
from catalog.core.arguments import one_of
from catalog.core.model import SEVERITIES
from catalog.core.text import storable
from catalog.errors import CatalogError, SourceError, UsageError
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.check.base_check import BaseCheck
from catalog.queries.check.checked import Checked, of_object, of_paths
from catalog.queries.check.not_checked import SkippedRules
from catalog.queries.targets.lookup import stored_and_paths
from catalog.queries.targets.objects import SavedObject
from catalog.queries.targets.paths import Target, models_at
from catalog.records import Finding
from catalog.results import AfterFix, Findings
from catalog.sources.real_paths import real_path

if TYPE_CHECKING:
    from catalog.queries.data.check import DataCheck


def check(
    catalog: CatalogFile,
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
    data: "DataCheck | None" = None,
) -> Findings:
    _require_known_rules(select + ignore, settings)
    datasets = data.locations if data else {}
    to_write = None
    if write_baseline is not None:
        to_write = Baseline(write_baseline, datasets, must_exist=False)
    if to_write and (fix or diff):
        raise UsageError(
            "--write-baseline cannot be combined with --fix or --diff. Fix first, and then write "
            "the baseline."
        )
    if baseline is None and settings.baseline:
        baseline = settings.folder / settings.baseline
    to_read = None if baseline is None or to_write else Baseline(baseline, datasets)
    selection = Selection(settings, select, ignore, to_read)

    objects = [target for target in targets if isinstance(target, SavedObject)]
    texts, paths = stored_and_paths(catalog, (t for t in targets if t not in objects))
    names = catalog.stored.names_to_check(texts) if texts else set()

    base_check = _base_check(catalog, base, settings)
    fixer = None
    if fix or diff:
        from catalog.queries.check.fixing import fixer_of

        if objects:
            raise UsageError(
                f"{objects[0].name} is an object, and a fix works on files. Save it with "
                "save_pretrained, and give that folder."
            )
        fixer = fixer_of(catalog, names, paths, unsafe=unsafe_fixes, dry=diff, hook=hook)

    checked: list[Checked] = []
    if names or not targets:
        from catalog.queries.check.stored import of_stored

        with_values = bool(to_read or to_write)
        checked += of_stored(catalog.database, names or None, base_check, with_values)
    paths += _paths_of_other_models(texts, checked)
    checked += of_paths(paths, base_check, selection, fixer)
    checked += (of_object(saved, base_check) for saved in objects)
    if not checked:
        raise UsageError("The catalog has no models, so nothing was checked. Give a path.")

    if data:
        checked = data.with_findings(checked)

    skipped = SkippedRules(selection, base_check.has_met_a_base, run_has_data=data is not None)
    chosen = list(_chosen(checked, selection, skipped))
    left = []
    if to_write:
        to_write.accept(chosen, selection.looks_for)
    else:
        left = [(f, o) for o, found in chosen for f in selection.not_accepted(o, found)]
        left.sort(key=lambda pair: SEVERITIES.index(pair[0].severity))
    findings = Findings(
        (finding for finding, _ in left),
        (datasets.get(f.file or "", "") if f.rows else origin.path for f, origin in left),
        lines=(origin.diagnostics[finding].line for finding, origin in left),
        accepted=sum(len(found) for _, found in chosen) - len(left),
        stored=sum(each.is_from_catalog for each in checked),
        checked=sum(each.was_checked for each in checked),
        data=data.summaries if data else (),
        row_commands=((f, shows) for f, o in left if (shows := o.diagnostics[f].row_command)),
    )
    if not fixer:
        return findings
    return AfterFix(findings, fixer.mends, fixer.problems, fixer.patch, fixer.git_filters())


def _paths_of_other_models(names: Sequence[str], stored: Sequence[Checked]) -> Iterator[str]:
    """Yield the names that are also paths of other models.

    Either may be meant, so both are checked.
    """
    places = {each.origin.path for each in stored}
    for name in filter(os.path.exists, names):
        if storable(real_path(name)) not in places:
            with suppress(SourceError):
                next(models_at([name]))
                yield name


def _chosen(
    checked: Iterable[Checked], selection: Selection, skipped: SkippedRules
) -> Iterator[tuple[CheckedModel, list[Finding]]]:
    """Yield each model's selected findings, with one more where a selected rule could not run."""
    for each in checked:
        if each.was_checked and (
            not_checked := skipped.finding_for(each.origin, each.diagnostics, each.has_rows)
        ):
            each = each.with_findings([not_checked])
        yield each.origin, selection.chosen(each.origin, each.findings)


def _require_known_rules(words: list[str], settings: ProjectSettings) -> None:
    if words or settings.file:
        from catalog.checks.registry import rules_by_name

        known = [*rules_by_name(), *SEVERITIES]
        settings.require_known(known)
        for word in words:
            one_of("rule or severity", word, known)


def _base_check(catalog: CatalogFile, base: Target | None, settings: ProjectSettings) -> BaseCheck:
    if base is not None or settings.base is None:
        return BaseCheck(catalog, base)
    try:
        return BaseCheck(catalog, settings.base_target())
    except CatalogError as error:
        raise settings.error("base", error) from None
