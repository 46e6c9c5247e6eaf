"""What a model's config.json says about the network that the ids go into."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from catalog.core.json_values import as_text
from catalog.core.lazy import cached_property
from catalog.loaders.configs import model_types
from catalog.loaders.configs.ids import text_sections
from catalog.loaders.configs.model_config import text_config

_POSITION_KEYS = ("max_position_embeddings", "n_positions")
_ROTARY_KEYS = ("rope_theta", "rope_parameters", "rope_scaling", "rotary_dim", "rotary_pct")
_CAUSAL_HEADS = ("ForCausalLM", "LMHeadModel")
_GENERATING_HEADS = (*_CAUSAL_HEADS, "ForConditionalGeneration")
_ENCODING_HEADS = ("ForMaskedLM", "ForCTC", "EncoderModel", "BertModel", "RobertaModel")
_CLASSIFYING_HEADS = ("ForSequenceClassification", "ForTokenClassification")

_WITH_AN_ENCODER = model_types.ENCODER_ONLY | model_types.ENCODER_DECODER
_GGUF_ENCODER = re.compile(r"bert|embed|encoder")

NetworkKind = Literal["decoder", "encoder-decoder", "encoder"]
"""An encoder is any model that generates no text, such as a classifier or an embedding model."""
PositionKind = Literal["learned", "rotary", "relative"]


class PositionLimit(NamedTuple):
    key: str
    written: int
    usable: int


def positive_int(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None


def kind_in_gguf(values: Mapping[str, Any]) -> NetworkKind | None:
    """Return the kind of network that a GGUF header describes."""
    if (name := as_text(values.get("general.architecture"))) is None:
        return None
    pools = positive_int(values.get(f"{name}.pooling_type"))
    if pools or values.get(f"{name}.attention.causal") is False or _GGUF_ENCODER.search(name):
        return "encoder"
    return "encoder-decoder" if name in model_types.ENCODER_DECODER else "decoder"


class Architecture:
    def __init__(self, file: str, values: Mapping[str, Any]) -> None:
        self.file = file
        self.values = values
        self.text = text_config(values)
        """The part of the config that describes the text model."""
        names = (self.text.get("model_type"), values.get("model_type"))
        self.types = {name for name in names if isinstance(name, str)}

    def key_of(self, name: str) -> str:
        """Return the key of a setting of the text model, such as `text_config.vocab_size`."""
        sections = text_sections(self.values)
        return next((prefix for prefix, part in sections if part is self.text), "") + name

    def is_among(self, types: frozenset[str]) -> bool:
        return not types.isdisjoint(self.types)

    def has_head(self, *endings: str) -> bool:
        heads = self.values.get("architectures")
        return isinstance(heads, list) and any(str(head).endswith(endings) for head in heads)

    @property
    def never_generates(self) -> bool:
        if self.text.get("is_decoder") is True or self.has_generating_head:
            return False
        return self.is_among(model_types.ENCODER_ONLY) or self.has_head(*_ENCODING_HEADS)

    @property
    def only_classifies(self) -> bool:
        """Whether its head gives labels or scores, even if the network is a decoder."""
        return self.has_head(*_CLASSIFYING_HEADS) and not self.has_generating_head

    @property
    def has_generating_head(self) -> bool:
        return self.has_head(*_GENERATING_HEADS)

    @cached_property
    def continues_text(self) -> bool:
        """Whether it has a decoder alone for its text, with a head that predicts the next token."""
        is_marked = any(part.get("is_encoder_decoder") for part in (self.values, self.text))
        if is_marked or self.is_among(_WITH_AN_ENCODER):
            return False
        sees_media = self.text is not self.values or "vision_config" in self.values
        if self.has_head(*_CAUSAL_HEADS) or (self.has_generating_head and sees_media):
            return True
        may_generate = self.has_generating_head or not self.values.get("architectures")
        return may_generate and self.is_among(model_types.DECODER_ONLY)

    @property
    def position_kind(self) -> PositionKind | None:
        """ALiBi counts as relative, since neither sets a limit. None for an unfamiliar model."""
        stated = str(self.text.get("position_embedding_type"))
        if stated.startswith(("relative", "alibi")) or self.text.get("alibi") is True:
            return "relative"
        # DeBERTa can have a table of positions as well as relative attention.
        has_table = self.text.get("position_biased_input", not self.text.get("relative_attention"))
        if has_table is False or self.is_among(model_types.RELATIVE):
            return "relative"
        if stated in ("rotary", "rope") or any(self.text.get(key) for key in _ROTARY_KEYS):
            return "rotary"
        if self.is_among(model_types.ROTARY):
            return "rotary"
        if stated == "absolute" or self.is_among(model_types.LEARNED):
            return "learned"
        return None

    @property
    def position_limit(self) -> PositionLimit | None:
        for key in _POSITION_KEYS:
            if written := positive_int(self.text.get(key)):
                return PositionLimit(key, written, self._usable(written))
        return None

    def _usable(self, positions: int) -> int:
        if self.position_kind == "rotary":
            return max(positions, self._scaled(positions))
        if self.is_among(model_types.POSITIONS_AFTER_PAD):
            pad_id = self.text.get("pad_token_id")
            return positions - (pad_id if type(pad_id) is int and pad_id >= 0 else 1) - 1
        return positions

    def _scaled(self, positions: int) -> int:
        scaling = self.text.get("rope_scaling") or self.text.get("rope_parameters")
        if isinstance(scaling, dict):
            # Gemma 3 has one set of parameters for each kind of layer.
            scaling = scaling.get("full_attention", scaling)
        if not isinstance(scaling, dict):
            return positions
        factor = scaling.get("factor")
        trained = positive_int(scaling.get("original_max_position_embeddings")) or positions
        if not isinstance(factor, int | float) or not 0 < factor < 1e9 or trained > 1e12:
            return positions
        return int(trained * factor)
