"""Every tokenizer class of transformers 4 and 5. A test compares it with the installed one."""

from msgspec.structs import replace

from catalog.core.tokenizer import STANDARD_ROLES
from catalog.loaders.classes import languages
from catalog.loaders.classes.tokenizer_class import Either, Layout, Series, Slot, TokenizerClass


def _roles(tokens: str, **own: str) -> dict[str, str]:
    """Read tokens in the order of STANDARD_ROLES, with `-` for none, and add the class's own."""
    standard = zip(STANDARD_ROLES, tokens.split(), strict=False)
    return {role: token for role, token in standard if token != "-"} | own


_EOT = "<|endoftext|>"
_BERT_ROLES = _roles("- - [UNK] [SEP] [PAD] [CLS] [MASK]")
_ROBERTA_ROLES = _roles("<s> </s> <unk> </s> <pad> <s> <mask>")
_XLNET_ROLES = _roles("<s> </s> <unk> <sep> <pad> <cls> <mask>")
_ALBERT_ROLES = _roles("[CLS] [SEP] <unk> [SEP] <pad> [CLS] [MASK]")
_DEBERTA_ROLES = _ALBERT_ROLES | _BERT_ROLES
_T5_ROLES = _roles("- </s> <unk> - <pad>")
_SPEECH_ROLES = _roles("<s> </s> <unk> - <pad>")
_M2M_ROLES = _roles("<s> </s> <unk> </s> <pad>")
_ESM_ROLES = _roles("- <eos> <unk> - <pad> <cls> <mask>")

_MASK_STRIPS = {"mask": {"lstrip": True}}
_STRIPS_BOTH = {"lstrip": True, "rstrip": True}
_FAIRSEQ = ("<s>", "<pad>", "</s>", "<unk>")
_NOT_USED = ("<s>NOTUSED", "</s>NOTUSED", "<unk>NOTUSED")
_MADE_UP = tuple(f"<madeupword{number}>" for number in range(7))
_ENTITY_MARKS = ("<ent>", "<ent2>")
_EXTRA_ID = "<extra_id_{}>"
_PEGASUS_UNKNOWNS = Series("<unk_{}>", "offset", 103, start=2)
_PEGASUS_MASK = Either("mask_token_sent", None, (), ("<mask_1>",))
_PEGASUS_WORD_MASK = Either("offset", 0, (), ("<mask_2>",))
_PLBART_MASK = Either("language_codes", "multi", (), ("<mask>",))
_PLBART_CODES = Either("language_codes", "multi", languages.PLBART_MULTI, languages.PLBART)

GENERIC = TokenizerClass(name="TokenizersBackend", backend="generic", reads="tokenizer.json")

GENERIC_IN_BOTH = "PreTrainedTokenizerFast"
"""The name by which both versions know the generic class."""

# One row a class reads better than one argument a line.
# fmt: off
_WORDPIECE = TokenizerClass(
    reads="vocab.txt", algorithm="WordPiece", spelling="wordpiece", roles=_BERT_ROLES,
    wraps=("cls", "sep"), lowercases=True,
)
_BYTE_BPE = TokenizerClass(reads="vocab.json", algorithm="BPE", spelling="byte-level")
_WORD_BPE = TokenizerClass(reads="vocab.json", algorithm="BPE")
_UNIGRAM = TokenizerClass(reads="sentencepiece", algorithm="Unigram", spelling="sentencepiece")
_PIECE_BPE = replace(_UNIGRAM, algorithm="BPE")
_PYTHON_JSON = TokenizerClass(backend="python", reads="vocab.json")
_PYTHON_WORDPIECE = replace(_WORDPIECE, backend="python")
_PYTHON_PIECES = replace(_UNIGRAM, backend="python", algorithm=None, replaces_entries=True)
_PYTHON_BYTES = TokenizerClass(backend="python", reads="bytes", replaces_entries=True)
_UNREAD = TokenizerClass(backend="python", reads="unread")

