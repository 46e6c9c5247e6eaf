"""A tokenizer's single-valued facts as one flat row."""

from typing import Any

import msgspec

from catalog.core.tokenizer import MAIN_ROLES, Tokenizer

_STORED_APART = (
    *("vocabulary", "spelling", "merges", "listed"),
    *("roles", "declared_ids", "templates", "stop_tokens", "specs"),
)
PLAIN_FIELDS = tuple(name for name in Tokenizer.__struct_fields__ if name not in _STORED_APART)
"""The fields of Tokenizer that the `model` table has as columns of the same name."""


def specs_text(tokenizer: Tokenizer) -> str | None:
    if tokenizer.specs is None:
        return None
    return msgspec.json.encode(tokenizer.specs, order="sorted").decode()


def columns_of(tokenizer: Tokenizer) -> dict[str, Any]:
    columns = {name: getattr(tokenizer, name) for name in PLAIN_FIELDS}
    columns["vocabulary"] = tokenizer.vocabulary and tokenizer.vocabulary.fingerprint
    columns["merges"] = tokenizer.merges and tokenizer.merges.fingerprint
    for name in MAIN_ROLES:
        role = tokenizer.role(name)
        columns[f"{name}_token"] = role and role.token
        columns[f"{name}_id"] = role and role.id
        columns[f"{name}_status"] = role.status if role else "unknown"
    return columns
