"""What the header of a GGUF file says."""

from collections.abc import Mapping
from typing import Literal

from catalog.core.documents import Weights
from catalog.core.vocabulary import Merges, Vocabulary

PREFIX = "tokenizer.ggml."
TOKENS, TOKEN_TYPES, MERGES, SCORES, CHARSMAP = (
    PREFIX + name for name in ("tokens", "token_type", "merges", "scores", "precompiled_charsmap")
)


class Gguf(Weights, frozen=True, kw_only=True):
    """A GGUF header. `values` has every key but the tokens, token types, scores and merges."""

    byte_order: Literal["little", "big"] = "little"
    value_types: Mapping[str, str] = {}
    """The type of each key, such as "u32" or "array of string"."""
    array_lengths: Mapping[str, int] = {}
    array_digests: Mapping[str, str] = {}
    """The digests of the arrays that are too long for `values` to hold."""
    repeated_keys: tuple[str, ...] = ()

    vocabulary: Vocabulary | None = None
    repeated_tokens: tuple[tuple[int, int], ...] = ()
    """Pairs of ids whose tokens are equal, and not empty, up to the first NUL."""
    merges: Merges | None = None
    scores: bytes = b""
    """A little-endian 32-bit float for each token."""
    charsmap: bytes | None = None
    control_ids: tuple[int, ...] = ()
    user_defined_ids: tuple[int, ...] = ()
    unused_ids: tuple[int, ...] = ()
    unknown_ids: tuple[int, ...] = ()
    byte_ids: tuple[int, ...] = ()
    undefined_ids: tuple[int, ...] = ()
    """The ids whose type is none of the six that GGUF defines."""
    templates: Mapping[str, str] = {}
