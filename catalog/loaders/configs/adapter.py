"""What adapter_config.json says of the embedding, as PEFT means it."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import msgspec

from catalog.core.model import Model
from catalog.core.tensors import is_embedding, is_output_layer

ADAPTER_KEYS = (
    "ensure_weight_tying",
    "modules_to_save",
    "revision",
    "target_modules",
    "task_type",
    "token_indices",
    "trainable_token_indices",
)
TASKS_WITHOUT_TEXT = ("SEQ_CLS", "TOKEN_CLS", "QUESTION_ANS", "FEATURE_EXTRACTION")


class Adapter(NamedTuple):
    """What the rules read of an adapter's config. Configs that differ in nothing else are equal."""

    embedding_key: str | None
    """The key by which the whole input embedding is trained, and so saved."""
    trained_ids: frozenset[int]
    """The rows that are trained one by one."""
    generates: bool
    revision: str | None
    """The revision of the base model."""

    @classmethod
    def of(cls, model: Model) -> Self | None:
        config = next((file for file in model.files if file.kind == "adapter_config"), None)
        return cls.from_settings(config.settings) if config and not config.problem else None

    @classmethod
    def from_settings(cls, settings: Iterable[tuple[str, str]]) -> Self:
        values = {key: _decode(text) for key, text in settings if key in ADAPTER_KEYS}
        tied = values.get("ensure_weight_tying") is True
        # TRAINABLE_TOKENS targets the embedding, and saves only the rows in `token_indices`.
        by_rows = values.get("token_indices")
        keys = ("modules_to_save",) if by_rows else ("modules_to_save", "target_modules")
        revision = values.get("revision")
        return cls(
            next((key for key in keys if _names_embedding(values.get(key), tied)), None),
            _input_rows(by_rows or values.get("trainable_token_indices"), tied),
            values.get("task_type") not in TASKS_WITHOUT_TEXT,
            revision if isinstance(revision, str) else None,
        )


_decode = msgspec.json.Decoder(float_hook=float).decode


def _names_embedding(modules: Any, tied: bool) -> bool:
    """Return whether PEFT's list of modules has the embedding. A pattern is searched, not run."""
    names = re.findall(r"\w+", modules) if isinstance(modules, str) else modules
    return isinstance(names, list) and any(
        is_embedding(f"{name}.weight") or (tied and is_output_layer(f"{name}.weight"))
        for name in names
        if isinstance(name, str)
    )


def _input_rows(indices: Any, tied: bool) -> frozenset[int]:
    """Return the trained rows of the embedding, from a list or from an object of lists by layer."""
    lists = [indices]
    if isinstance(indices, dict):
        lists = [rows for layer, rows in indices.items() if _names_embedding([layer], tied)]
    return frozenset(i for rows in lists if isinstance(rows, list) for i in rows if type(i) is int)
