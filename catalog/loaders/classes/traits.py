"""What sets some tokenizer classes apart from the rest, found by loading each in both versions."""

from collections.abc import Callable

from catalog.loaders.classes import TokenizerClass
from catalog.loaders.classes.builds import build_of


def among(stems: str) -> Callable[[TokenizerClass | None], bool]:
    names = {f"{stem}Tokenizer" for stem in stems.split()}
    return lambda class_: class_ is not None and class_.name in names


def builds_word_pieces(class_: TokenizerClass) -> bool:
    return class_.backend == "rust" and class_.algorithm == "WordPiece"


def lays_out_roles_in_4(class_: TokenizerClass) -> bool:
    return build_of(class_).lays_out_roles_in_4


def takes_vocab_file(class_: TokenizerClass) -> bool:
    is_named_otherwise = class_.backend == "generic" or class_.name == "MarianTokenizer"
    return class_.own_file is not None and not is_named_otherwise


def merges_file(class_: TokenizerClass) -> str | None:
    if class_.reads == "counted vocab.txt":
        return "bpe.codes"
    return "merges.txt" if class_.reads == "vocab.json" and class_.algorithm == "BPE" else None


def files_of(class_: TokenizerClass) -> list[str]:
    """Return the files that a class needs in place of a tokenizer.json, of those that we read."""
    own = (class_.own_file, merges_file(class_), *_SPLITTERS.get(class_.name, ()))
    return [name for name in own if name]


_SPLITTERS = {
    "MarianTokenizer": ("source.spm", "target.spm"),
    "M2M100Tokenizer": ("sentencepiece.bpe.model",),
    "Speech2TextTokenizer": ("sentencepiece.bpe.model",),
}
_ROBERTA = "Bart LED Longformer Mvp Roberta"
_BERT = """Bert ConvBert DPRContextEncoder DPRQuestionEncoder DPRReader DistilBert Electra Funnel
    LayoutLM Lxmert MPNet MobileBert Splinter SqueezeBert"""

ONLY_IN_5 = among("Ergo Esmc Lasr ParakeetCTC Phi3 Qwen3_5 Siglip2 Tipsv2 VideoPrism")
DROPPED_IN_5 = among(
    """ErnieM GPTSanJapanese Jukebox MT5 Realm RetriBert Speech2Text2 Tapex TransfoXL Wav2Vec2
    XLMProphetNet"""
)
"""Where a config names one of these, version 5 tries the generic class."""
ONLY_FAST_IN_4 = among("Cohere GPTNeoX Nougat")
# Version 4 takes `add_prefix_space` as a reason to convert their SentencePiece model afresh.
NEED_A_PREFIX_FLAG = among(
    f"{_ROBERTA} Blenderbot CodeGen Cohere Deberta GPT2 GPTNeoX Luke MarkupLM Whisper"
)
PASS_ON_A_PREFIX_FLAG = among("Qwen2 Qwen3_5")
NEED_AN_OFFSETS_FLAG = among(f"{_ROBERTA} GPTNeoX")
NEED_OTHER_PACKAGES = among(
    """BioGpt Cpm CpmAnt FastSpeech2Conformer Flaubert FSMT Herbert Pop2Piano RoFormer Tapas Tapex
    TransfoXL Vits XLM"""
)
NEED_MORE_THAN_TEXT = among("LayoutLMv2 LayoutLMv3 LayoutXLM MarkupLM Udop")

_WRAP_IN_PYTHON = "BertJapanese Bertweet Canine Perceiver Phobert"
_WRAP_IN_5 = f"{_ROBERTA} Albert BigBird Deberta Funnel Herbert Luke MLuke MarkupLM XLNet"
_END_IN_BOTH = """ByT5 M2M100 MBart MBart50 Marian MyT5 Nllb PLBart Perceiver SeamlessM4T Siglip
    Speech2Text SpeechT5"""
_LOOK_UP_UNK = """BertJapanese Bertweet ByT5 CTRL Clvp Esm M2M100 Marian Mgpstr MyT5 PLBart Pegasus
    Phobert SeamlessM4T Siglip Speech2Text Wav2Vec2CTC Wav2Vec2PhonemeCTC"""
NEED_THE_ROLE = {
    ("bos", 4): among("Perceiver"),
    ("bos", 5): among("CLIP Camembert Nougat Perceiver XGLM XLMRoberta"),
    ("cls", 4): among(f"{_WRAP_IN_PYTHON} Esm"),
    ("cls", 5): among(f"{_WRAP_IN_PYTHON} {_WRAP_IN_5} Esm Esmc"),
    ("sep", 4): among(_WRAP_IN_PYTHON),
    ("sep", 5): among(f"{_WRAP_IN_PYTHON} {_WRAP_IN_5}"),
    ("eos", 4): among(f"{_END_IN_BOTH} Pegasus"),
    ("eos", 5): among(f"{_END_IN_BOTH} CLIP Camembert Esmc Lasr Nougat T5 Whisper XGLM XLMRoberta"),
    ("mask", 5): among("Perceiver"),
    ("pad", 4): among("ByT5 Dia Marian MyT5 Pegasus Perceiver SeamlessM4T"),
    ("pad", 5): among("ByT5 Dia MyT5 Nougat Perceiver"),
    ("unk", 4): among(_LOOK_UP_UNK),
    ("unk", 5): among(
        f"""{_LOOK_UP_UNK} {_BERT} BigBird BlenderbotSmall Esmc Herbert Nllb OpenAIGPT Reformer"""
    ),
}
"""By role and version: the classes that fail if it is null."""
SEEK_UNK_IN_VOCAB_JSON = among(
    """BioGpt BlenderbotSmall CTRL Flaubert M2M100 Mgpstr Speech2Text Wav2Vec2CTC
    Wav2Vec2PhonemeCTC XLM"""
)
CHECK_WHAT_THEY_ADD = among("CodeLlama Cohere Gemma Llama")
"""In version 4, these fail if the bos or eos that they are to add is null."""


MATCH_ROLES_PLAINLY_IN_4 = among("CodeGen CodeLlama Gemma GPT2 Llama Qwen2 T5 Whisper")
"""These give their roles' tokens no flag that changes where one is matched."""
READ_OTHER_FILES = among("BertJapanese GPTNeoXJapanese MyT5")
"""These split text by a dictionary or a table that the catalog does not read."""
HAVE_OWN_METHODS = among(
    """LayoutLM LayoutLMv2 LayoutLMv3 LayoutXLM MarkupLM MBart MBart50 Nllb Nougat SeamlessM4T Udop
    Whisper"""
)
"""Pipelines and processors call methods of these that the generic class lacks."""
LOOK_UP_LANGUAGES = among("MBart MBart50 Nllb")
"""These take `src_lang` and `tgt_lang` for tokens."""
LOWERCASE_ON_PURPOSE = among("Siglip Siglip2 Tapex Tipsv2")
"""These lowercase text for a vocabulary that they borrow from a cased model."""
CONVERT_WITH_PREPEND_IN_4 = among("CodeLlama Llama")
"""Version 4 gives their SentencePiece model a Prepend normalizer, unless `legacy` is false."""
ARE_GEMMAS = among("Gemma")
GIVE_TOKEN_TYPES = among("Bert")
"""These return `token_type_ids` unless `model_input_names` says otherwise. Others may too."""
UPPERCASE_FOR_LOWER_CASE = among("Wav2Vec2CTC")
"""With `do_lower_case`, these upper-case a text to encode it, and lower-case what they decode."""


def is_for_ctc(name: str | None) -> bool:
    """Return whether a class, built in or not, is for a CTC speech model."""
    return "CTC" in (name or "")
