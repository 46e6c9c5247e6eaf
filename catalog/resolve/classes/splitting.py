"""The keys of tokenizer_config.json by which a class sets how it splits text.

A class that is not here ignores them. A test holds this to the installed transformers.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Splitting(NamedTuple):
    defaults: Mapping[str, bool | None]
    """Each key that the class obeys, with the value that it takes if the config has none."""
    steps: Mapping[str, Any] | None = None
    """Its stages as a tokenizer.json would hold them, for a folder that has no such file."""


_BERT_STEPS = {
    "normalizer": {"type": "BertNormalizer", "clean_text": True, "lowercase": True},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
}
_BYTE_STEPS = {"pre_tokenizer": {"type": "ByteLevel"}}
_BERT = {"strip_accents": None, "tokenize_chinese_chars": True}
_SPACE = {"add_prefix_space": True}
_NO_SPACE = {"add_prefix_space": False}

_SPLITTING = {
    "Bert ConvBert DistilBert Electra Funnel LayoutLM LayoutLMv2 Lxmert MobileBert MPNet Splinter "
    "SqueezeBert": Splitting({**_BERT, "do_lower_case": True}, _BERT_STEPS),
    "DPRContextEncoder DPRQuestionEncoder DPRReader": Splitting(_BERT, _BERT_STEPS),
    "Bart CodeGen Deberta GPT2 LED Longformer Luke MarkupLM Mvp Roberta Whisper": Splitting(
        _NO_SPACE, _BYTE_STEPS
    ),
    "Blenderbot LayoutLMv3": Splitting(_SPACE, _BYTE_STEPS),
    "Cohere GPTNeoX Qwen2 Qwen3_5": Splitting(_NO_SPACE),
    "Barthez BigBird Camembert CodeLlama LayoutXLM XGLM XLMRoberta": Splitting(_SPACE),
    "Llama Phi3": Splitting({**_SPACE, "legacy": False}),
    "Albert FNet": Splitting({**_SPACE, "do_lower_case": True, "keep_accents": False}),
    "RemBert": Splitting({**_SPACE, "do_lower_case": False, "keep_accents": True}),
    "DebertaV2": Splitting({**_SPACE, "do_lower_case": False, "split_by_punct": False}),
    "Tipsv2": Splitting({"do_lower_case": True}),
    "XLNet": Splitting({"do_lower_case": False}),
}

SPLITTING_BY_CLASS = {
    f"{stem}Tokenizer": splitting
    for stems, splitting in _SPLITTING.items()
    for stem in stems.split()
}
