"""Decides which of a model's files each loader opens."""

from typing import Literal

from catalog.core.documents import File
from catalog.core.file_kinds import VOCABULARY_KINDS, WEIGHT_KINDS
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.classes.choice import Choice
from catalog.loaders.folder import Folder
from catalog.loaders.loader import Source
from catalog.loaders.vocabulary import BaseVocabulary

FileUse = Literal["loaded", "spare", "ignored"]
"""AutoTokenizer, or llama.cpp, does without a spare file, but other loaders read it. No loader
reads an ignored one."""


CONVERTED_BY_5 = ("tokenizer.model", "tiktoken.model", "tekken.json")
"""Without a tokenizer.json, version 5 converts one of these in place of the class's own file."""


def file_uses(folder: Folder, choice: Choice, base: BaseVocabulary | None) -> dict[str, FileUse]:
    return {file.name: _use_of(file, folder, choice, base) for file in folder.files.files}


def _use_of(file: File, folder: Folder, choice: Choice, base: BaseVocabulary | None) -> FileUse:
    if base and file.name == base.source:
        return "loaded"
    if file.kind == "token_list":
        # CTranslate2 needs its lists, whatever file the text is split with.
        return "loaded"
    if folder.is_native and file.kind in VOCABULARY_KINDS and base:
        return "spare"
    if file.kind == "tokenizer_json":
        if file.usual_name not in folder.tokenizer_json_names:
            return "ignored"
        # A class written in Python takes only the added tokens, and only if no config lists them.
        is_read = folder.legacy or not choice.is_python_backed
        is_loaded = is_read and file.usual_name == folder.tokenizer_json_names[0]
    elif file.kind in ("special_tokens_map", "added_tokens"):
        is_loaded = folder.legacy
    elif file.kind in VOCABULARY_KINDS or file.kind == "merges":
        is_loaded = choice.is_python_backed or not _is_replaced(file, folder, base)
    else:
        is_loaded = file.kind not in WEIGHT_KINDS and file.kind != "processor_config"
    return "loaded" if is_loaded else "spare"


def _is_replaced(file: File, folder: Folder, base: BaseVocabulary | None) -> bool:
    """Return whether another file gives the class all that this one could."""
    if folder.tokenizer_json:
        return True
    if base is None or base.loader is None or file.usual_name == base.loader.own_file:
        return False
    return file.kind != "merges" or base.merges is None


def is_converted_by_5(file: File, class_: TokenizerClass, source: Source) -> bool:
    """Return whether version 5 builds its vocabulary from this file, whatever its class reads."""
    return (
        file.usual_name in CONVERTED_BY_5 and source == "own files" and class_.backend != "python"
    )


def is_opened(
    file: File, use: FileUse, folder: Folder, version: int, class_: TokenizerClass, source: Source
) -> bool:
    """Return whether a version of transformers opens a file."""
    if file.kind in VOCABULARY_KINDS or file.kind == "merges":
        is_wanted = use == "loaded" or file.kind == "merges" or class_.own_file == file.usual_name
        is_converted = version == 5 and is_converted_by_5(file, class_, source)
        return is_converted or (is_wanted and source == "own files")
    if use != "loaded" or file.kind in ("generation_config", "adapter_config"):
        return False
    if file.usual_name == "config.json":
        return opens_model_config(folder, version)
    return file.kind != "tokenizer_json" or folder.legacy or source != "own files"


def opens_model_config(folder: Folder, version: int) -> bool:
    # Version 4 opens config.json only to learn the class.
    return version == 5 or not folder.settings.get("tokenizer_class")
