"""Counts what the catalog holds."""

from pathlib import Path

from sqlalchemy import Connection, func, select

from catalog.db.counts import count_findings, count_rows
from catalog.db.revision import REVISIONS
from catalog.db.tables import (
    model,
    model_file,
    past_version,
    token_entry,
    token_list,
    token_set_list,
    vocabulary,
)
from catalog.queries.common import VOCABULARY_IS_USED
from catalog.records import Stats


def stats(connection: Connection, path: Path) -> Stats:
    findings = count_findings(connection)
    tokens = connection.scalar(select(func.sum(vocabulary.c.size)).where(VOCABULARY_IS_USED))
    return Stats(
        path=str(path),
        bytes=path.stat().st_size,
        schema_revision=REVISIONS[-1],
        models=count_rows(connection, model),
        stale=count_rows(connection, model, model.c.stale),
        with_vocabulary=count_rows(connection, model, model.c.vocabulary.is_not(None)),
        vocabularies=count_rows(connection, vocabulary, VOCABULARY_IS_USED),
        vocabulary_tokens=tokens or 0,
        added_tokens=_count_added_tokens(connection),
        files=count_rows(connection, model_file),
        unreadable_files=count_rows(connection, model_file, model_file.c.problem.is_not(None)),
        errors=findings["error"],
        warnings=findings["warning"],
        infos=findings["info"],
        earlier_versions=count_rows(connection, past_version),
    )


def _count_added_tokens(connection: Connection) -> int:
    """Multiply each list's size by its models, which is far quicker than counting the view."""
    size = select(func.count()).where(token_entry.c.list_id == token_list.c.id)
    link = token_set_list.join(model, model.c.token_set_id == token_set_list.c.set_id)
    users = (
        select(func.count()).select_from(link).where(token_set_list.c.list_id == token_list.c.id)
    )
    product = size.scalar_subquery() * users.scalar_subquery()
    return connection.scalar(select(func.sum(product)).where(token_list.c.added)) or 0
