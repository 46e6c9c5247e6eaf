"""What config.json or a GGUF header says about the network behind a tokenizer."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from catalog.core.json_values import as_list, as_mapping, as_text
from catalog.core.model import Model
from catalog.loaders.configs import model_types
from catalog.loaders.configs.architecture import (
    Architecture,
    NetworkKind,
    kind_in_gguf,
    positive_int,
)

WIDTH, LAYERS = "hidden size", "number of layers"
_HEADS, _KEY_VALUE_HEADS = "number of attention heads", "number of key-value heads"
_HEAD_WIDTH, _INNER_WIDTH = "head size", "intermediate size"
_POSITIONS = "number of positions"
# For each size that gives a tensor its shape, its key in GGUF comes first, then those in a config.
_SIZE_KEYS = {
    WIDTH: "embedding_length hidden_size n_embd n_embed d_model model_dim emb_dim dim",
    LAYERS: "block_count num_hidden_layers n_layer n_layers num_layers encoder_layers"
    " num_transformer_layers",
    _HEADS: "attention.head_count num_attention_heads n_head n_heads num_heads attention_heads"
    " encoder_attention_heads",
    _KEY_VALUE_HEADS: "attention.head_count_kv num_key_value_heads num_kv_heads n_kv_heads"
    " n_head_kv multi_query_group_num",
    _HEAD_WIDTH: "attention.key_length head_dim d_kv kv_channels",
    _INNER_WIDTH: "feed_forward_length intermediate_size n_inner d_ff ffn_dim encoder_ffn_dim"
    " ffn_hidden_size hidden_dim",
    "number of decoder layers": "decoder_block_count num_decoder_layers decoder_layers",
    "number of experts": "expert_count num_local_experts num_experts n_routed_experts",
    "intermediate size of an expert": "expert_feed_forward_length moe_intermediate_size",
}
_IN_GGUF = {size: keys.split()[0] for size, keys in _SIZE_KEYS.items()}
_IN_CONFIG = {size: keys.split()[1:] for size, keys in _SIZE_KEYS.items()}
_IN_CONFIG["embedding size"] = ["embedding_size", "word_embed_proj_dim"]
_OTHER_PARTS = ("vision_config", "audio_config", "encoder")

KIND_KEYS = ("model_type", "architectures", "is_decoder", "is_encoder_decoder")
"""The keys of a config that, with its nested objects, give a network's kind."""
SIZE_KEYS = (
    *(key for keys in _IN_CONFIG.values() for key in keys),
    *("max_position_embeddings", "n_positions"),
)
"""The keys of a config that, with its nested objects, give a network's sizes."""

_DECODER_TYPES = model_types.LEARNED | model_types.ROTARY | model_types.RELATIVE
_NO_TEXT_HEAD = re.compile(
    r"Classification|QuestionAnswering|MultipleChoice|MaskedLM|Reward|Embedding|Retrieval"
)


class Network(NamedTuple):
    """What the files do not state is None, or is absent from `sizes`."""

    model_type: str | None = None
    head: str | None = None
    """The class that saved the weights, such as LlamaForCausalLM."""
    kind: NetworkKind | None = None
    sizes: tuple[tuple[str, int | tuple[int, ...]], ...] = ()
    """Each size with its name. Some networks have a value for each layer."""

    def usual_size(self, name: str) -> object:
        """Return the value that a size has in most architectures if their config leaves it out."""
        sizes = dict(self.sizes)
        width, heads = positive_int(sizes.get(WIDTH)), positive_int(sizes.get(_HEADS))
        usual = {
            _KEY_VALUE_HEADS: heads,
            _HEAD_WIDTH: width and heads and width // heads,
            _INNER_WIDTH: width and 4 * width,
        }
        return usual.get(name)


def describing_kind(is_gguf: bool) -> str:
    """Return the kind of file that describes a model's network."""
    return "gguf" if is_gguf else "model_config"


def network_of(model: Model) -> Network:
    return network_in(_description(model)[1], model.tokenizer.is_gguf)


def position_limit_of(model: Model) -> tuple[int, str] | None:
    """Return how many tokens the network takes, and the key and the file that say so."""
    file, values = _description(model)
    if model.tokenizer.is_gguf:
        key = f"{values.get('general.architecture')}.context_length"
        length = positive_int(values.get(key))
        return (length, f"{key} in {file}") if length else None
    limit = Architecture(file, values).position_limit
    return (limit.usable, f"{limit.key} in {file}") if limit and limit.usable > 0 else None


def _description(model: Model) -> tuple[str, dict[str, Any]]:
    """Return the name and the values of the file that describes the network, the first by name."""
    kind = describing_kind(model.tokenizer.is_gguf)
    files = (file for file in model.files if file.kind == kind and file.settings)
    if file := min(files, key=lambda file: file.name, default=None):
        return file.name, {key: json.loads(value) for key, value in file.settings}
    return "", {}


def network_in(values: Mapping[str, Any], is_gguf: bool) -> Network:
    return _in_gguf(values) if is_gguf else _in_config(values)


def _in_gguf(values: Mapping[str, Any]) -> Network:
    if (name := as_text(values.get("general.architecture"))) is None:
        return Network()
    sizes = {size: _size(values.get(f"{name}.{key}")) for size, key in _IN_GGUF.items()}
    kind = kind_in_gguf(values)
    return Network(name, None, kind, tuple((size, n) for size, n in sizes.items() if n))


def _in_config(values: Mapping[str, Any]) -> Network:
    architecture = Architecture("config.json", values)
    sizes = _sizes_in(values) | _sizes_in(architecture.text)
    # Only a table of learned positions has a shape that depends on their number.
    if architecture.is_among(model_types.LEARNED) and (limit := architecture.position_limit):
        sizes[_POSITIONS] = limit.written
    for part in _OTHER_PARTS:
        sizes |= {f"{s} in {part}": n for s, n in _sizes_in(as_mapping(values.get(part))).items()}
    head = as_text(next(iter(as_list(values.get("architectures"))), None))
    model_type = as_text(values.get("model_type"))
    return Network(model_type, head, _kind(architecture, head), tuple(sizes.items()))


def _sizes_in(config: Mapping[str, Any]) -> dict[str, int | tuple[int, ...]]:
    sizes = {}
    for name, keys in _IN_CONFIG.items():
        if size := next(filter(None, (_size(config[key]) for key in keys if key in config)), None):
            sizes[name] = size
    return sizes


def _size(value: object) -> int | tuple[int, ...] | None:
    if isinstance(value, list):
        return tuple(value) if all(type(item) is int for item in value) else None
    return positive_int(value)


def _kind(architecture: Architecture, head: str | None) -> NetworkKind | None:
    values = architecture.values
    if architecture.never_generates or _NO_TEXT_HEAD.search(head or ""):
        return "encoder"
    if architecture.has_head("ForCausalLM"):
        return "decoder"
    if values.get("is_encoder_decoder") is True or architecture.types & model_types.ENCODER_DECODER:
        return "encoder-decoder"
    if "AutoModelForCausalLM" in as_mapping(values.get("auto_map")):
        return "decoder"
    if head is None:
        return "decoder" if architecture.is_among(_DECODER_TYPES) else None
    # A bare class such as Qwen2Model may have been saved without its output layer.
    generates = architecture.has_head("LMHeadModel", "ForConditionalGeneration")
    return "decoder" if generates else None
