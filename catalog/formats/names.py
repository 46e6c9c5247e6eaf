"""The kind of file that each usual name promises."""

import re
from collections.abc import Mapping

from catalog.domain.documents import FileKind

NAME_BY_KIND: Mapping[FileKind, str] = {
    "tokenizer_config": "tokenizer_config.json",
    "special_tokens_map": "special_tokens_map.json",
    "added_tokens": "added_tokens.json",
    "tokenizer_json": "tokenizer.json",
    "vocab_json": "vocab.json",
    "vocab_txt": "vocab.txt",
    "merges": "merges.txt",
    "sentencepiece": "tokenizer.model",
    "tiktoken": "tiktoken.model",
    "tekken": "tekken.json",
    "model_config": "config.json",
    "generation_config": "generation_config.json",
    "adapter_config": "adapter_config.json",
    "chat_template": "chat_template.json",
    "gguf": "model.gguf",
}
_KIND_BY_NAME: Mapping[str, FileKind] = {
    **{name: kind for kind, name in NAME_BY_KIND.items()},
    "target_vocab.json": "vocab_json",
    "bpe.codes": "merges",
}
_KIND_BY_ENDING: Mapping[str, FileKind] = {
    ".safetensors.index.json": "safetensors_index",
    ".safetensors": "safetensors",
    ".gguf": "gguf",
    ".jinja": "chat_template",
    ".tiktoken": "tiktoken",
    ".json": "tokenizer_json",
}
_TOKENIZER_WORD = re.compile(r"token|piece|spm|bpe|unigram|vocab|ice_text|(?<![a-z])sp(?![a-z])")


def kind_of(usual_name: str) -> FileKind:
    if usual_name in _KIND_BY_NAME:
        return _KIND_BY_NAME[usual_name]
    endings = (kind for ending, kind in _KIND_BY_ENDING.items() if usual_name.endswith(ending))
    return next(endings, "sentencepiece")


def suggests_tokenizer(usual_name: str) -> bool:
    """Many programs name their files `*.model`. `spiece.model` is ours even when it is broken."""
    return _TOKENIZER_WORD.search(usual_name) is not None
