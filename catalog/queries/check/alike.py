"""Tells which stored fine-tunes the rules about a base cannot tell apart, without loading any."""

import os
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, func, select, true

from catalog.db import tables
from catalog.db.tables import model, model_file
from catalog.loaders.configs.adapter import ADAPTER_KEYS, Adapter
from catalog.queries.common import among, plain_rows

_ALL = true()
_ADAPTER_CONFIG = (model_file.c.kind == "adapter_config") & model_file.c.problem.is_(None)


class StoredFineTune(NamedTuple):
    id: int
    name: str
    path: str
    recorded_base: str | None
    last_path: str | None
    """Where its recorded base led from the working folder of an earlier ingest."""
    adapter: Adapter | None
    facts: Hashable
    """All else that `checks/fine_tune.py` reads of it."""


def stored_fine_tunes(
    connection: Connection, names: Collection[str] | None, *, adapters_only: bool
) -> Iterator[StoredFineTune]:
    chosen = [] if names is None else [among(model.c.name, names)]
    chosen += [model.c.base_model.is_not(None)] if adapters_only else []
    settings = _adapter_settings(connection, chosen)
    adapter_from = cache(Adapter.from_settings)
    config = select(func.coalesce(model_file.c.setting_set_id, 0)).where(
        model_file.c.model_id == model.c.id, _ADAPTER_CONFIG
    )
    saved = select(model_file.c.setting_set_id).where(
        model_file.c.model_id == model.c.id, model_file.c.kind == "tokenizer_json"
    )
    compared, finding = tables.base_comparison.c, tables.model_finding
    remembered = select(compared.path).where(compared.model_id == model.c.id)
    query = select(
        *model.c["id", "name", "identity", "base_model"],
        remembered.scalar_subquery(),
        config.limit(1).scalar_subquery(),
        *model.c["token_set_id", "role_set_id", "vocab_size", "algorithm"],
        *model.c["embedding_rows", "embedding_rows_source", "specs_id", "merges"],
        *model.c["lowercases", "adds_bos", "adds_eos"],
        saved.limit(1).scalar_subquery(),
        _all_of(model_file, "name", "kind", "problem"),
        _all_of(tables.model_declared_id, "file", "key", "id"),
        _all_of(tables.model_template, "name", "source", "long_text_id"),
        _all_of(finding, "rule", "severity", "key", where=~finding.c.against_base),
    )
    for row in plain_rows(connection, query.where(*chosen)):
        model_id, name, identity, recorded, last, set_id, *facts = row
        adapter = None if set_id is None else adapter_from(tuple(settings[set_id]))
        path, last_path = os.fsdecode(identity), last and os.fsdecode(last)
        yield StoredFineTune(model_id, name, path, recorded, last_path, adapter, tuple(facts))


def _all_of(table: Table, *columns: str, where: ColumnElement[bool] = _ALL) -> ColumnElement[Any]:
    rows = func.group_concat(func.json_array(*table.c[columns]))
    return select(rows).where(table.c.model_id == model.c.id, where).scalar_subquery()


def _adapter_settings(
    connection: Connection, chosen: list[ColumnElement[bool]]
) -> defaultdict[int, list[tuple[str, str]]]:
    entry = tables.setting_entry.c
    sets = select(model_file.c.setting_set_id).join(model).where(_ADAPTER_CONFIG, *chosen)
    query = (
        select(entry.set_id, entry.key, func.coalesce(entry.value, tables.long_text.c.text))
        .outerjoin(tables.long_text)
        .where(entry.set_id.in_(sets), entry.key.in_(ADAPTER_KEYS))
    )
    settings = defaultdict(list)
    for set_id, key, value in plain_rows(connection, query):
        settings[set_id].append((key, value))
    return settings
