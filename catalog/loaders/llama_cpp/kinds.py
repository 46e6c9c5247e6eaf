"""What llama.cpp does for each value of `tokenizer.ggml.model` and of `tokenizer.ggml.pre`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from catalog.core.documents import Algorithm
from catalog.core.spelling import Spelling

OLDEST_BUILD = "b9222"
"""The oldest build that the tables cover. A name that this build lacks is called recent."""

Engine = Literal["SPM", "BPE", "WPM", "UGM", "RWKV", "PLaMo"]


class Kind(NamedTuple):
    engine: Engine | None = None
    """The tokenizer of llama.cpp that runs this kind of vocabulary."""
    algorithm: Algorithm | None = None
    spelling: Spelling = "plain"
    default_ids: Mapping[str, int] = {}
    adds: tuple[str, ...] = ()
    """The roles that are put round a text, unless the file says not to."""


_BPE = Kind("BPE", "BPE", "byte-level", {"bos": 11, "eos": 11})
_PLAMO = Kind("PLaMo", "Unigram", "plain", {"unk": 0, "bos": 1, "eos": 2, "pad": 3})
KINDS = {
    "llama": Kind("SPM", "BPE", "sentencepiece", {"unk": 0, "bos": 1, "eos": 2}, ("bos",)),
    "gpt2": _BPE,
    "hybriddna": _BPE,
    "whitespace": _BPE,
    "gemma4": Kind("BPE", "BPE", "sentencepiece"),
    "t5": Kind("UGM", "Unigram", "sentencepiece", {"pad": 0, "eos": 1, "unk": 2}, ("eos",)),
    # The converter respells WordPiece: `▁` starts a word, and nothing marks its other parts.
    "bert": Kind(
        "WPM",
        "WordPiece",
        "sentencepiece",
        {"pad": 0, "unk": 100, "bos": 101, "sep": 102, "mask": 103},
    ),
    "rwkv": Kind("RWKV"),
    "plamo2": _PLAMO,
    "plamo3": _PLAMO,
}
AS_PHI_3 = "after special tokens, as Phi-3 does"
"""One of the places where llama.cpp strips spaces, in the words of the encoding spec."""
NO_VOCABULARY = ("none", "no_vocab")
RECENT_KINDS = ("hybriddna", "whitespace", "plamo3")

# The names in one string cut text alike.
_PRE_TOKENIZERS = (
    "llama-bpe llama3 llama-v3 falcon3 falcon-h1 midm-2.0 jina-v5-nano lfm2",
    "gpt-2 phi-2 jina-es jina-de gigachat jina-v2-es jina-v2-de a.x-4.0 mellum modern-bert"
    " jina-v1-en jina-v2-code roberta-bpe exaone4",
    "qwen2 deepseek-r1-qwen kormo f2llmv2 domyn-edge megrez",
    "gpt-4o llama4 kanana2 talkie",
    "gemma4 granite-embed-multi-311m",
    "glm4 glm5",
    "tiny_aya cohere2moe",
    "bailingmoe bailingmoe2 llada-moe",
    *("afmoe", "bloom", "chameleon", "chatglm-bpe", "codeshell", "command-r", "dbrx"),
    *("deepseek-coder", "deepseek-llm", "deepseek-v3", "default", "domyn-small", "exaone"),
    *("exaone-moe", "falcon", "flint", "gpt3-finnish", "granite-docling"),
    *("granite-embed-multi-97m", "grok-2", "hunyuan", "hunyuan-dense", "hy_v4", "inkling2"),
    *("jais", "jais-2", "joyai-llm", "k2-horizon", "kimi-k2", "laguna", "mellum2", "minerva-7b"),
    *("minicpm5", "minimax-m2", "mmbert", "mpt", "nemotron-3.5-embed", "olmo", "pixtral"),
    *("poro-chat", "qwen35", "raon", "refact", "sarvam-moe", "seed-coder", "smaug-bpe", "smollm"),
    *("solar-open", "soprano", "spark2_5", "stablelm2", "starcoder", "superbpe", "tekken"),
    *("tekken-num3", "trillion", "ufakzeka", "viking", "whitespace", "youtu", "zonos3"),
)
PRE_TOKENIZERS = {name: names.split()[0] for names in _PRE_TOKENIZERS for name in names.split()}
"""Maps each name to its canonical name, which is the first of those that mean the same."""
RECENT_PRE_TOKENIZERS = (
    *("cohere2moe", "domyn-edge", "domyn-small", "flint", "glm5", "granite-embed-multi-311m"),
    *("granite-embed-multi-97m", "hy_v4", "inkling2", "k2-horizon", "laguna", "mellum2"),
    *("minicpm5", "mmbert", "nemotron-3.5-embed", "raon", "soprano", "spark2_5", "talkie"),
    *("tekken-num3", "ufakzeka", "whitespace", "zonos3"),
)

# These tables hold canonical names.
ADD_BOS = ("llama-bpe", "pixtral", "tekken", "tekken-num3", "chameleon", "nemotron-3.5-embed")
NO_DEFAULT_BOS = ("chatglm-bpe", "glm4", "inkling2")
PRE_SPELLINGS: Mapping[str, Spelling] = {
    "gemma4": "sentencepiece",
    "mmbert": "sentencepiece",
    "sarvam-moe": "sentencepiece",
    "domyn-small": "sentencepiece",
}
