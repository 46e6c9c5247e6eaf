"""The kinds of tokenizer that the generated models imitate."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, eq=False)
class Style:
    name: str
    tokenizer_class: str
    model_type: str
    architecture: str
    kind: Literal["wordpiece", "byte-level", "metaspace", "unigram"]
    roles: dict[str, str]
    leading: tuple[str, ...] = ()
    """Special tokens that open the base vocabulary."""
    trailing: tuple[str, ...] = ()
    """Special tokens that are added right after it."""
    chats: bool = False
    every_split: bool = False
    """Converted tokenizers have a merge for each way to split a token, not just for one."""


def _series(pattern: str, numbers: range) -> tuple[str, ...]:
    return tuple(map(pattern.format, numbers))


BERT = Style(
    "bert",
    "BertTokenizer",
    "bert",
    "BertForSequenceClassification",
    "wordpiece",
    {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"},
    leading=("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
)
ROBERTA = Style(
    "roberta",
    "RobertaTokenizer",
    "roberta",
    "RobertaForMaskedLM",
    "byte-level",
    {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>", "mask": "<mask>"},
    leading=("<s>", "<pad>", "</s>", "<unk>", "<mask>"),
)
GPT2 = Style(
    "gpt2",
    "GPT2Tokenizer",
    "gpt2",
    "GPT2LMHeadModel",
    "byte-level",
    dict.fromkeys(("bos", "eos", "unk"), "<|endoftext|>"),
    leading=("<|endoftext|>",),
)
T5 = Style(
    "t5",
    "T5Tokenizer",
    "t5",
    "T5ForConditionalGeneration",
    "unigram",
    {"pad": "<pad>", "eos": "</s>", "unk": "<unk>"},
    leading=("<pad>", "</s>", "<unk>"),
    trailing=_series("<extra_id_{}>", range(99, -1, -1)),
)
LLAMA2 = Style(
    "llama2",
    "LlamaTokenizer",
    "llama",
    "LlamaForCausalLM",
    "metaspace",
    {"unk": "<unk>", "bos": "<s>", "eos": "</s>"},
    leading=("<unk>", "<s>", "</s>"),
    chats=True,
    every_split=True,
)
LLAMA3 = Style(
    "llama3",
    "PreTrainedTokenizerFast",
    "llama",
    "LlamaForCausalLM",
    "byte-level",
    {"bos": "<|begin_of_text|>", "eos": "<|eot_id|>"},
    trailing=("<|begin_of_text|>", "<|eot_id|>", *_series("<|reserved_{}|>", range(254))),
    chats=True,
    every_split=True,
)
QWEN = Style(
    "qwen",
    "Qwen2Tokenizer",
    "qwen2",
    "Qwen2ForCausalLM",
    "byte-level",
    {"pad": "<|endoftext|>", "eos": "<|im_end|>"},
    trailing=("<|endoftext|>", "<|im_start|>", "<|im_end|>", *_series("<|tool_{}|>", range(11))),
    chats=True,
)
