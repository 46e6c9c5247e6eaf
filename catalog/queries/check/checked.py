"""Checks paths and tokenizer objects, and holds each model's findings until some are selected."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from catalog.checks.project.checkout import CheckedModel
from catalog.checks.project.selection import Selection
from catalog.checks.project.values import Values, values_in
from catalog.core.candidate import Refusal
from catalog.core.model import Diagnostic, Model
from catalog.core.text import storable
from catalog.core.tokenizer import Tokenizer
from catalog.queries.check.base_check import BaseCheck
from catalog.queries.check.not_checked import path_not_read
from catalog.queries.targets.objects import SavedObject, diagnostics_of_object
from catalog.queries.targets.paths import model_at, models_at
from catalog.records import Finding

if TYPE_CHECKING:
    from catalog.checks.fix.fixer import Fixer
    from catalog.queries.targets.current_files import StoredModel


class Checked(NamedTuple):
    """One model with all of its findings, before any are selected or accepted."""

    origin: CheckedModel
    diagnostics: Sequence[Diagnostic]
    findings: list[Finding]
    has_rows: bool = False
    """Whether its ids could be compared with the size of its embedding."""
    was_checked: bool = True
    is_from_catalog: bool = False
    """Whether its findings are those of its last ingest, because its files were not looked at."""
    folder: str | None = None
    """Where a tokenizer object was saved."""

    def with_findings(self, diagnostics: Iterable[Diagnostic]) -> "Checked":
        name = self.origin.name
        more = {
            Finding(model=name, rows=each.rows, row_count=each.row_count, **each.reported()): each
            for each in diagnostics
        }
        origin = self.origin._replace(diagnostics={**self.origin.diagnostics, **more})
        return self._replace(origin=origin, findings=[*self.findings, *more])


def has_rows(model: "Tokenizer | StoredModel") -> bool:
    """Return whether the embedding's size is known. A GGUF file has a row for each token."""
    return bool(model.embedding_rows or model.is_gguf)


def of_diagnostics(
    name: str,
    path: str,
    diagnostics: Sequence[Diagnostic],
    values: Values,
    *,
    is_stored: bool = False,
) -> Checked:
    findings = [Finding(model=name, **diagnostic.reported()) for diagnostic in diagnostics]
    by_finding = dict(zip(findings, diagnostics, strict=True))
    return Checked(CheckedModel(name, path, values, by_finding, is_stored), diagnostics, findings)


def of_model(
    name: str,
    path: str,
    model: Model,
    diagnostics: Sequence[Diagnostic],
    *,
    is_stored: bool = False,
) -> Checked:
    checked = of_diagnostics(
        name, path, diagnostics, values_in(model, diagnostics), is_stored=is_stored
    )
    return checked._replace(has_rows=has_rows(model.tokenizer))


def of_paths(
    paths: Sequence[str], base_check: BaseCheck, selection: Selection, fixer: "Fixer | None"
) -> Iterator[Checked]:
    def diagnostics_at(path: str, model: Model) -> tuple[Diagnostic, ...]:
        return model.diagnostics + base_check.of_path(model, path)

    # A mistaken path must stop a fix before any file is written.
    for path in paths if fixer else ():
        next(models_at([path]))
    for read in models_at(paths) if paths else ():
        if isinstance(read, Refusal):
            unread = of_diagnostics(storable(read.path), read.path, [path_not_read(read)], {})
            yield unread._replace(was_checked=False)
            continue
        diagnose = partial(diagnostics_at, read.path)
        checked = of_model(read.name, read.path, read.model, diagnose(read.model))
        if fixer:
            is_wanted = _is_reported(selection, checked)
            left = fixer.fix(read.name, read.candidate, read.model, diagnose, is_wanted)
            checked = of_model(read.name, read.path, read.model, left)
        yield checked


def _is_reported(selection: Selection, checked: Checked) -> Callable[[Finding], bool]:
    """Return a test of whether a finding is reported. The known ones are selected together."""
    origin, known = checked.origin, set(checked.findings)
    reported = set(selection.not_accepted(origin, selection.chosen(origin, checked.findings)))
    return lambda one: one in reported if one in known else selection.reports(origin, [], one)


def of_object(saved: SavedObject, base_check: BaseCheck) -> Checked:
    model = model_at(saved.folder).model
    diagnostics = list(diagnostics_of_object(model, base_check.of_path(model, saved.folder)))
    return of_model(saved.name, saved.name, model, diagnostics)._replace(folder=saved.folder)