_GPT2 = replace(
    _BYTE_BPE, roles=_roles(f"{_EOT} {_EOT} {_EOT}"), wraps=(None, None),
    pads_from_tokenizer_json=False,
)
_QWEN = replace(_GPT2, roles=_roles(f"- {_EOT} {_EOT} - {_EOT}"))
_ROBERTA = replace(_BYTE_BPE, roles=_ROBERTA_ROLES, wraps=("cls", "sep"))
_LLAMA = replace(
    _PIECE_BPE, vocabulary_file="tokenizer.model", roles=_roles("<s> </s> <unk>"),
    wraps=("bos", None), padding_side="left",
)
_GEMMA = replace(
    _LLAMA, roles=_roles("<bos> <eos> <unk> - <pad> - <mask>"), new_roles=frozenset({"mask"})
)
_SPIECE = replace(_UNIGRAM, vocabulary_file="spiece.model")
_ALBERT = replace(_SPIECE, roles=_ALBERT_ROLES, wraps=("cls", "sep"), lowercases=True)
_T5 = replace(
    _SPIECE, roles=_T5_ROLES, wraps=(None, "eos"),
    layout=Layout(tail=(Series(_EXTRA_ID, "extra_ids", 100, descending=True),)),
    additional=(Series(_EXTRA_ID, "extra_ids", 100),), joins_additional=True,
)
_XLM_R = replace(
    _UNIGRAM, vocabulary_file="sentencepiece.bpe.model", roles=_ROBERTA_ROLES,
    layout=Layout(_FAIRSEQ, 3, ("<mask>",)), wraps=("bos", "eos"),
)
_TRANSLATOR = replace(_XLM_R, role_flags=_MASK_STRIPS, wraps=None)
_XLM = replace(
    _WORD_BPE, backend="python", roles=_roles("<s> - <unk> </s> <pad> </s> <special1>"),
    additional=tuple(f"<special{number}>" for number in range(10)), wraps=("bos", "sep"),
)
_BYT5 = replace(
    _PYTHON_BYTES, roles=_T5_ROLES,
    additional=(Series(_EXTRA_ID, "extra_ids", 125),), wraps=(None, "eos"),
    layout=Layout(tuple(Slot(role, _STRIPS_BOTH) for role in ("pad", "eos", "unk"))),
)
_WAV2VEC2 = replace(
    _PYTHON_JSON, roles=_SPEECH_ROLES | {"word_delimiter": "|"}, wraps=(None, None),
    optional_roles=frozenset({"word_delimiter", "phone_delimiter"}), adds_long_entries=True,
)

