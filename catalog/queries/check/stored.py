"""Checks stored models: by their stored findings if those still hold, or else by their files."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy import Connection, select

from catalog.checks.project.values import Values, short_values
from catalog.core.candidate import Candidate
from catalog.core.model import STORED_FIELDS, Diagnostic
from catalog.core.text import counted, storable
from catalog.db.engine import Database
from catalog.db.findings import FINDINGS
from catalog.db.tables import model, model_finding
from catalog.db.views import VIEWS
from catalog.errors import SourceError
from catalog.formats.decode_cache import RecentDecodes
from catalog.queries.check.base_check import BaseCheck
from catalog.queries.check.checked import Checked, has_rows, of_diagnostics, of_model
from catalog.queries.check.fine_tunes import against_bases
from catalog.queries.check.not_checked import files_not_found
from catalog.queries.common import among, plain_rows
from catalog.queries.targets.current_files import StoredModel, stored_models
from catalog.sources import is_remote

_log = logging.getLogger(__name__)


def of_stored(
    database: Database, names: Collection[str] | None, base_check: BaseCheck, with_values: bool
) -> Iterator[Checked]:
    with database.read() as connection:
        models = list(stored_models(connection, names))
        changed = sum(bool(each.to_read) for each in models)
        kept = [each.name for each in models if not each.to_read] if changed else names
        found = defaultdict(list, _own_findings(connection, kept))
        for name, diagnostics in against_bases(connection, kept, base_check):
            found[name] += diagnostics
        values = {
            name: _stored_values(connection, name, diagnostics)
            for name, diagnostics in (found.items() if with_values else ())
            if diagnostics
        }
    cache = RecentDecodes()
    for each in models:
        if each.to_read:
            yield _read_again(each, each.to_read, base_check, cache)
        else:
            yield _as_stored(each, found[each.name], values.get(each.name, {}))
    if changed:
        _log.warning(
            f"Read {counted(changed, 'model')} again, because the files or the rules have changed "
            "since the last ingest. Run `tokcat ingest` to store the new findings."
        )


def _as_stored(stored: StoredModel, diagnostics: Sequence[Diagnostic], values: Values) -> Checked:
    if stored.problem:
        diagnostics = [files_not_found(stored.problem), *diagnostics]
    return of_diagnostics(stored.name, stored.path, diagnostics, values, is_stored=True)._replace(
        has_rows=has_rows(stored),
        was_checked=not stored.problem,
        is_from_catalog=bool(stored.problem) or is_remote(stored.path),
    )


def _read_again(
    stored: StoredModel, candidate: Candidate, base_check: BaseCheck, cache: RecentDecodes
) -> Checked:
    from catalog.checks.read_model import read_model
    from catalog.formats.model_files import NotAModel

    try:
        model = read_model(candidate, cache)
    except (NotAModel, SourceError) as error:
        return _as_stored(stored._replace(problem=storable(str(error))), (), {})
    cache.take_used()
    diagnostics = model.diagnostics + base_check.of_path(model, candidate.path)
    return of_model(stored.name, stored.path, model, diagnostics, is_stored=True)


def _own_findings(
    connection: Connection, names: Collection[str] | None
) -> Mapping[str, list[Diagnostic]]:
    """Return each model's stored findings by its name, without those against its base."""
    query = FINDINGS.add_columns(model.c.name).join(model).where(~model_finding.c.against_base)
    if names is not None:
        query = query.where(among(model.c.name, names))
    found: defaultdict[str, list[Diagnostic]] = defaultdict(list)
    for *values, name in plain_rows(connection, query):
        found[name].append(Diagnostic(**dict(zip(STORED_FIELDS, values, strict=True))))
    return found


def _stored_values(connection: Connection, name: str, found: Collection[Diagnostic]) -> Values:
    """Return the stored settings that the findings are about, which a baseline records."""
    setting = VIEWS["settings"].c
    keys = {part for f in found if f.key for part in (f.key, f.key.partition(".")[0])}
    query = select(setting.file, setting.key, setting.value).where(setting.model == name)
    rows = plain_rows(connection, query.where(among(setting.key, keys)))
    size = connection.scalar(select(model.c.vocab_size).where(model.c.name == name))
    return short_values(found, {(file, key): text for file, key, text in rows}, size)
