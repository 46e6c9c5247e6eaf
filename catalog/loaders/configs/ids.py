"""Finds the token ids that the configs state. A key's form tells, so an unfamiliar one counts."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from catalog.core.documents import (
    GenerationConfig,
    ModelConfig,
    ModelFiles,
    ProcessorConfig,
    TokenizerConfig,
)
from catalog.core.json_values import as_integer
from catalog.core.tokenizer import DeclaredId
from catalog.loaders.configs.model_config import text_config, text_configs

_ROLE_KEY = re.compile(
    r"""(.+)_tokens?_(?:ids?|index|idx|indices)
    | ((?:.+_)?(?:bos|eos|eod|eot|pad|unk|sep|cls|mask))_(?:ids?|index|idx)
    | ((?:im|img|image|video|audio|vision|text)_(?:start|end|patch|newline))_id""",
    re.VERBOSE,
).fullmatch
_LIST_KEY = re.compile(r".*suppress_tokens|.+_words_ids|forced_decoder_ids|sequence_bias").fullmatch
_CONFIGS = (ModelConfig, GenerationConfig, ProcessorConfig, TokenizerConfig)
_TABLE_KEYS = ("task_to_id", "lang_to_id", "lang_code_to_id", "text_decoder_lang_to_code_id")
# These number audio codes, labels and the like, in tables of their own.
_NOT_TEXT = re.compile(
    r"(^|_)(codec|codebook|stream|t2u|unit|vocoder|talker|tag|subs|seg|label2id|id2label)(_|$)"
).search

ID_SUFFIXES = ("_token_id", "_token_index")
is_text_encoder = re.compile(r"\.\./\w*text_encoder\w*/").match
"""Whether a config is that of the text encoder of a diffusers pipeline."""

is_media = re.compile(r"image|img|video|audio|vision|^<im_|^[be]o[ia]$", re.IGNORECASE).search
"""Whether a role or a token marks the place of an image, a video or a sound in a prompt."""

Section = tuple[str, Mapping[str, Any]]
"""A part of a config, with the prefix that leads to its keys."""


class ConfigIds(NamedTuple):
    """What one key of a config holds."""

    file: str
    key: str
    role: str
    """The key less its `_token_id` or the like. A list or a table goes by its whole name."""
    ids: list[int]
    entry: str | None = None
    """The name that a table such as `task_to_id` gives the id to."""

    @property
    def only_forbids(self) -> bool:
        return self.role.endswith("suppress_tokens") or self.role == "bad_words_ids"


def declared_ids(files: ModelFiles) -> tuple[DeclaredId, ...]:
    """Return the ids that the model and its generation go by, which the catalog stores.

    A nested config counts for the roles that the outer one leaves unset.
    """
    claims: dict[tuple[str, str, int], DeclaredId] = {}
    for file, document in (*files.each(ModelConfig), *files.each(GenerationConfig)):
        outer_roles = _idle_roles(file.name, document.values)
        for prefix, config in text_configs(document.values):
            found = [
                claim
                for claim in _declared_in(file.name, prefix, config)
                if claim.role not in outer_roles
            ]
            for claim in found:
                claims.setdefault((claim.file, claim.role, claim.id), claim)
                outer_roles.add(claim.role)
    return tuple(claims.values())


def _idle_roles(file: str, values: Mapping[str, Any]) -> set[str]:
    """Return the roles that a diffusers text encoder never reads. CLIP alone pools at its eos."""
    if is_text_encoder(file) and "clip" not in str(values.get("model_type")):
        return {"bos", "eos", "decoder_start"}
    return set()


def _declared_in(file: str, prefix: str, config: Mapping[str, Any]) -> Iterator[DeclaredId]:
    for key in filter(_role_of, config):
        if key.endswith(ID_SUFFIXES) and (role := _role_of(key)):
            value = config[key]
            numbers = map(as_integer, value if isinstance(value, list) else [value])
            yield from (DeclaredId(file, role, n, prefix + key) for n in numbers if n is not None)


@lru_cache(maxsize=1024)
def _role_of(key: str) -> str | None:
    """Return the role whose id a key holds, such as `eos` for `eos_token_id`."""
    match = _ROLE_KEY(key)
    return next(filter(None, match.groups())) if match else None


def stated_ids(files: ModelFiles) -> Iterator[ConfigIds]:
    """Yield every id of a text token in any config, even one that an outer config overrides."""
    for file in files.files:
        if isinstance(document := file.document, _CONFIGS):
            yield from ids_in(file.name, document.values)


def ids_in(file: str, values: Mapping[str, Any]) -> Iterator[ConfigIds]:
    for prefix, section in text_sections(values):
        for key in filter(_may_hold_ids, section):
            if isinstance(value := section[key], (int, list, dict)):
                yield from _claims(file, prefix, key, value)


@lru_cache(maxsize=1024)
def _may_hold_ids(key: str) -> bool:
    return bool(key in _TABLE_KEYS or _role_of(key) or _LIST_KEY(key)) and not _NOT_TEXT(key)


def text_sections(values: Mapping[str, Any]) -> Iterator[Section]:
    """Yield the config and its parts at any depth, with the keys that are about text tokens."""
    sections = [("", values, True)]
    for prefix, section, is_text in sections:
        # A vision tower, say, has no text tokens of its own, but may say which one marks an image.
        yield prefix, section if is_text else {k: v for k, v in section.items() if _marks_media(k)}
        for key, part in [item for item in section.items() if type(item[1]) is dict]:
            # Most objects in a tokenizer's config are tokens, which state no id.
            if "content" in part or _NOT_TEXT(key):
                continue
            text = text_config(values)
            if not _has_own_tokens(part, text):
                sections.append((f"{prefix}{key}.", part, is_text and _shares_tokens(part, text)))


def _marks_media(key: str) -> bool:
    return key == "model_type" or bool(is_media(_role_of(key) or key.removesuffix("_token")))


def _has_own_tokens(part: Mapping[str, Any], text: Mapping[str, Any]) -> bool:
    inner = text_config(part)
    is_whole_model = inner is not part and "vocab_size" not in text
    return "vocab_size" in inner and not is_whole_model and not _shares_tokens(part, text)


def _shares_tokens(part: Mapping[str, Any], text: Mapping[str, Any]) -> bool:
    inner = text_config(part)
    if inner is text:
        return True
    if "vocab_size" in inner:
        return bool(inner["vocab_size"] == text.get("vocab_size"))
    # A model of another type that states no size has its default one.
    return "model_type" not in inner


def _claims(file: str, prefix: str, key: str, value: object) -> Iterator[ConfigIds]:
    if key in _TABLE_KEYS and isinstance(value, dict):
        for entry, number in value.items():
            if type(number) is int:
                yield ConfigIds(file, prefix + key, key, [number], entry)
        return
    if not (role := _role_of(key) or (_LIST_KEY(key) and key)):
        return
    if key == "forced_decoder_ids" and isinstance(value, list):
        # Each entry is a position and an id.
        value = [pair[1:] for pair in value if isinstance(pair, list)]
    elif key == "sequence_bias" and isinstance(value, list):
        # Each entry is a list of ids and a bias.
        value = [pair[:1] for pair in value if isinstance(pair, list)]
    if ids := _integers(value):
        yield ConfigIds(file, prefix + key, role, ids)


def _integers(value: object) -> list[int]:
    items = [value]
    for item in items:
        if isinstance(item, list):
            items += item
    return [item for item in items if type(item) is int]
