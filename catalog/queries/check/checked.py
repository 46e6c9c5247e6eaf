"""Gets each target's findings: from the catalog if they still hold, and else from its files."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from catalog.checks.project.checkout import CheckedModel
from catalog.checks.project.selection import Selection
from catalog.checks.project.values import Values, values_in
from catalog.core.candidate import Candidate, Refusal
from catalog.core.model import Diagnostic, Model
from catalog.core.text import counted, storable
from catalog.db.engine import Database
from catalog.errors import SourceError
from catalog.queries.check.not_checked import unreachable, unsearched
from catalog.queries.check.stored import own_findings, stored_values
from catalog.queries.targets.current_files import StoredModel, has_rows, stored_models
from catalog.queries.targets.objects import SavedObject, diagnostics_of_object
from catalog.queries.targets.paths import model_at, models_at
from catalog.records import Finding
from catalog.sources import is_remote

if TYPE_CHECKING:
    from catalog.checks.fix.fixer import Fixer
    from catalog.formats.decode_cache import RecentDecodes
    from catalog.queries.check.fine_tunes import BaseCheck

_log = logging.getLogger(__name__)


class Checked(NamedTuple):
    """One model with all of its findings, before any are selected or accepted."""

    origin: CheckedModel
    diagnostics: Sequence[Diagnostic]
    findings: list[Finding]
    has_rows: bool = False
    """Whether its ids could be compared with the size of its embedding."""
    was_checked: bool = True
    is_from_catalog: bool = False
    """Its files were not looked at, so its findings are those of its last ingest."""

    def with_finding(self, diagnostic: Diagnostic) -> "Checked":
        finding = Finding(model=self.origin.name, **diagnostic.reported())
        evidence = {**self.origin.evidence, finding: diagnostic.evidence}
        origin = self.origin._replace(evidence=evidence)
        return self._replace(origin=origin, findings=[*self.findings, finding])


def _checked(
    name: str,
    path: str,
    diagnostics: Sequence[Diagnostic],
    values: Values,
    *,
    is_stored: bool = False,
) -> Checked:
    findings = [Finding(model=name, **diagnostic.reported()) for diagnostic in diagnostics]
    evidence = {finding: d.evidence for finding, d in zip(findings, diagnostics, strict=True)}
    return Checked(CheckedModel(name, path, values, evidence, is_stored), diagnostics, findings)


def _of_model(
    name: str,
    path: str,
    model: Model,
    diagnostics: Sequence[Diagnostic],
    *,
    is_stored: bool = False,
) -> Checked:
    checked = _checked(name, path, diagnostics, values_in(model, diagnostics), is_stored=is_stored)
    return checked._replace(has_rows=has_rows(model.tokenizer))


def of_stored(
    database: Database, names: Collection[str] | None, against_base: "BaseCheck", with_values: bool
) -> Iterator[Checked]:
    from catalog.formats.decode_cache import RecentDecodes

    with database.read() as connection:
        models = list(stored_models(connection, names))
        changed = sum(bool(each.to_read) for each in models)
        kept = [each.name for each in models if not each.to_read] if changed else names
        found = defaultdict(list, own_findings(connection, kept))
        for name, diagnostics in against_base.of_stored(connection, kept):
            found[name] += diagnostics
        values = {
            name: stored_values(connection, name, diagnostics)
            for name, diagnostics in (found.items() if with_values else ())
            if diagnostics
        }
    cache = RecentDecodes()
    for each in models:
        if each.to_read:
            yield _read_again(each, each.to_read, against_base, cache)
        else:
            yield _as_stored(each, found[each.name], values.get(each.name, {}))
    if changed:
        _log.warning(
            f"Read {counted(changed, 'model')} again, because the stored findings are of other "
            "files or older rules. Only `tokcat ingest` changes the catalog."
        )


def _as_stored(stored: StoredModel, diagnostics: Sequence[Diagnostic], values: Values) -> Checked:
    if stored.problem:
        diagnostics = [unreachable(stored.problem), *diagnostics]
    return _checked(stored.name, stored.path, diagnostics, values, is_stored=True)._replace(
        has_rows=stored.has_rows,
        was_checked=not stored.problem,
        is_from_catalog=bool(stored.problem) or is_remote(stored.path),
    )


def _read_again(
    stored: StoredModel, candidate: Candidate, against_base: "BaseCheck", cache: "RecentDecodes"
) -> Checked:
    from catalog.checks.read_model import read_model
    from catalog.formats.model_files import NotAModel

    try:
        model = read_model(candidate, cache)
    except (NotAModel, SourceError) as error:
        return _as_stored(stored._replace(problem=storable(str(error))), (), {})
    cache.take_used()
    diagnostics = model.diagnostics + against_base.of_path(model, candidate.path)
    return _of_model(stored.name, stored.path, model, diagnostics, is_stored=True)


def of_paths(
    paths: Sequence[str], against_base: "BaseCheck", selection: Selection, fixer: "Fixer | None"
) -> Iterator[Checked]:
    def diagnostics_at(path: str, model: Model) -> tuple[Diagnostic, ...]:
        return model.diagnostics + against_base.of_path(model, path)

    # A mistaken path must stop a fix before any file is written.
    for path in paths if fixer else ():
        next(models_at([path]))
    for read in models_at(paths) if paths else ():
        if isinstance(read, Refusal):
            gap = _checked(storable(read.path), read.path, [unsearched(read)], {})
            yield gap._replace(was_checked=False)
            continue
        judge = partial(diagnostics_at, read.path)
        checked = _of_model(read.name, read.path, read.model, judge(read.model))
        if fixer:
            is_wanted = _reporter(selection, checked)
            left = fixer.fix(read.name, read.candidate, read.model, judge, is_wanted)
            checked = _of_model(read.name, read.path, read.model, left)
        yield checked


def _reporter(selection: Selection, checked: Checked) -> Callable[[Finding], bool]:
    """Whether a finding is reported. Those found so far are judged once, and together."""
    origin, known = checked.origin, set(checked.findings)
    reported = set(selection.not_accepted(origin, selection.chosen(origin, checked.findings)))
    return lambda one: one in reported if one in known else selection.reports(origin, [], one)


def of_object(saved: SavedObject, against_base: "BaseCheck") -> Checked:
    model = model_at(saved.folder).model
    diagnostics = list(diagnostics_of_object(model, against_base.of_path(model, saved.folder)))
    return _of_model(saved.name, saved.name, model, diagnostics)
