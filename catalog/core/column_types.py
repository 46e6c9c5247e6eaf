"""The types of those columns of the public views that do not hold text."""

from catalog.core.chat import FORMAT_FLAGS
from catalog.core.tokenizer import FLAGS, MAIN_ROLES

COLUMN_TYPES: dict[str, type] = {
    **dict.fromkeys(("stale", "spare", "added", *FORMAT_FLAGS, *FLAGS), bool),
    **dict.fromkeys(("id", "written_id", *(f"{role}_id" for role in MAIN_ROLES)), int),
    **dict.fromkeys(("size", "vocab_size", "embedding_rows", "model_max_length", "position"), int),
    "plain_value": object,
}
"""By name, which means the same in every view. `object` is for a type that varies by row."""
