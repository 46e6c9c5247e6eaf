"""The table of file kinds: their names, and what each is to a model.

Sources use this table to find models before any file is opened. The parser of each kind, and the
test that recognises its content, are in `catalog.formats.parsers`.
"""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

FileKind = Literal[
    "tokenizer_config",
    "tokenizer_json",
    "special_tokens_map",
    "added_tokens",
    "vocab_json",
    "vocab_txt",
    "token_list",
    "tekken",
    "tiktoken",
    "sentencepiece",
    "merges",
    "model_config",
    "generation_config",
    "adapter_config",
    "processor_config",
    "chat_template",
    "safetensors",
    "safetensors_index",
    "gguf",
]
Part = Literal["tokenizer", "vocabulary", "companion", "weights"]
TEMPLATE_FOLDER = "additional_chat_templates"
# Mistral's and Meta's own releases have this file in place of config.json.
PARAMS = "params.json"


class Kind(NamedTuple):
    part: Part
    """What the file is to a model.

    A `tokenizer` or `vocabulary` file is enough to make a model, and a tokenizer.json takes the
    place of a `vocabulary` file. A `companion` is read only beside one of those. `weights` give
    only the number of embedding rows.
    """
    names: tuple[str, ...]
    """The usual names. A loose file is treated as if it had the first."""
    pattern: str | None = None
    """A regular expression for the other names, in lower case."""
    in_lines: bool = False
    """Unless its name ends in `.json`, the file has one token or merge on each line."""
    header_only: bool = False
    """The file holds tensors, so only its header is read, and no fix changes it."""


# In a group of loose files, the first in this order identifies the model.
KINDS: Mapping[FileKind, Kind] = {
    "tokenizer_config": Kind("tokenizer", ("tokenizer_config.json",)),
    "tokenizer_json": Kind("tokenizer", ("tokenizer.json",), r"tokenizer\.\d[\d.]*\.json"),
    "special_tokens_map": Kind("tokenizer", ("special_tokens_map.json",)),
    "added_tokens": Kind("tokenizer", ("added_tokens.json",)),
    "vocab_json": Kind("vocabulary", ("vocab.json", "target_vocab.json")),
    "vocab_txt": Kind("vocabulary", ("vocab.txt",), in_lines=True),
    "token_list": Kind(
        "vocabulary", (), r"((shared|source|target)(_\d+)?_)?vocabulary\.(json|txt)", in_lines=True
    ),
    "tekken": Kind("vocabulary", ("tekken.json",)),
    "tiktoken": Kind("vocabulary", ("tiktoken.model",), r".*\.tiktoken", in_lines=True),
    "sentencepiece": Kind(
        "vocabulary",
        ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "spm.model"),
        r".*\.(model(\.v\d+\w*)?|spm)",
    ),
    "merges": Kind("companion", ("merges.txt", "bpe.codes"), in_lines=True),
    "model_config": Kind("companion", ("config.json",), re.escape(PARAMS)),
    "generation_config": Kind("companion", ("generation_config.json",)),
    "adapter_config": Kind("companion", ("adapter_config.json",)),
    "processor_config": Kind("companion", ("processor_config.json", "preprocessor_config.json")),
    "chat_template": Kind(
        "companion", ("chat_template.json", "chat_template.jinja"), rf"{TEMPLATE_FOLDER}/.*\.jinja"
    ),
    "safetensors": Kind("weights", (), r".*\.safetensors", header_only=True),
    "safetensors_index": Kind("weights", (), r".*\.safetensors\.index\.json"),
    "gguf": Kind("tokenizer", (), r".*\.gguf", header_only=True),
}
_KIND_BY_NAME = {name: kind for kind, entry in KINDS.items() for name in entry.names}
_PATTERNS = {
    kind: re.compile(entry.pattern, re.DOTALL) for kind, entry in KINDS.items() if entry.pattern
}
# These files never make a model on their own, although their kinds do.
_SECONDARY = re.compile(r"target_vocab\.json|target_.*vocabulary\..*|tokenizer\.\d[\d.]*\.json")


def kinds_that_are(*parts: Part) -> frozenset[FileKind]:
    return frozenset(kind for kind, entry in KINDS.items() if entry.part in parts)


USUAL_NAMES = tuple(sorted(_KIND_BY_NAME, key=lambda name: bool(_SECONDARY.fullmatch(name))))
MODEL_KINDS = kinds_that_are("tokenizer", "vocabulary")
VOCABULARY_KINDS = kinds_that_are("vocabulary")
WEIGHT_KINDS = kinds_that_are("weights")


def kind_of(usual_name: str) -> FileKind | None:
    by_pattern = (kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(usual_name))
    return _KIND_BY_NAME.get(usual_name) or next(by_pattern, None)


def makes_a_model(usual_name: str) -> bool:
    return kind_of(usual_name) in MODEL_KINDS and not _SECONDARY.fullmatch(usual_name)


def holds_tensors(usual_name: str) -> bool:
    kind = kind_of(usual_name)
    return kind is not None and KINDS[kind].header_only


def usual_name_of(kind: FileKind) -> str:
    return next(iter(KINDS[kind].names), f"model.{kind}")
