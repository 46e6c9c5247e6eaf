"""Version 5 checks each key of config.json that the architecture has, even to load a tokenizer."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from catalog.core.json_values import as_mapping, as_text
from catalog.formats.json.shapes import FLOAT_KEY
from catalog.loaders.obstacles.shapes.values import (
    ABSENT,
    OBJECT,
    Misfit,
    Shape,
    such_that,
    unless_empty,
)

TABLE = Path(__file__).with_name("config_types.json")
"""By model type, then by the kinds of value that they take, the keys.

`python -m tests.mutation.config_types` writes it from the installed transformers."""
_WORDS = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a decimal number",
    "str": "text",
    "ints": "a list of whole numbers",
    "list": "a list",
    "dict": "an object",
    "null": "null",
}
_ROPE = dict.fromkeys(["rope_scaling", "rope_parameters"], unless_empty(OBJECT))
# What each kind of rotary scaling needs, besides the keys that loading fills in.
_ROPE_KEYS = {
    **dict.fromkeys(("linear", "dynamic", "yarn"), ("factor",)),
    "longrope": ("short_factor", "long_factor"),
    "llama3": ("factor", "low_freq_factor", "high_freq_factor"),
}
# Loading fills these in only if the architecture is rotary, or rope_theta is at the top level.
_ROPE_KEYS_WITH_DEFAULTS = {
    **dict.fromkeys(("yarn", "longrope"), ("original_max_position_embeddings",)),
    "llama3": ("original_max_position_embeddings", "rope_theta"),
}
# The key that scaling reads, and the names that some architectures have for it.
_LENGTHS = ("max_position_embeddings", "n_positions", "context_length")
# These have rules of their own, such as handing the scaling on to their layers or text model.
_OWN_ROPE_RULES = """cohere2_moe fuyu gemma3_text gemma3n_text hunyuan_vl modernbert
    modernbert-decoder olmo3 paddleocr_vl qwen2_5_vl qwen2_vl xlnet zaya""".split()  # noqa: SIM905
LAYER_TYPES = """full_attention sliding_attention chunked_attention window_attention
    indexed_attention compressed_sparse_attention heavily_compressed_attention conv moe hybrid
    hybrid_sliding reference_sliding_attention linear_attention mamba attention
    deepseek_sparse_attention qwen_sparse_attention minimax_m3_sparse""".split()  # noqa: SIM905
DEFAULT_WIDTH_AND_HEADS = {
    **dict.fromkeys(("deepseek_v2", "hyperclovax", "internlm3", "llama"), (4096, 32)),
    **dict.fromkeys(("eurobert", "gradium_phonon_tts"), (768, 12)),
    **dict.fromkeys(("esmc", "minicpm3"), (2560, 40)),
    **dict.fromkeys(("gemma2", "gemma3_text"), (2304, 8)),
    "arcee": (2560, 32),
    "clip_text_model": (512, 8),
    "gemma3n_text": (2048, 8),
    "gpt_neox": (6144, 64),
    "iquestcoder": (5120, 40),
    "jais2": (3328, 26),
    "pocket_tts": (1024, 16),
}
"""For the architectures that refuse a width which their attention heads do not divide."""
_TAKE_ANY_LAYER_TYPES = ("cohere2_moe", "gemma4_text")


@cache
def _table() -> dict[str, dict[str, str]]:
    return msgspec.json.decode(TABLE.read_bytes(), type=dict[str, dict[str, str]])


def misfits_in(config: Mapping[str, Any]) -> Iterator[Misfit]:
    """Yield the values that version 5 refuses, or none for an architecture that we do not know."""
    model_type = as_text(config.get("model_type")) or ""
    if not (shapes := shapes_for(model_type)):
        return
    for wanted in (shapes, _ROPE):
        found = [wanted[key](config[key], key) for key in filter(config.__contains__, wanted)]
        yield from filter(None, found)
    if defaults := DEFAULT_WIDTH_AND_HEADS.get(model_type):
        yield from _head_misfits(config, *defaults)
    if model_type not in _OWN_ROPE_RULES:
        yield from _rope_misfits(config, shapes)
    layers, depth = config.get("layer_types"), config.get("num_hidden_layers")
    is_counted = "layer_types" in shapes and model_type not in _TAKE_ANY_LAYER_TYPES
    if is_counted and type(layers) is list and type(depth) is int and 0 < len(layers) != depth:
        yield Misfit("layer_types", layers, f"a list as long as num_hidden_layers ({depth})")
    has_layers = "num_hidden_layers" in shapes and model_type not in _TAKE_ANY_LAYER_TYPES
    if has_layers and type(layers) is list and not all(kind in LAYER_TYPES for kind in layers):
        yield Misfit("layer_types", layers, 'a list of kinds such as "full_attention"')


def _head_misfits(
    config: Mapping[str, Any], default_width: int, default_heads: int
) -> Iterator[Misfit]:
    width = config.get("hidden_size", default_width)
    heads = config.get("num_attention_heads", default_heads)
    if type(width) is not int or type(heads) is not int or (heads and width % heads == 0):
        return
    if "num_attention_heads" in config:
        yield Misfit("num_attention_heads", heads, f"a divisor of hidden_size ({width})")
    else:
        yield Misfit("hidden_size", width, f"a multiple of num_attention_heads ({heads})")


def _rope_misfits(config: Mapping[str, Any], shapes: Mapping[str, Shape]) -> Iterator[Misfit]:
    key = "rope_scaling" if config.get("rope_scaling") else "rope_parameters"
    rope = as_mapping(config.get(key))
    kind = str(rope.get("rope_type", rope.get("type")))
    has_defaults = "rope_parameters" in shapes or (
        key == "rope_scaling" and config.get("rope_theta")
    )
    unfilled = () if has_defaults else _ROPE_KEYS_WITH_DEFAULTS.get(kind, ())
    for name in (*_ROPE_KEYS.get(kind, ()), *unfilled):
        if name not in rope:
            is_list = name in _ROPE_KEYS["longrope"]
            yield Misfit(f"{key}.{name}", ABSENT, "a list of numbers" if is_list else "a number")
    has_length = any(name in shapes for name in _LENGTHS) or _LENGTHS[0] in config
    if kind == "yarn" and not has_length and "rope_parameters" not in shapes:
        yield Misfit(_LENGTHS[0], ABSENT, f"the length that {key} scales")


@lru_cache(maxsize=512)
def shapes_for(model_type: str) -> Mapping[str, Shape]:
    by_kinds = _table().get(model_type, {})
    return {key: _of_kinds(kinds) for kinds, keys in by_kinds.items() for key in keys.split()}


@cache
def _of_kinds(names: str) -> Shape:
    kinds = names.split()
    plain = {kind for kind in (bool, int, float, str) if kind.__name__ in kinds}

    def fits(value: Any) -> bool:
        if type(value) is list and "list" not in kinds:
            return "ints" in kinds and all(type(item) is int for item in value)
        if type(value) is dict and FLOAT_KEY in value:
            return "float" in kinds
        return ("null" if value is None else type(value).__name__) in kinds

    shape = such_that(" or ".join(words for kind, words in _WORDS.items() if kind in kinds), fits)
    return lambda value, key: None if type(value) in plain else shape(value, key)
