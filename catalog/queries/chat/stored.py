"""Loads as little of each stored model as a prompt needs."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial

from sqlalchemy import Connection, select, true

from catalog.core.chat import FORMAT_FIELDS, ChatFormat
from catalog.core.model import FileFacts, Model
from catalog.core.tokenizer import Template, Tokenizer
from catalog.db.load import load_long_text, load_roles, load_version
from catalog.db.tables import model, model_file, model_template
from catalog.queries.chat.models import ChatModel, chat_model
from catalog.queries.common import among, plain_rows
from catalog.queries.splittable import earlier_version
from catalog.queries.targets.names import is_glob, is_name, names_meant
from catalog.queries.targets.versions import find_version


def stored_chat_models(connection: Connection, texts: Sequence[str]) -> list[ChatModel]:
    names: set[str] = set()
    versions: dict[str, ChatModel] = {}
    for text in texts:
        if "@" not in text or is_glob(text):
            names.update(names_meant(connection, text))
            continue
        name, version = find_version(connection, text)
        if is_name(connection, name):
            names.add(name)
        else:
            loaded = chat_model(name, load_version(connection, version))
            versions[name] = loaded._replace(files=earlier_version(name))
    return [*versions.values(), *_current(connection, names if texts else None)]


def _current(connection: Connection, names: Collection[str] | None) -> Iterator[ChatModel]:
    chosen = true() if names is None else among(model.c.name, names)
    text_of = cache(partial(load_long_text, connection))
    roles_of = cache(partial(load_roles, connection))
    templates: dict[int, list[Template]] = {}
    query = select(*model_template.c["model_id", "name", "long_text_id", "source", *FORMAT_FIELDS])
    format_of = cache(lambda *facts: ChatFormat(**dict(zip(FORMAT_FIELDS, facts, strict=True))))
    for model_id, name, text_id, source, *probed in connection.execute(
        query.join(model).where(chosen)
    ):
        template = Template(name, text_of(text_id) or "", source, format_of(*probed))
        templates.setdefault(model_id, []).append(template)
    damaged: dict[int, list[FileFacts]] = {}
    facts = model_file.c[
        "model_id", "name", "kind", "size", "sha256", "repairs", "problem", "spare"
    ]
    is_repaired = (model_file.c.kind == "chat_template") & model_file.c.repairs.is_not(None)
    files = (
        select(*facts).join(model).where(chosen, model_file.c.problem.is_not(None) | is_repaired)
    )
    for model_id, *row in plain_rows(connection, files):
        damaged.setdefault(model_id, []).append(FileFacts(*row, settings=()))  # type: ignore[misc]

    rows = select(*model.c["id", "name", "role_set_id", "is_gguf", "stale"]).where(chosen)
    for row in connection.execute(rows.order_by(model.c.name)).all():
        own = tuple(templates.get(row.id, ()))
        tokenizer = Tokenizer(is_gguf=row.is_gguf, roles=roles_of(row.role_set_id), templates=own)
        # A stale model's facts are those of the files as they were, when they could be read.
        its_files = tuple(f for f in damaged.get(row.id, ()) if not (row.stale and f.problem))
        yield chat_model(row.name, Model(tokenizer, its_files, ()))._replace(stale=row.stale)
