"""The form that tokenizers 0.x wants each part of a tokenizer.json in. A test compares the two.

The installed library is not asked. It seldom says which key it dislikes, and each of its versions
takes other files.
"""

import sys
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

from catalog.core.wording import shown
from catalog.loaders.obstacles.patterns import is_pattern
from catalog.loaders.obstacles.shapes.values import (
    FLAG,
    TEXT,
    Misfit,
    Shape,
    among_values,
    having,
    list_of,
    map_of,
    nullable,
    optional,
    such_that,
)


def _spellings(name: str) -> tuple[object, ...]:
    """Return the two ways in which the library reads a member of an enum. It writes the first."""
    return name, {name: None}


def _variant(*names: str) -> Shape:
    plain, spellings = among_values(*names), [each for name in names for each in _spellings(name)]
    return lambda value, key: None if value in spellings else plain(value, key)


_ID = such_that("an id", lambda value: type(value) is int and 0 <= value < 2**32)
_COUNT = such_that("a count", lambda value: type(value) is int and 0 <= value < 2**64)
_CHARACTER = such_that("one character", lambda value: type(value) is str and len(value) == 1)
_SHARE = such_that("a number from 0 to 1", lambda v: type(v) in (int, float) and 0 <= v <= 1)
_SIDE = _variant("Left", "Right")
_BEHAVIOR = _variant("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous")
_NOTHING = having()
_UNKNOWN_TYPE = having(type=such_that("a type that the library knows", lambda _: False))


def _is_character_map(value: Any) -> bool:
    """Return whether a text is base64 of a trie's size, that trie, and replacements in UTF-8."""
    try:
        letters = value.rstrip("=")
        data = b64decode(letters + "=" * (-len(letters) % 4), validate=True)
        end = 4 + int.from_bytes(data[:4], "little") // 4 * 4
        data[end:].decode()
    except (AttributeError, ValueError):
        return False
    # The library needs no padding, but refuses spare bits in the last letter.
    return end <= len(data) and b64encode(data).decode().startswith(value)


def _just_one(**shapes: Shape) -> Shape:
    """Return the shape of an object with a single key, which says what its value is."""

    def check(value: object, key: str) -> Misfit | None:
        if isinstance(value, dict) and len(value) == 1 and (name := next(iter(value))) in shapes:
            return shapes[name](value[name], f"{key}.{name}")
        return Misfit(key, value, f"an object with only {' or '.join(shapes)}")

    return check


def _step(kinds: Mapping[str, Shape], known_by_keys: str = "", unread: str = "") -> Shape:
    """Return the shape of a step.

    In old files, some kinds are known only by their keys. The library also tries those on a step
    whose type is one of `unread`.
    """

    def check(value: Any, key: str) -> Misfit | None:
        kind = value.get("type") if isinstance(value, dict) else None
        if isinstance(kind, str) and kind in kinds:
            misfit = kinds[kind](value, key)
            if misfit is None or kind not in unread.split():
                return misfit
        else:
            misfit = _UNKNOWN_TYPE(value, key)
        fits = any(kinds[name](value, key) is None for name in known_by_keys.split())
        return None if fits else misfit

    return check


def _or_list_of_one_text(shape: Shape) -> Shape:
    """By accident, the library takes such a list for the step whose one setting is a text."""
    return lambda value, key: (
        None if type(value) is list and [*map(type, value)] == [str] else shape(value, key)
    )


def _metaspace(value: Any, key: str) -> Misfit | None:
    if misfit := _METASPACE_KEYS(value, key):
        return misfit
    if value.get("add_prefix_space") is False:
        never = such_that(
            '"never" (as add_prefix_space is false)', lambda v: v in _spellings("never")
        )
        return having(prepend_scheme=never)(value, key)
    return None


def _token_and_id(value: Any) -> bool:
    is_pair = type(value) is list and len(value) == 2
    return is_pair and type(value[0]) is str and _ID(value[1], "") is None


_CHARACTER_MAP = such_that("a compiled character map", _is_character_map)
_PATTERN = _just_one(String=TEXT, Regex=such_that("a valid regular expression", is_pattern))
_REPLACE = having(pattern=_PATTERN, content=TEXT)
_BYTE_LEVEL = having(add_prefix_space=FLAG, trim_offsets=FLAG, use_regex=optional(FLAG))
_METASPACE_KEYS = having(
    replacement=_CHARACTER,
    add_prefix_space=nullable(FLAG),
    prepend_scheme=optional(_variant("first", "never", "always")),
    split=nullable(FLAG),
    str_rep=nullable(TEXT),
)
_MARK = such_that("a token and its id", _token_and_id)
_TEMPLATE = list_of(
    _just_one(
        Sequence=having(id=_variant("A", "B"), type_id=_ID),
        SpecialToken=having(id=TEXT, type_id=_ID),
    )
)

