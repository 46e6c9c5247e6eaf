"""Gathers everything about one model."""

import json
from collections.abc import Iterator
from dataclasses import fields
from itertools import groupby

from msgspec.structs import asdict
from sqlalchemy import Connection

from catalog.core.columns import columns_of
from catalog.core.model import SEVERITIES
from catalog.core.text import visible
from catalog.core.tokenizer import MAIN_ROLES, Tokenizer
from catalog.core.vocabulary import Vocabulary
from catalog.db.findings import base_findings
from catalog.db.load import load_version, tokens_of
from catalog.queries.targets.versions import find_version
from catalog.records import ChatTemplate, File, Finding, Model, ModelDetails, Setting, Token

_BRACKETS = ("<{}>", "[{}]", "<|{}|>")


def show(connection: Connection, text: str) -> ModelDetails:
    name, version = find_version(connection, text)
    stored = load_version(connection, version)
    tokenizer, base = stored.tokenizer, stored.tokenizer.vocabulary
    row = {**columns_of(tokenizer), **asdict(version), "name": name}
    diagnostics = [*stored.diagnostics, *base_findings(connection, name)]
    diagnostics.sort(key=lambda diagnostic: SEVERITIES.index(diagnostic.severity))
    return ModelDetails(
        **{field.name: row[field.name] for field in fields(Model)},
        base_size=base.size if base else None,
        id_ranges=_id_ranges(base) if base else (),
        roles=tokenizer.roles,
        added_tokens=tuple(Token(model=name, **asdict(token)) for token in tokenizer.listed),
        declared_ids=tokenizer.declared_ids,
        chat_templates=tuple(
            ChatTemplate(t.name, t.text, t.source, **t.format.columns())
            for t in tokenizer.templates
        ),
        stop_tokens=tokenizer.stop_tokens,
        settings=tuple(
            Setting(file.name, key, json.loads(value))
            for file in stored.files
            for key, value in file.settings
        ),
        files=tuple(
            File(**{field.name: getattr(f, field.name) for field in fields(File)})
            for f in stored.files
        ),
        findings=tuple(Finding(model=name, **diagnostic.reported()) for diagnostic in diagnostics),
        notes=tuple(_unused_role_tokens(connection, version.token_set_id, tokenizer)),
    )


def _id_ranges(vocabulary: Vocabulary) -> tuple[tuple[int, int], ...]:
    if vocabulary.packed_ids is None:
        return ((0, vocabulary.end - 1),) if vocabulary.size else ()
    numbered = enumerate(dict.fromkeys(vocabulary.ids))
    runs = (list(run) for _, run in groupby(numbered, lambda pair: pair[1] - pair[0]))
    return tuple((run[0][1], run[-1][1]) for run in runs)


def _unused_role_tokens(connection: Connection, set_id: int, tokenizer: Tokenizer) -> Iterator[str]:
    """Yield a note for each token that looks like a role's token but was not given that role."""
    tokens = tokens_of(set_id).order_by(None)
    for role in tokenizer.roles:
        if role.role in MAIN_ROLES and role.token is None:
            looks = [b.format(word) for b in _BRACKETS for word in (role.role, role.role.upper())]
            query = tokens.where(tokens.selected_columns.token.in_(looks))
            for token_id, text, *_ in connection.execute(query):
                yield (
                    f"It has {visible(text)} at id {token_id},"
                    f" but no file makes that the {role.role} token."
                )
