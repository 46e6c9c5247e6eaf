"""What did the checks find when the models were ingested?"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from catalog.checks.project.values import Values, short_values
from catalog.core.model import STORED_FIELDS, Diagnostic
from catalog.db.findings import FINDINGS
from catalog.db.tables import model, model_finding
from catalog.db.views import VIEWS
from catalog.queries.common import among, plain_rows


def own_findings(
    connection: Connection, names: Collection[str] | None
) -> Mapping[str, list[Diagnostic]]:
    """By the model's name, without those against its base."""
    query = FINDINGS.add_columns(model.c.name).join(model).where(~model_finding.c.against_base)
    if names is not None:
        query = query.where(among(model.c.name, names))
    found: defaultdict[str, list[Diagnostic]] = defaultdict(list)
    for *values, name in plain_rows(connection, query):
        found[name].append(Diagnostic(**dict(zip(STORED_FIELDS, values, strict=True))))
    return found


def stored_values(connection: Connection, name: str, found: Collection[Diagnostic]) -> Values:
    setting = VIEWS["settings"].c
    keys = {part for f in found if f.key for part in (f.key, f.key.partition(".")[0])}
    query = select(setting.file, setting.key, setting.value).where(setting.model == name)
    rows = plain_rows(connection, query.where(among(setting.key, keys)))
    size = connection.scalar(select(model.c.vocab_size).where(model.c.name == name))
    return short_values(found, {(file, key): text for file, key, text in rows}, size)