_NORMALIZER_OBJECT = _step(
    dict.fromkeys(["NFC", "NFD", "NFKC", "NFKD", "Nmt", "Lowercase"], _NOTHING)
    | dict.fromkeys(["StripAccents", "ByteLevel"], _NOTHING)
    | {
        "BertNormalizer": having(
            clean_text=FLAG, handle_chinese_chars=FLAG, strip_accents=nullable(FLAG), lowercase=FLAG
        ),
        "Strip": having(strip_left=FLAG, strip_right=FLAG),
        "Precompiled": having(precompiled_charsmap=_CHARACTER_MAP),
        "Replace": _REPLACE,
        "Prepend": having(prepend=TEXT),
        "Sequence": having(normalizers=list_of(lambda step, key: _NORMALIZER(step, key))),
    },
    known_by_keys="BertNormalizer Strip Replace Prepend Sequence",
    unread="BertNormalizer",
)
_NORMALIZER: Shape = _or_list_of_one_text(_NORMALIZER_OBJECT)
_PRE_TOKENIZER: Shape = _step(
    dict.fromkeys(["BertPreTokenizer", "Whitespace", "WhitespaceSplit", "UnicodeScripts"], _NOTHING)
    | {
        "ByteLevel": _BYTE_LEVEL,
        "CharDelimiterSplit": having(delimiter=_CHARACTER),
        "Metaspace": _metaspace,
        "Split": having(pattern=_PATTERN, behavior=_BEHAVIOR, invert=FLAG),
        "Punctuation": having(behavior=optional(_BEHAVIOR)),
        "Digits": having(individual_digits=FLAG),
        "FixedLength": having(length=optional(_COUNT)),
        "Sequence": having(pretokenizers=list_of(lambda step, key: _PRE_TOKENIZER(step, key))),
    }
)
_POST_PROCESSOR: Shape = _step(
    {
        "ByteLevel": _BYTE_LEVEL,
        # Without its flags, the library takes RoBERTa's for BERT's.
        **dict.fromkeys(["BertProcessing", "RobertaProcessing"], having(sep=_MARK, cls=_MARK)),
        "TemplateProcessing": having(
            single=_TEMPLATE,
            pair=_TEMPLATE,
            special_tokens=map_of(having(id=TEXT, ids=list_of(_ID), tokens=list_of(TEXT))),
        ),
        "Sequence": having(processors=list_of(lambda step, key: _POST_PROCESSOR(step, key))),
    },
    known_by_keys="BertProcessing TemplateProcessing",
    unread="ByteLevel BertProcessing RobertaProcessing TemplateProcessing Sequence",
)
_DECODER_OBJECT = _step(
    {
        "BPEDecoder": having(suffix=TEXT),
        "ByteLevel": _BYTE_LEVEL,
        "WordPiece": having(prefix=TEXT, cleanup=FLAG),
        "Metaspace": _metaspace,
        "CTC": having(pad_token=TEXT, word_delimiter_token=TEXT, cleanup=FLAG),
        "Replace": _REPLACE,
        "Strip": having(content=_CHARACTER, start=_COUNT, stop=_COUNT),
        "Sequence": having(decoders=list_of(lambda step, key: _DECODER(step, key))),
        **dict.fromkeys(["Fuse", "ByteFallback"], _NOTHING),
    },
    known_by_keys="BPEDecoder WordPiece CTC Replace Strip",
)
_DECODER: Shape = _or_list_of_one_text(_DECODER_OBJECT)
_MODELS = {
    "BPE": having(
        dropout=nullable(_SHARE),
        unk_token=nullable(TEXT),
        continuing_subword_prefix=nullable(TEXT),
        end_of_word_suffix=nullable(TEXT),
        fuse_unk=nullable(FLAG),
        byte_fallback=nullable(FLAG),
        ignore_merges=nullable(FLAG),
    ),
    "WordPiece": having(
        unk_token=TEXT, continuing_subword_prefix=TEXT, max_input_chars_per_word=_COUNT
    ),
    "WordLevel": having(unk_token=TEXT),
    "Unigram": having(unk_id=nullable(_COUNT), byte_fallback=optional(FLAG)),
}
_PARTS = having(
    version=optional(among_values("1.0")),
    truncation=nullable(
        having(
            direction=optional(_SIDE),
            max_length=_COUNT,
            strategy=_variant("LongestFirst", "OnlyFirst", "OnlySecond"),
            stride=_COUNT,
        )
    ),
    padding=nullable(
        having(
            strategy=lambda v, key: (
                None if v in _spellings("BatchLongest") else _just_one(Fixed=_COUNT)(v, key)
            ),
            direction=_SIDE,
            pad_to_multiple_of=nullable(_COUNT),
            pad_id=_ID,
            pad_type_id=_ID,
            pad_token=TEXT,
        )
    ),
    normalizer=nullable(_NORMALIZER),
    pre_tokenizer=nullable(_PRE_TOKENIZER),
    post_processor=nullable(_POST_PROCESSOR),
    decoder=nullable(_DECODER),
    model=having(type=optional(TEXT)),
)
_KEYS = "version truncation padding normalizer pre_tokenizer post_processor decoder model"


def _unreadable_number(value: object, key: str) -> Misfit | None:
    """Find NaN and the like, which Python reads. The library refuses them even in an unused key."""
    if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
        return Misfit(key, value, "a finite number")
    if isinstance(value, dict):
        return map_of(_unreadable_number)(value, key)
    return list_of(_unreadable_number)(value, key) if isinstance(value, list) else None


def misfit_in(saved: Mapping[str, Any], algorithm: str) -> Misfit | None:
    """Return the first value of a tokenizer.json that is not in its form, the long lists aside."""
    # A model without a type that is no sound WordPiece is tried as WordLevel, which needs less.
    if algorithm == "WordPiece" and "type" not in saved["model"]:
        algorithm = "WordLevel"
    if misfit := _PARTS(saved, "") or _MODELS[algorithm](saved["model"], "model"):
        return misfit
    unknown = next((key for key in saved if key not in [*_KEYS.split(), "added_tokens"]), None)
    if unknown is not None:
        return Misfit(shown(unknown), saved[unknown], None)
    return having(**dict.fromkeys(_KEYS.split(), _unreadable_number))(dict(saved), "")
