"""Folders in the layout of another program than transformers."""

import re
from collections.abc import Mapping
from typing import Literal

from catalog.core.documents import ModelConfig, ModelFiles
from catalog.core.file_kinds import PARAMS

Program = Literal["mistral-common", "Meta's Llama code", "CTranslate2", "Ollama"]
MISTRAL: Program = "mistral-common"
META: Program = "Meta's Llama code"
CTRANSLATE2: Program = "CTranslate2"
OLLAMA: Program = "Ollama"

VERSIONED_PIECES = re.compile(r".*\.model\.v\d+\w*", re.DOTALL)
_FOR_TRANSFORMERS = ("tokenizer_config", "tokenizer_json", "special_tokens_map", "added_tokens")
_CTRANSLATE2_ROLES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
_WHISPER_ROLES = {"bos": "<|startoftranscript|>", "eos": "<|endoftext|>", "unk": "<|endoftext|>"}


def made_for(files: ModelFiles) -> Program | None:
    if files.in_ollama:
        return OLLAMA
    if files.loose:
        return None
    kinds = {file.kind for file in files.files}
    names = {file.usual_name for file in files.files}
    config = files.first(ModelConfig)
    if "token_list" in kinds:
        return CTRANSLATE2
    if "config.json" in names or not kinds.isdisjoint(_FOR_TRANSFORMERS):
        return None
    # Without params.json, these may be what was fetched so far of a folder for transformers.
    if PARAMS not in names and files.not_downloaded:
        return None
    if "tekken" in kinds or any(map(VERSIONED_PIECES.fullmatch, names)):
        return MISTRAL
    if PARAMS not in names or "tokenizer.model" not in names:
        return None
    # Mistral's first models have the same two files as Meta's, and only their keys differ.
    is_mistrals = config and not {"sliding_window", "moe"}.isdisjoint(config[1].values)
    return MISTRAL if is_mistrals and "tiktoken" not in kinds else META


def ctranslate2_roles(config: Mapping[str, object]) -> dict[str, str]:
    """Return the roles that CTranslate2's config names, or its defaults. Whisper's are fixed."""
    if "suppress_ids" in config or "lang_ids" in config:
        return dict(_WHISPER_ROLES)
    written = {role: config.get(f"{role}_token", text) for role, text in _CTRANSLATE2_ROLES.items()}
    return {role: text for role, text in written.items() if isinstance(text, str) and text}
