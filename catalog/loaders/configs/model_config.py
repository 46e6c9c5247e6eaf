"""What config.json and its neighbours claim about the tokenizer."""

from collections.abc import Mapping
from math import prod
from typing import Any

from catalog.core.documents import AdapterConfig, ModelFiles
from catalog.core.json_values import as_integer, as_mapping, as_text
from catalog.loaders.configs.model_types import SPARE_ROWS, TEXT_SIZE_KEYS

# Where a composite model keeps the config of the part that reads or writes text.
_TEXT_KEYS = (
    "text_config",
    "llm_config",
    "language_config",
    "thinker_config",
    "decoder",
    "generator",
    "text_encoder",
)
_OUTPUT_SIZE_KEYS = ("draft_vocab_size", "output_vocab_size", "decoder_vocab_size")


def text_configs(values: Mapping[str, Any]) -> list[tuple[str, Mapping[str, Any]]]:
    """Return the config, then each nested text config, with the prefix that leads to its keys."""
    levels = [("", values)]
    while True:
        prefix, config = levels[-1]
        keys = [key for key in _TEXT_KEYS if key in config and as_mapping(config[key])]
        if not keys:
            return levels
        # Beside a text encoder, a decoder writes something else, such as MusicGen's audio codes.
        key = "text_encoder" if keys[0] == "decoder" and "text_encoder" in keys else keys[0]
        levels.append((f"{prefix}{key}.", config[key]))


def text_config(values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the nested config of a composite model's text part, or else the config itself."""
    return text_configs(values)[-1][1]


def config_vocab_size(values: Mapping[str, Any]) -> int | None:
    for _, config in reversed(text_configs(values)):
        if size := _count(config, _size_key(config)):
            return size
    return None


def _size_key(config: Mapping[str, Any]) -> str:
    return TEXT_SIZE_KEYS.get(str(config.get("model_type")), "vocab_size")


def _count(config: Mapping[str, Any], key: str) -> int:
    return max(as_integer(config.get(key)) or 0, 0)


def rows_past_vocab_size(values: Mapping[str, Any]) -> int:
    """Return how many rows the architecture adds to its config's `vocab_size`."""
    text = text_config(values)
    types = {str(values.get("model_type")), str(text.get("model_type"))}
    for model_type in types & SPARE_ROWS.keys():
        fixed, factors = SPARE_ROWS[model_type]
        return fixed + (prod(_count(text, key) for key in factors) if factors else 0)
    return _count(text, "additional_vocab_size")


def has_other_outputs(values: Mapping[str, Any]) -> bool:
    """Return whether the output layer has rows for something else than the tokenizer's tokens."""
    configs = (values, text_config(values))
    return _size_key(values) != "vocab_size" or any(
        _count(config, key) not in (0, _count(config, "vocab_size"))
        for config in configs
        for key in _OUTPUT_SIZE_KEYS
    )


def adapter_base(files: ModelFiles) -> str | None:
    adapter = files.first(AdapterConfig)
    return as_text(adapter[1].values.get("base_model_name_or_path")) if adapter else None
