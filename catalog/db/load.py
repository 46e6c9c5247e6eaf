"""Loads stored rows back into the values that they were made from."""

from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Select, exists, func, select

from catalog.core.model import Model
from catalog.core.tokenizer import FLAGS, ListedToken, Role, Tokenizer
from catalog.core.vocabulary import Merges, Vocabulary
from catalog.db import tables
from catalog.db.versions import Version, current_version

_vocabulary = tables.vocabulary.c
VOCABULARIES = select(_vocabulary.fingerprint, _vocabulary.text, _vocabulary.packed_ids)


def load_vocabulary(connection: Connection, fingerprint: str | None) -> Vocabulary | None:
    row = connection.execute(VOCABULARIES.where(_vocabulary.fingerprint == fingerprint)).first()
    return Vocabulary(*row) if row else None


def load_merges(connection: Connection, fingerprint: str | None) -> Merges | None:
    query = select(tables.merge_list).where(tables.merge_list.c.fingerprint == fingerprint)
    row = connection.execute(query).first()
    return Merges(*row) if row else None


def load_long_text(connection: Connection, text_id: int | None) -> str | None:
    stored = tables.long_text.c
    return connection.execute(select(stored.text).where(stored.id == text_id)).scalar()


def tokens_of(set_id: int) -> "Select[*tuple[Any, ...]]":
    """Select the rows of the `tokens` view for one token set, without the model's name."""
    link, listed, entry = tables.token_set_list, tables.token_list, tables.token_entry
    overridden, its_set = tables.overridden_token.c, tables.token_set.c
    its_overridden = select(its_set.overridden_set_id).where(its_set.id == set_id).scalar_subquery()
    is_overridden = exists().where(
        overridden.set_id == its_overridden, overridden.token == entry.c.token
    )
    return (
        select(*entry.c["id", "token"], *listed.c["added", *FLAGS])
        .add_columns(link.c.source, entry.c.written_id)
        .select_from(link.join(listed).join(entry))
        .where(link.c.set_id == set_id, ~listed.c.is_base | ~is_overridden)
        .order_by(entry.c.id, entry.c.token)
    )


def version_named(connection: Connection, name: str) -> Version:
    named = select(tables.model.c.id).where(tables.model.c.name == name)
    return current_version(connection, connection.execute(named).scalar_one())


def load_version(connection: Connection, version: Version) -> Model:
    columns, set_id = dict(version.columns), version.token_set_id
    spelling = select(tables.token_set.c.spelling).where(tables.token_set.c.id == set_id)
    listed = connection.execute(tokens_of(set_id).where(~tables.token_list.c.is_base))
    tokenizer = Tokenizer(
        vocabulary=load_vocabulary(connection, columns.pop("vocabulary", None)),
        **columns,
        merges=load_merges(connection, version.merges),
        spelling=connection.execute(spelling).scalar_one(),
        specs=msgspec.json.decode(version.specs) if version.specs else None,
        listed=tuple(ListedToken(**token._asdict()) for token in listed),
        roles=load_roles(connection, version.role_set_id),
        declared_ids=tuple(version.declared_ids),
        templates=tuple(version.templates),
        stop_tokens=tuple(version.stop_tokens),
    )
    files = tuple(
        replace(file, settings=_settings(connection, settings) if settings else ())
        for file, settings in version.files
    )
    return Model(tokenizer, files, tuple(version.diagnostics))


def _settings(connection: Connection, set_id: int) -> tuple[tuple[str, str], ...]:
    entry, long_text = tables.setting_entry, tables.long_text
    query = select(entry.c.key, func.coalesce(entry.c.value, long_text.c.text))
    query = query.select_from(entry.outerjoin(long_text)).where(entry.c.set_id == set_id)
    return tuple((key, value) for key, value in connection.execute(query.order_by(entry.c.key)))


def load_roles(connection: Connection, set_id: int) -> tuple[Role, ...]:
    entry = tables.role_entry.c
    query = select(entry.role, entry.token, entry.id, entry.status, entry.source, entry.id_source)
    ordered = query.where(entry.set_id == set_id).order_by(entry.position)
    return tuple(Role(**row._asdict()) for row in connection.execute(ordered))
