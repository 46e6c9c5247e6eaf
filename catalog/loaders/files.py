"""All that resolving decides about a model's files. The rules read this, and decide none of it."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from catalog.core.documents import File
from catalog.core.file_kinds import VOCABULARY_KINDS, WEIGHT_KINDS
from catalog.core.tokenizer import Tokenizer
from catalog.core.vocabulary import Vocabulary
from catalog.loaders.base import Base
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.classes.choice import Choice
from catalog.loaders.encoding import Loading
from catalog.loaders.folder import Folder
from catalog.loaders.llama_cpp import LoadedGguf

FileUse = Literal["loaded", "spare", "ignored"]
"""AutoTokenizer, or llama.cpp, does without a spare file, but other loaders read it. No loader
reads an ignored one."""


class Account(msgspec.Struct, frozen=True, kw_only=True):
    tokenizer: Tokenizer
    """The part that is stored."""
    folder: Folder
    """The files by the part that each plays, and the steps that tokenizer.json saves."""
    choice: Choice
    class_: TokenizerClass | None = None
    """The class that loads the files. None for custom code, and when nothing tells."""
    loadings: Mapping[str, Loading] = {}
    """By loader, the steps that it ends up with."""
    in_llama_cpp: LoadedGguf | None = None
    """None unless a GGUF file holds a vocabulary."""
    uses: Mapping[str, FileUse]
    """By file name."""
    written_base: Vocabulary | None = None
    """The base vocabulary, with any entry that an added token moves to another id."""
    has_unfilled_gaps: bool = False
    """Loading fills the gaps between added ids, but they are too many to fill here."""


def file_uses(folder: Folder, choice: Choice, base: Base | None) -> dict[str, FileUse]:
    return {file.name: _use_of(file, folder, choice, base) for file in folder.files.files}


def _use_of(file: File, folder: Folder, choice: Choice, base: Base | None) -> FileUse:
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


def _is_replaced(file: File, folder: Folder, base: Base | None) -> bool:
    """Whether another file gives the class all that this one could."""
    if folder.tokenizer_json:
        return True
    if base is None or base.loader is None or file.usual_name == base.loader.own_file:
        return False
    return file.kind != "merges" or base.merges is None
