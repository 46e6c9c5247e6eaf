"""How each class builds its pipeline: the settings that it obeys, and the steps that it makes.

In transformers 5 a named class keeps only the vocabulary and merges of tokenizer.json. A test
compares this table with the installed version.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from catalog.core.spelling import CONTINUATION, SPACE_MARK, WORD_END
from catalog.loaders.classes.tokenizer_class import TokenizerClass

Options = Mapping[str, Any]
"""The settings that the class obeys, its `unk` token, and the saved `Precompiled` normalizer."""
Stages = dict[str, Any]
"""The steps, in the form that a tokenizer.json has them."""


class Build(NamedTuple):
    defaults: Mapping[str, bool | None] = {}
    """Each key of tokenizer_config.json that it obeys, with the value that it has if absent."""
    stages: Callable[[Options], Stages] | None = None
    """None if we do not know them."""
    wraps_in_5: Literal["saved", "roles", "flags"] = "roles"
    """What gives the tokens round a text: tokenizer.json, the class's `wraps`, or the settings
    `add_bos_token` and `add_eos_token`."""
    wraps_in_4: Literal["saved", "flags"] = "saved"
    converts_in_4: bool = False
    """If `add_prefix_space` is set, version 4 passes over tokenizer.json for the class's file."""
    adds_bos_in_5: bool = False
    """What `add_bos_token` is in version 5 if it is not set, or is dropped."""
    lays_out_roles_in_4: bool = False
    """In converting that file, version 4 gives its first ids to whichever tokens have the roles."""


def _sequence(*steps: Stages) -> Stages:
    return {"type": "Sequence", "normalizers": list(steps)}


def _byte_level(options: Options, *, use_regex: bool = True) -> Stages:
    prefix = bool(options.get("add_prefix_space"))
    return {"type": "ByteLevel", "add_prefix_space": prefix, "use_regex": use_regex}


def _metaspace(scheme: str, *, split: bool) -> Stages:
    return {
        "type": "Metaspace",
        "replacement": SPACE_MARK,
        "prepend_scheme": scheme,
        "split": split,
    }


def bert_normalizer(options: Options) -> Stages:
    return {
        "type": "BertNormalizer",
        "handle_chinese_chars": options["tokenize_chinese_chars"],
        "strip_accents": options["strip_accents"],
        "lowercase": options["do_lower_case"],
    }


def _wordpiece(options: Options) -> Stages:
    return {
        "model": {
            "unk_token": options["unk"],
            "continuing_subword_prefix": CONTINUATION,
            "max_input_chars_per_word": 100,
        },
        "normalizer": bert_normalizer(options) | {"clean_text": True},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
    }


def _gpt2(options: Options) -> Stages:
    return {"pre_tokenizer": _byte_level(options)}


def _neox(options: Options) -> Stages:
    return {"normalizer": {"type": "NFC"}, "pre_tokenizer": _byte_level(options)}


def _qwen(letters: str, others: str) -> Callable[[Options], Stages]:
    pattern = (
        rf"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?{letters}+|\p{{N}}"
        rf"| ?[^\s{others}\p{{N}}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    )
    split = {"type": "Split", "pattern": {"Regex": pattern}}
    return lambda options: {
        "normalizer": {"type": "NFC"},
        "pre_tokenizer": _sequence(split, _byte_level(options, use_regex=False)),
    }


def _clip(options: Options) -> Stages:
    words = (
        r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d"
        r"|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
    )
    spaces = {"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "}
    split = {"type": "Split", "pattern": {"Regex": words}, "behavior": "Removed", "invert": True}
    return {
        "model": {"unk_token": options["unk"], "end_of_word_suffix": WORD_END},
        "normalizer": _sequence({"type": "NFC"}, spaces, {"type": "Lowercase"}),
        "pre_tokenizer": _sequence(split, _byte_level(options)),
    }


def _llama(options: Options) -> Stages:
    scheme = "always" if options["legacy"] else "first"
    return {
        "model": {"fuse_unk": True, "byte_fallback": True},
        "pre_tokenizer": _metaspace(
            scheme if options["add_prefix_space"] in (True, None) else "never", split=False
        ),
    }


def _gemma(options: Options) -> Stages:
    space = {"String": " "}
    return {
        "model": {"unk_token": options["unk"], "fuse_unk": True, "byte_fallback": True},
        "normalizer": {"type": "Replace", "pattern": space, "content": SPACE_MARK},
        "pre_tokenizer": {"type": "Split", "pattern": space, "behavior": "MergedWithPrevious"},
    }


def _unigram(unk_id: int) -> Callable[[Options], Stages]:
    def stages(options: Options) -> Stages:
        scheme = "always" if options.get("add_prefix_space", True) else "never"
        return {
            "model": {"unk_id": unk_id},
            "normalizer": options["precompiled"],
            "pre_tokenizer": _sequence({"type": "WhitespaceSplit"}, _metaspace(scheme, split=True)),
        }

    return stages


_BERT = {"strip_accents": None, "tokenize_chinese_chars": True}
_SPACE = {"add_prefix_space": True}
_NO_SPACE = {"add_prefix_space": False}

_BUILDS = {
    "Bert ConvBert DistilBert Electra LayoutLM Lxmert MobileBert MPNet SqueezeBert": Build(
        {**_BERT, "do_lower_case": True}, _wordpiece
    ),
    "Funnel LayoutLMv2 Splinter": Build({**_BERT, "do_lower_case": True}),
    "DPRContextEncoder DPRQuestionEncoder DPRReader": Build(_BERT),
    "Bart Deberta LED Longformer Mvp Roberta Whisper": Build(_NO_SPACE, _gpt2),
    "GPT2": Build(_NO_SPACE, _gpt2, "saved"),
    "CodeGen": Build(_NO_SPACE, _gpt2),
    "GPTNeoX": Build(_NO_SPACE, _neox, "flags", "flags"),
    "Qwen2": Build(_NO_SPACE, _qwen(r"\p{L}", r"\p{L}"), "saved"),
    "Qwen3_5": Build(_NO_SPACE, _qwen(r"[\p{L}\p{M}]", r"\p{L}\p{M}"), "saved"),
    "CLIP": Build({}, _clip),
    "Bloom Luke MarkupLM": Build(_NO_SPACE),
    "Cohere": Build(_NO_SPACE, None, "saved", "flags"),
    "Llama Phi3": Build({**_SPACE, "legacy": False}, _llama, "saved", "flags", converts_in_4=True),
    "CodeLlama": Build(_SPACE, None, "flags", "flags", adds_bos_in_5=True),
    "Gemma": Build({}, _gemma, "saved", "flags", lays_out_roles_in_4=True),
    "T5 MT5": Build({}, _unigram(2), converts_in_4=True),
    "Camembert XLMRoberta": Build(_SPACE, _unigram(3)),
    "Barthez BigBird Blenderbot LayoutLMv3 LayoutXLM XGLM": Build(_SPACE),
    "Albert FNet": Build({**_SPACE, "do_lower_case": True, "keep_accents": False}),
    "RemBert": Build({**_SPACE, "do_lower_case": False, "keep_accents": True}),
    "DebertaV2": Build({**_SPACE, "do_lower_case": False, "split_by_punct": False}),
    "Tipsv2": Build({"do_lower_case": True}),
    "XLNet": Build({"do_lower_case": False}),
}
BUILD_BY_CLASS = {
    f"{stem}Tokenizer": build for stems, build in _BUILDS.items() for stem in stems.split()
}


def build_of(class_: TokenizerClass) -> Build:
    return BUILD_BY_CLASS.get(class_.name, Build())
