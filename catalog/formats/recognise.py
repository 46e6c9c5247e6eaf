"""Recognises a file's kind from its content, where its name does not decide it."""

import re
from collections.abc import Mapping
from typing import Any

from catalog.core.documents import FileProblem
from catalog.core.file_kinds import FileKind, kind_of
from catalog.core.tokenizer import STANDARD_ROLES
from catalog.formats import number_maps
from catalog.formats.encoding import peek_text
from catalog.formats.json.keys import is_most_of, top_level_keys
from catalog.formats.parsers.configs import ROLE_SUFFIX, names_role, read_model_config
from catalog.formats.parsers.sentencepiece import looks_like_sentencepiece
from catalog.formats.parsers.vocab_json import read_vocab_json
from catalog.formats.parsers.vocab_txt import looks_like_wordpiece
from catalog.formats.registry import OpenFile, all_parsers
from catalog.formats.wrong_content import other_format, refuse_wrong_content

_TOKEN_LISTS = frozenset({"additional_special_tokens", "extra_special_tokens"})
_TOKENIZER_SETTINGS = frozenset(
    {
        *("add_bos_token", "add_eos_token", "add_prefix_space", "do_basic_tokenize"),
        *("clean_up_tokenization_spaces", "do_lower_case", "extra_ids", "legacy", "max_len"),
        *("model_max_length", "never_split", "padding_side", "sp_model_kwargs", "strip_accents"),
        *("special_tokens_map_file", "split_special_tokens", "tokenize_chinese_chars"),
        *("tokenizer_file", "trim_offsets", "truncation_side", "use_default_system_prompt"),
        *("init_inputs", "vocab_file", "vocab_type"),
    }
)
# Tokenizer configs have these too, but so do other files.
_COMMON_SETTINGS = frozenset(
    {"auto_map", "backend", "chat_template", "errors", "name_or_path", "processor_class"}
)
_MODEL_KEYS = frozenset({"architectures", "hidden_size", "d_model", "n_embd", "learning_rate"})
# Other programs give these names to files in formats of their own.
_NAMED_LIKE_OTHER_FILES = ("sentencepiece", "tiktoken", "vocab_json", "vocab_txt", "token_list")
# Many programs name their files `*.model`. `spiece.model` is ours even when it is broken.
_TOKENIZER_WORD = re.compile(r"token|piece|spm|bpe|unigram|vocab|ice_text|(?<![a-z])sp(?![a-z])")


class NotATokenizerFile(Exception):
    """The file is something else. The message says why, in words fit for a user."""


def kind_by_head(usual_name: str | None, head: bytes) -> FileKind:
    """Return the kind that a file's name and first bytes point to, or raise NotATokenizerFile."""
    if usual_name is None or (kind := kind_of(usual_name)) is None:
        return _kind_by_signature(head) or _loose_text_kind(head)
    if kind in _NAMED_LIKE_OTHER_FILES:
        _refuse_other_format(head)
    if usual_name == "vocabulary.json" and peek_text(head).lstrip().startswith("{"):
        raise NotATokenizerFile("it is a JSON object, where CTranslate2 has a list")
    # ChatGLM's code saves its SentencePiece model as vocab.txt.
    if kind == "vocab_txt" and looks_like_sentencepiece(head):
        return "sentencepiece"
    if kind not in ("sentencepiece", "tiktoken"):
        return kind
    if found := _kind_by_signature(head):
        return found
    if not _TOKENIZER_WORD.search(usual_name):
        raise NotATokenizerFile("it is neither a SentencePiece model nor a tiktoken vocabulary")
    return kind


def kind_by_content(guess: FileKind, file: OpenFile) -> FileKind:
    """Confirm or correct, from its whole content, the kind that was guessed for a loose file."""
    if guess in ("tokenizer_config", "special_tokens_map"):
        return _config_kind(read_model_config(file).values)
    if guess in ("vocab_json", "added_tokens"):
        vocabulary = read_vocab_json(file).vocabulary
        return _number_map_kind(vocabulary.id_by_token if vocabulary else {}, whole=True)
    return guess


def _refuse_other_format(head: bytes) -> None:
    if found := other_format(head):
        raise NotATokenizerFile(f"it is {found}")


def _kind_by_signature(head: bytes) -> FileKind | None:
    parsers = all_parsers().items()
    return next((kind for kind, p in parsers if p.fits_head and p.fits_head(head)), None)


def _loose_text_kind(head: bytes) -> FileKind:
    _refuse_other_format(head)
    text = peek_text(head)
    if looks_like_wordpiece(text):
        return "vocab_txt"
    if (members := top_level_keys(text)) is not None:
        return _json_kind(members, text)
    try:
        refuse_wrong_content(head)
    except FileProblem as problem:
        raise NotATokenizerFile(str(problem)) from None
    raise NotATokenizerFile("it is no JSON object or known vocabulary" if text else "it is empty")


def _json_kind(members: Mapping[str, Any], text: str) -> FileKind:
    # A vocabulary may hold any word, "model" and "vocab" too, so it is ruled out first.
    if (ids := number_maps.ids_in(members)) and not _is_mostly_settings(members):
        return _number_map_kind(ids, whole=False)
    for kind, parser in all_parsers().items():
        if parser.fits_keys and parser.fits_keys(members, text):
            return kind
    return _config_kind(members)


def _number_map_kind(ids: Mapping[str, int], whole: bool) -> FileKind:
    if not number_maps.holds_tokens(ids, whole):
        raise NotATokenizerFile("it maps plain words to numbers, as a label map does, not tokens")
    return "vocab_json" if number_maps.is_whole_vocabulary(ids) else "added_tokens"


def _config_kind(members: Mapping[str, Any]) -> FileKind:
    if "added_tokens_decoder" in members:
        return "tokenizer_config"
    if _MODEL_KEYS & members.keys():
        raise NotATokenizerFile("it configures a model or its training, not a tokenizer")
    if isinstance(members.get("tokenizer_class"), str):
        return "tokenizer_config"
    if not _is_mostly_settings(members):
        raise NotATokenizerFile("it is JSON, but its keys are not those of any tokenizer file")
    only_tokens = all(key in _TOKEN_LISTS or names_role(key, v) for key, v in members.items())
    return "special_tokens_map" if only_tokens else "tokenizer_config"


def _is_mostly_settings(members: Mapping[str, Any]) -> bool:
    """Return whether most keys are a tokenizer's. A key like `access_token` is no proof alone."""
    standard = {role + ROLE_SUFFIX for role in STANDARD_ROLES}
    distinctive = members.keys() & (standard | _TOKEN_LISTS | _TOKENIZER_SETTINGS)
    fitting = {key for key, value in members.items() if names_role(key, value)}
    return bool(distinctive) and is_most_of(members, distinctive | fitting | _COMMON_SETTINGS)