_CLASSES = {
    # WordPiece
    "Bert ConvBert DistilBert Electra LayoutLM Lxmert MobileBert Realm RetriBert RoFormer "
    "SqueezeBert": _WORDPIECE,
    "DPRContextEncoder DPRQuestionEncoder DPRReader": replace(_WORDPIECE, lowercases=False),
    "Funnel": replace(_WORDPIECE, roles=_XLNET_ROLES),
    "LayoutLMv2": replace(_WORDPIECE, model_max_length=512),
    "MPNet": replace(_WORDPIECE, roles=_ROBERTA_ROLES | {"unk": "[UNK]"}, role_flags=_MASK_STRIPS),
    "Splinter": replace(_WORDPIECE, roles=_BERT_ROLES | {"question": "[QUESTION]"}),
    "BertJapanese": replace(_PYTHON_WORDPIECE, lowercases=False),
    "RoCBert": _PYTHON_WORDPIECE,
    "Tapas": replace(
        _PYTHON_WORDPIECE, roles=_BERT_ROLES | {"empty": "[EMPTY]"}, model_max_length=512
    ),
    # Byte-level BPE
    "GPT2 CodeGen": _GPT2,
    "Whisper": replace(_GPT2, wraps=None, pads_from_tokenizer_json=True),
    "GPTNeoX": replace(
        _GPT2, roles=_roles(f"{_EOT} {_EOT} {_EOT} - <|padding|>"), new_roles=frozenset({"pad"})
    ),
    "Qwen2": replace(_QWEN, resets_flags="all"),
    "Qwen3_5": _QWEN,
    "Bart LayoutLMv3 LED Longformer Mvp Roberta": _ROBERTA,
    "MarkupLM": replace(_ROBERTA, role_flags=_MASK_STRIPS),
    "Luke": replace(_ROBERTA, additional=_ENTITY_MARKS),
    "Tapex": replace(_ROBERTA, backend="python", lowercases=True),
    "Blenderbot": replace(_ROBERTA, role_flags=_MASK_STRIPS, wraps=None),
    "Deberta": replace(_ROBERTA, roles=_DEBERTA_ROLES),
    "CLIP": replace(
        _BYTE_BPE, spelling="clip", roles=_roles(f"<|startoftext|> {_EOT} {_EOT} - {_EOT}"),
        wraps=("bos", "eos"),
    ),
    "Cohere": replace(
        _BYTE_BPE, padding_side="left", new_roles=frozenset({"sep", "pad", "cls", "mask"}),
        roles=_roles("<BOS_TOKEN> <|END_OF_TURN_TOKEN|> <UNK> <SEP> <PAD> <CLS> <MASK_TOKEN>"),
        resets_flags="strings",
    ),
    "Nougat": replace(_BYTE_BPE, roles=_SPEECH_ROLES),
    "Bloom": replace(_BYTE_BPE, backend="generic", reads="tokenizer.json", roles=_SPEECH_ROLES),
    "Clvp": replace(_BYTE_BPE, backend="python", roles=_roles(f"{_EOT} [STOP] [UNK] - [STOP]")),
    # BPE over words
    "OpenAIGPT": replace(_WORD_BPE, roles=_roles("- - <unk>")),
    "Herbert": replace(_WORD_BPE, roles=_roles("- - <unk> </s> <pad> <s> <mask>")),
    "Esmc": replace(_WORD_BPE, reads="tokenizer.json", roles=_ESM_ROLES | {"bos": "<cls>"}),
    "XLM Flaubert": _XLM,
    "BioGpt": replace(_WORD_BPE, backend="python", roles=_M2M_ROLES),
    "CTRL": replace(_WORD_BPE, backend="python", roles=_roles("- - <unk>")),
    "BlenderbotSmall": replace(
        _WORD_BPE, backend="python", roles=_roles("__start__ __end__ __unk__ - __null__")
    ),
    "Bertweet Phobert": TokenizerClass(
        backend="python", reads="counted vocab.txt", algorithm="BPE", roles=_ROBERTA_ROLES,
        layout=Layout(tuple(map(Slot, ("bos", "pad", "eos", "unk")))), wraps=("cls", "sep"),
    ),
    # SentencePiece, with the file's ids
    "Llama Phi3": replace(_LLAMA, yields_to_byte_level=True),
    "CodeLlama": replace(
        _LLAMA, optional_roles=frozenset({"fill"}),
        roles=_roles("<s> </s> <unk>", prefix="▁<PRE>", middle="▁<MID>", suffix="▁<SUF>",
                     eot="▁<EOT>"),
    ),
    "Gemma": _GEMMA,
    "Siglip2": replace(_GEMMA, wraps=None, new_roles=frozenset()),
    "Ergo": replace(_LLAMA, roles=_roles("<bos> <ctrl100> <unk> - <pad>"), wraps=None),
    "Tipsv2": replace(
        _LLAMA, roles=_roles("- - <unk> - <pad>"), wraps=None, padding_side="right",
        lowercases=True, model_max_length=64,
    ),
    "Albert": _ALBERT,
    "FNet": replace(_ALBERT, new_roles=frozenset({"bos", "eos"})),
    "RemBert": replace(
        _ALBERT, vocabulary_file="sentencepiece.model", lowercases=False, resets_flags="strings"
    ),
    "DebertaV2": replace(
        _ALBERT, vocabulary_file="spm.model", roles=_DEBERTA_ROLES, lowercases=False
    ),
    "BigBird": replace(
        _SPIECE, roles=_roles("<s> </s> <unk> [SEP] <pad> [CLS] [MASK]"), role_flags=_MASK_STRIPS,
        wraps=("cls", "sep"),
    ),
    "XLNet": replace(
        _SPIECE, roles=_XLNET_ROLES, additional=("<eop>", "<eod>"), role_flags=_MASK_STRIPS,
        wraps=(None, "cls"), lowercases=False, padding_side="left",
    ),
    "Barthez": replace(_XLM_R, layout=Layout(), role_flags=_MASK_STRIPS),
    "Reformer": replace(
        _SPIECE, algorithm="BPE", roles=_roles("- </s> <unk>"), resets_flags="strings"
    ),
    "T5 MT5": _T5,
    "VideoPrism": replace(_T5, wraps=None),
    "Lasr": replace(_T5, layout=Layout(), wraps=None),
    "Udop": replace(_SPIECE, roles=_roles("- </s> <unk> </s> <pad>")),
    "BertGeneration": replace(
        _PYTHON_PIECES, vocabulary_file="spiece.model", roles=_roles("<s> </s> <unk> <::::> <pad>")
    ),
    "Cpm": replace(
        _PYTHON_PIECES, vocabulary_file="spiece.model", roles=_XLNET_ROLES,
        additional=("<eop>", "<eod>"), lowercases=False,
    ),
    "GPTSw3": replace(
        _PYTHON_PIECES, vocabulary_file="spiece.model", roles=_roles(f"<s> {_EOT} <unk> - <pad>"),
        lowercases=False,
    ),
    "Siglip": replace(
        _PYTHON_PIECES, vocabulary_file="spiece.model", roles=_roles("- </s> <unk> - </s>"),
        wraps=(None, "eos"), lowercases=True, model_max_length=64,
    ),
    "SpeechT5": replace(_PYTHON_PIECES, vocabulary_file="spm_char.model", roles=_SPEECH_ROLES),
    # SentencePiece, with shifted ids
    "XLMRoberta": _XLM_R,
    "LayoutXLM": replace(_XLM_R, role_flags=_MASK_STRIPS),
    "MLuke": replace(_XLM_R, role_flags=_MASK_STRIPS, additional=_ENTITY_MARKS),
    "MBart": replace(
        _TRANSLATOR, layout=Layout(_FAIRSEQ, 3, (*languages.MBART, "<mask>")),
        additional=languages.MBART, joins_additional=True,
    ),
    "MBart50": replace(
        _TRANSLATOR, roles=_roles("- </s> <unk> </s> <pad> <s> <mask>"),
        layout=Layout(_FAIRSEQ, 3, (*languages.MBART_50, "<mask>")), additional=languages.MBART_50,
        joins_additional=True,
    ),
    "Nllb": replace(
        _TRANSLATOR, algorithm="BPE", layout=Layout(_FAIRSEQ, 3), additional=languages.NLLB,
        role_flags={"mask": {"lstrip": True, "normalized": True}},
    ),
    "SeamlessM4T": replace(
        _TRANSLATOR, algorithm="BPE", roles=_M2M_ROLES | {"cls": "<s>"},
        layout=Layout(("<pad>", "<unk>", "<s>", "</s>"), 3),
    ),
    "XGLM": replace(
        _XLM_R, roles=_M2M_ROLES | {"cls": "<s>"}, layout=Layout(_FAIRSEQ, 3, _MADE_UP),
        additional=_MADE_UP, joins_additional=True, wraps=("eos", None),
    ),
    "Camembert": replace(
        _XLM_R, additional=_NOT_USED, role_flags=_MASK_STRIPS,
        layout=Layout((_NOT_USED[0], "<pad>", _NOT_USED[1], "<unk>", _NOT_USED[2]), 1, ("<mask>",)),
    ),
    "Pegasus": replace(
        _SPIECE, roles=_T5_ROLES | {"mask": "<mask_2>"}, wraps=(None, "eos"),
        additional=(_PEGASUS_MASK, _PEGASUS_UNKNOWNS),
        layout=Layout(("<pad>", "</s>", _PEGASUS_MASK, _PEGASUS_WORD_MASK, _PEGASUS_UNKNOWNS), 2),
    ),
    "PLBart": replace(
        _TRANSLATOR, backend="python", algorithm=None, additional=(_PLBART_CODES,), role_flags={},
        layout=Layout(_FAIRSEQ, 3, (_PLBART_CODES, _PLBART_MASK)),
    ),
    # SentencePiece splits the text, and vocab.json numbers the pieces
    "Marian": replace(
        _PYTHON_JSON, spelling="sentencepiece", roles=_T5_ROLES, wraps=(None, "eos"),
        model_max_length=512,
    ),
    "M2M100": replace(
        _PYTHON_JSON, spelling="sentencepiece", roles=_M2M_ROLES, replaces_entries=True
    ),
    "Speech2Text": replace(_PYTHON_JSON, spelling="sentencepiece", roles=_SPEECH_ROLES),
    # Characters, phonemes and residues
    "Wav2Vec2CTC": _WAV2VEC2,
    "Wav2Vec2PhonemeCTC": replace(
        _WAV2VEC2, roles=_SPEECH_ROLES, adds_long_entries=False,
        role_flags={role: {"normalized": True} for role in _SPEECH_ROLES},
    ),
    "Wav2Vec2 Speech2Text2": replace(_PYTHON_JSON, roles=_SPEECH_ROLES),
    "Vits": replace(_PYTHON_JSON, roles=_roles("- - <unk> - <pad>")),
    "Mgpstr": replace(_PYTHON_JSON, roles=_roles("[GO] [s] [GO] - [GO]")),
    "FastSpeech2Conformer": replace(
        _PYTHON_JSON, roles=_roles("<sos/eos> <sos/eos> <unk> - <blank>")
    ),
    "Esm": TokenizerClass(
        backend="python", reads="stripped vocab.txt", roles=_ESM_ROLES, wraps=("cls", "eos")
    ),
    "GPTNeoXJapanese": TokenizerClass(
        backend="python", reads="vocab.txt",
        roles=_roles(f"<|startoftext|> {_EOT} {_EOT} - {_EOT}"),
    ),
    "Parakeet ParakeetCTC": GENERIC,
    # No vocabulary file
    "ByT5": _BYT5,
    "MyT5": replace(_BYT5, byte_form="{:02x}"),
    "Dia": replace(
        _PYTHON_BYTES, roles=_roles("- - <pad> - <pad>"),
        layout=Layout((Slot("pad"), "[S1]", "[S2]"), 3),
    ),
    "Perceiver": replace(
        _PYTHON_BYTES, roles=_roles("[BOS] [EOS] - [SEP] [PAD] [CLS] [MASK]"),
        layout=Layout(tuple(map(Slot, ("pad", "bos", "eos", "mask", "cls", "sep")))),
        wraps=("cls", "sep"), model_max_length=2048, replaces_entries=False,
    ),
    "Canine": TokenizerClass(
        backend="python", reads="code points", wraps=("cls", "sep"), model_max_length=2048,
        roles=_roles("\ue000 \ue001 - \ue001 \0 \ue000 \ue003"),
    ),
    # Numbered by files, or in ways, that the catalog does not read
    "Bartpho": replace(_UNREAD, spelling="sentencepiece", roles=_ROBERTA_ROLES),
    "FSMT": replace(_UNREAD, roles=_roles("<s> - <unk> </s> <pad>")),
    "ProphetNet": replace(_UNREAD, roles=_roles("- - [UNK] [SEP] [PAD] - [MASK]"), lowercases=True),
    "XLMProphetNet": replace(_UNREAD, roles=_BERT_ROLES | _roles("[SEP] [SEP]")),
    "CpmAnt": replace(_UNREAD, roles=_SPEECH_ROLES),
    "ErnieM": replace(_UNREAD, roles=_BERT_ROLES),
    "GPTSanJapanese": replace(
        _UNREAD, roles=_roles(f"<|startoftext|> {_EOT} <|nottoken|> <|segmenter|> <|separator|>")
    ),
    "Jukebox": replace(_UNREAD, roles=_roles(f"- - {_EOT}")),
    "TransfoXL": replace(_UNREAD, roles=_roles("- <eos> <unk>")),
    "Pop2Piano": replace(_UNREAD, roles=_roles("2 1 -1 - 0")),
    "Rag": _UNREAD,
}
# fmt: on

_GENERIC_NAMES = (
    "TokenizersBackend",
    "PreTrainedTokenizer",
    "PythonBackend",
    "SentencePieceBackend",
    "MistralCommonBackend",
    "MistralCommonTokenizer",
)

CLASS_BY_NAME = dict.fromkeys(_GENERIC_NAMES, GENERIC) | {
    f"{stem}Tokenizer": replace(class_, name=f"{stem}Tokenizer")
    for stems, class_ in _CLASSES.items()
    for stem in stems.split()
}
