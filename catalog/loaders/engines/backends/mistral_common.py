"""The class that AutoTokenizer gives for Mistral's own files, if mistral-common is installed.

It refuses arguments and lacks attributes that every other class has. Nor can it show a token that
is a part of a character, so tokens come from the tokenizer of mistral-common that it wraps.
"""

from collections.abc import Sequence
from typing import Any

from catalog.core.spelling import bytes_of, spell_bytes
from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.pieces import Pieces

CLASSES = ("MistralCommonBackend", "MistralCommonTokenizer")


def loaded(tokenizer: Any) -> Loaded:
    inner = tokenizer.tokenizer.instruct_tokenizer.tokenizer
    is_tekken = hasattr(inner, "id_to_byte_piece")
    every_id = range(len(tokenizer))

    def encode(texts: Sequence[str], special: bool) -> list[list[int]]:
        return [tokenizer.encode(text, add_special_tokens=special) for text in texts]

    def token(id_: int) -> str:
        if id_ not in every_id:
            return ""
        if is_tekken and id_ >= inner.num_special_tokens:
            return spell_bytes(inner.id_to_byte_piece(id_))
        return str(inner.id_to_piece(id_))

    def special_ids() -> set[int]:
        # Version 4 has only a private method for these.
        return set(getattr(tokenizer, "all_special_ids", None) or tokenizer._all_special_ids())

    return Loaded(
        encode,
        token,
        Pieces(lambda id_: bytes_of(token(id_), "byte-level" if is_tekken else "sentencepiece")),
        lambda ids: str(tokenizer.decode(list(ids))) if ids else "",
        special_ids,
        frozenset([tokenizer.unk_token_id]),
        ignores_template=True,
    )
