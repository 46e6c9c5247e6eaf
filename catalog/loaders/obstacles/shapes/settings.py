"""The types that loading wants for the keys of the configs. It ignores any other key."""

from collections.abc import Callable
from typing import Any, NamedTuple

from catalog.core.tokenizer import FLAGS, STANDARD_ROLES
from catalog.loaders.classes import TokenizerClass, traits, whisper
from catalog.loaders.loader import BOTH, V4, V5, Versions
from catalog.loaders.obstacles.shapes.values import (
    FLAG,
    OBJECT,
    TEXT,
    Shape,
    among_values,
    by_type,
    having,
    list_of,
    map_of,
    nullable,
    of_type,
    optional,
    such_that,
    unless_empty,
)


class Demand(NamedTuple):
    keys: str
    shape: Shape
    versions: Versions = BOTH
    of: Callable[[TokenizerClass], object] = lambda _: True
    """Tells whether a class makes this demand."""


def _is_fast(class_: TokenizerClass) -> bool:
    return class_.backend != "python"


def _is_code(value: Any) -> bool:
    """Return whether a value names a slow class and a fast one."""
    return type(value) is list and len(value) > 1 and isinstance(value[1] or value[0], str)


_CODE = such_that("a list of two class names", _is_code)
_ITERABLE = of_type("a list", list, str, dict)
_FLAGS = dict.fromkeys(FLAGS, optional(FLAG))
_MARK = such_that('"AddedToken"', lambda value: value == "AddedToken")
_TOKEN = by_type("a token", {str: None, dict: having(__type=_MARK, **_FLAGS)})
_UNMARKED_TOKEN = by_type(
    "a token", {str: None, dict: having(**_FLAGS | {"special": lambda *_: None})}
)
_ROLE_KEYS = " ".join(f"{role}_token" for role in STANDARD_ROLES)
_TEMPLATES = list_of(having(name=TEXT, template=TEXT))
_LENGTH = nullable(of_type("a number", int, float, bool))
_COUNT = of_type("a whole number", int, bool)
_NULL = such_that("null", lambda value: value is None)

_SAMPLING = """add_bos add_eos alpha emit_unk_piece enable_sampling nbest_size num_threads out_type
    reverse"""

AUTO_MAP = having(
    auto_map=optional(
        by_type("an object", {list: _CODE, dict: having(AutoTokenizer=nullable(_CODE))})
    )
)
SENTENCEPIECE_OPTIONS = Demand(
    "sp_model_kwargs",
    nullable(
        such_that(
            "an object of SentencePiece's options",
            lambda v: type(v) is dict and set(v) <= set(_SAMPLING.split()),
        )
    ),
    of=lambda class_: class_.spelling == "sentencepiece",
)
NEVER_SPLIT = Demand("never_split", nullable(_ITERABLE), of=traits.builds_word_pieces)
_LANGUAGE = such_that(
    "the name or code of one of Whisper's languages",
    lambda value: type(value) is str and value.lower() in whisper.LANGUAGES,
)
WHISPER_PROMPT = (
    Demand("task", nullable(among_values("transcribe", "translate")), of=traits.among("Whisper")),
    Demand("language", nullable(_LANGUAGE), of=traits.among("Whisper")),
)
OLD_MAX_LENGTH = Demand("max_len", _LENGTH)
TOKENIZER_CONFIG = (
    Demand("tokenizer_class", nullable(TEXT)),
    Demand(_ROLE_KEYS, nullable(_TOKEN)),
    Demand("additional_special_tokens", nullable(list_of(_TOKEN))),
    Demand(
        "extra_special_tokens", lambda v, key: map_of(_TOKEN)(v, key) if type(v) is dict else None
    ),
    Demand("model_specific_special_tokens", nullable(map_of(_TOKEN)), V5),
    Demand("model_max_length", _LENGTH),
    Demand("model_input_names", _ITERABLE),
    Demand("fast_tokenizer_files", by_type("a list", {list: list_of(TEXT), str: None, dict: None})),
    Demand("init_inputs", _ITERABLE),
    Demand(
        "init_inputs",
        unless_empty(such_that("an empty list", lambda _: False)),
        of=lambda c: c.backend != "generic",
    ),
    Demand("chat_template", lambda v, key: _TEMPLATES(v, key) if type(v) is list else None),
    Demand("chat_control_tokens", nullable(of_type("a list", list)), V5),
    Demand("split_special_tokens", FLAG, of=_is_fast),
    Demand("tokenizer_object", _NULL, of=_is_fast),
    Demand("add_prefix_space", FLAG, V5, traits.NEED_A_PREFIX_FLAG),
    Demand("add_prefix_space", nullable(FLAG), V5, traits.PASS_ON_A_PREFIX_FLAG),
    Demand("trim_offsets", FLAG, V5, traits.NEED_AN_OFFSETS_FLAG),
    Demand("never_split", nullable(_ITERABLE), of=traits.among("BertJapanese RoCBert Tapas")),
    Demand("extra_ids", _COUNT, of=traits.among("T5 MT5 ByT5 MyT5")),
    Demand("do_lower_case tokenize_chinese_chars", FLAG, of=traits.builds_word_pieces),
    Demand("strip_accents", nullable(FLAG), of=traits.builds_word_pieces),
)
SPECIAL_TOKENS_MAP = (
    Demand(_ROLE_KEYS, nullable(_UNMARKED_TOKEN)),
    Demand("additional_special_tokens", nullable(list_of(_UNMARKED_TOKEN))),
)

_NUMERALS = such_that(
    "an object from ids to labels",
    lambda v: type(v) is dict and all(k.lstrip("-").isdecimal() for k in v),
)
_PROBLEMS = ("regression", "single_label_classification", "multi_label_classification")
ANY_MODEL_CONFIG = (
    Demand("model_type", such_that("text", lambda value: type(value) not in (list, dict))),
    Demand("tokenizer_class", nullable(TEXT)),
    Demand("problem_type", nullable(among_values(*_PROBLEMS)), V4),
    Demand("auto_map configuration_files", _ITERABLE),
    Demand("id2label", nullable(_NUMERALS)),
    Demand("quantization_config", nullable(OBJECT)),
    Demand("quantization_config", OBJECT, V4),
    Demand("dtype torch_dtype", such_that("text", lambda value: type(value) is not list), V5),
)
LABEL_COUNT = (
    Demand("num_labels", nullable(_COUNT)),
    Demand("num_labels", _COUNT, V5),
)
"""These count only where there is no `id2label`."""

METHODS = frozenset(
    """add_special_tokens add_tokens apply_chat_template batch_decode convert_ids_to_tokens
    convert_tokens_to_ids decode encode get_vocab pad save_pretrained tokenize""".split()  # noqa: SIM905
)
"""No key of tokenizer_config.json may have the name of one."""
