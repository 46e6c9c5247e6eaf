"""Tells from a file's name whether it may be part of a model, and which file it stands for."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from catalog.core.file_kinds import USUAL_NAMES, kind_of, makes_a_model

# What browsers, file managers, wget and Notepad add to a name.
_COPY_MARKS = re.compile(r"^copy of |( ?\(\d+\)| - copy| copy| \(copy\)| \d)+(?=\.|$)")
_USUAL_STARTS = ("copy of ", *(name.partition(".")[0] for name in USUAL_NAMES))
_ADDED_ENDING = re.compile(r"\.(txt|json|\d+)$")
_PREFIXED = re.compile(rf"(.+?)[-_. ]+({'|'.join(map(re.escape, USUAL_NAMES))})", re.IGNORECASE)
# macOS keeps a file's attributes in another of the same name, after these characters.
_SIDECAR = "._"
_FOLDER_NOTES = (".DS_Store", "Thumbs.db", "desktop.ini")
_TEXT_ENDINGS = (".json", ".txt", ".jsonc", ".json5", ".text", ".md")
_NEVER_TOKENIZER_FILES = re.compile(
    r"""
    (readme|licen[cs]e|notice|changelog|contributing|code_of_conduct|use_policy|requirements)
        ([-_.].*)?
    | (cmakelists|robots)\.txt
    | (package|package-lock|tsconfig|trainer_state|training_args|model_index|modules|dataset_infos?
        |(all|train|eval|test|predict)_results|normalizer|config_sentence_transformers
        |(video_preprocessor|scheduler|sentence_bert|quantize)_config
        |.*\.index)\.json
    """,
    re.VERBOSE,
)

NameKind = Literal["tokenizer", "companion", "gguf", "text", "other"]


class NameMeaning(NamedTuple):
    kind: NameKind
    """A `text` file is a tokenizer file only if its content says so. An `other` never is."""
    usual_name: str = ""
    misspelt: bool = False


def is_junk(name: str) -> bool:
    """Whether a file manager made this file, as with `.DS_Store`."""
    last = name.rpartition("/")[2]
    return last.startswith(_SIDECAR) or last in _FOLDER_NOTES


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> NameMeaning:
    lowered = name.lower()
    if is_junk(name):
        return NameMeaning("other")
    if lowered.endswith(".gguf"):
        return NameMeaning("gguf", lowered)
    usual = _usual_name(lowered)
    if usual or kind_of(lowered):
        kind: NameKind = "tokenizer" if makes_a_model(usual or lowered) else "companion"
        return NameMeaning(kind, usual or lowered, misspelt=usual not in (None, name))
    if lowered.endswith(_TEXT_ENDINGS) and not _NEVER_TOKENIZER_FILES.fullmatch(lowered):
        return NameMeaning("text")
    return NameMeaning("other")


def _usual_name(lowered: str) -> str | None:
    if not lowered.startswith(_USUAL_STARTS):
        return None
    unmarked = _COPY_MARKS.sub("", lowered)
    spellings = (unmarked, _ADDED_ENDING.sub("", unmarked))
    return next((spelling for spelling in spellings if spelling in USUAL_NAMES), None)


def split_prefix(name: str) -> tuple[str, str] | None:
    """Split a name such as `gpt2-vocab.json` into `gpt2` and `vocab.json`."""
    if name.startswith(_SIDECAR) or not name.lower().endswith(USUAL_NAMES):
        return None
    match = _PREFIXED.fullmatch(name)
    if match and match[2].lower() in USUAL_NAMES:
        return match[1], match[2].lower()
    return None
