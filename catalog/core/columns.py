"""A tokenizer's single-valued facts as one flat row."""

from typing import Any

import msgspec

from catalog.core.tokenizer import MAIN_ROLES, Tokenizer

# The fields of Tokenizer that are stored as columns of the same name.
PLAIN_FIELDS = (
    "tokenizer_class",
    "loaded_class",
    "model_type",
    "base_model",
    "vocab_size",
    "why_incomplete",
    "vocabulary_source",
    "model_max_length",
    "padding_side",
    "embedding_rows",
    "embedding_rows_source",
    "config_vocab_size",
    "unpadded_vocab_size",
    "is_gguf",
    "algorithm",
    "lowercases",
    "adds_bos",
    "adds_eos",
)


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
