"""Sound folders of each class and layout, each a mapping from file name to content."""

import base64
import json
from functools import cache

from tests.builders import added_token
from tests.loaders.files import CONFIG, lines, numbered
from tests.mutation import vocabularies

SAVED = "tokenizer.json"
_END = "<|endoftext|>"
_ANGLED = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
_FAIRSEQ = _ANGLED | {
    "pad_token": "<pad>",
    "cls_token": "<s>",
    "sep_token": "</s>",
    "mask_token": "<mask>",
}
_SQUARE = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
_METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
_QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_CLIP_WORDS = (
    r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
)
_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}{{ m.tool_calls }}<|im_end|>"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_PLAIN_TEMPLATE = "{% for m in messages %}{{ m.content }}{{ m.tool_calls }}</s>{% endfor %}"
# These load without their tokenizer.json too, from the files of their class.
_CONVERTIBLE = ("gpt2", "roberta", "qwen2", "whisper", "clip", "bert", "gemma", "xlm-roberta")
_CONVERTIBLE += ("deberta-v2",)
_UNCHANGED = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False}


def _sequence(key, *steps):
    return {"type": "Sequence", key: list(steps)}


def _replace(old, new, kind="String"):
    return {"type": "Replace", "pattern": {kind: old}, "content": new}


def _split(pattern, behavior="Isolated", invert=False, kind="Regex"):
    return {"type": "Split", "pattern": {kind: pattern}, "behavior": behavior, "invert": invert}


def _wrapping(tokens, before=(), after=()):
    def text(name):
        marks = [[{"SpecialToken": {"id": t, "type_id": 0}} for t in s] for s in (before, after)]
        return [*marks[0], {"Sequence": {"id": name, "type_id": 0}}, *marks[1]]

    used = {t: {"id": t, "ids": [tokens.index(t)], "tokens": [t]} for t in (*before, *after)}
    pair = text("A") + text("B")
    return {"type": "TemplateProcessing", "single": text("A"), "pair": pair, "special_tokens": used}


def _roberta_wrapping(tokens, first, last):
    marks = {"cls": [first, tokens.index(first)], "sep": [last, tokens.index(last)]}
    return {"type": "RobertaProcessing", **marks, "trim_offsets": False, "add_prefix_space": False}


def _bpe(tokens, merges, **keys):
    unset = dict.fromkeys(["dropout", "unk_token", "continuing_subword_prefix"])
    off = dict.fromkeys(["fuse_unk", "byte_fallback", "ignore_merges"], False)
    listed = {"vocab": numbered(tokens), "merges": [list(merge) for merge in merges]}
    return {"type": "BPE", **unset, "end_of_word_suffix": None, **off, **listed, **keys}


def _merges_txt(merges):
    return lines(["#version: 0.2", *map(" ".join, merges)])


def _saved(model, added, **steps):
    """`added` maps texts to ids."""
    parts = ("truncation", "padding", "normalizer", "pre_tokenizer", "post_processor", "decoder")
    listed = [{"id": n, **added_token(text)} for text, n in added.items()]
    return {"version": "1.0", **dict.fromkeys(parts), **steps, "added_tokens": listed} | {
        "model": model
    }


def _ids(tokens, texts):
    return {text: number for number, text in enumerate(tokens) if text in texts}


def _folder(files, class_name, model_type, tokens, roles, added=(), **settings):
    """With the configs, as transformers 4.57 writes them."""
    declared = {str(n): added_token(t) for t, n in _ids(tokens, [*roles.values(), *added]).items()}
    ids = {f"{key}_id": tokens.index(roles[key]) for key in roles if key[:3] in ("bos", "eos")}
    ids |= {"pad_token_id": tokens.index(roles["pad_token"])} if "pad_token" in roles else {}
    general = {"tokenizer_class": class_name, "model_max_length": 256}
    return files | {
        CONFIG: general | {"added_tokens_decoder": declared} | roles | settings,
        "special_tokens_map.json": dict(roles),
        "config.json": {"model_type": model_type, "vocab_size": len(tokens), **ids},
    }


def _without(folder, *names):
    return {name: content for name, content in folder.items() if name not in names}


def _legacy(folder, added=None):
    """As written before `added_tokens_decoder`, with roles as objects."""
    roles = folder["special_tokens_map.json"]
    objects = {key: _without(added_token(text), "special") for key, text in roles.items()}
    marked = {key: {"__type": "AddedToken", **token} for key, token in objects.items()}
    config = _without(folder[CONFIG], "added_tokens_decoder") | marked
    older = {"added_tokens.json": added} if added else {}
    return folder | {CONFIG: config, "special_tokens_map.json": objects} | older


def _byte_level(words, merges, tokens, special, **steps):
    steps = {"pre_tokenizer": _BYTES, "decoder": _BYTES, "post_processor": _BYTES} | steps
    return {
        SAVED: _saved(_bpe(words, merges), _ids(tokens, special), **steps),
        "vocab.json": numbered(words),
        "merges.txt": _merges_txt(merges),
    }


def _byte_level_folders():
    words, merges = vocabularies.byte_level()
    roles = dict.fromkeys(_ANGLED, _END)
    tokens = [*words, _END, "<tool>"]
    files = _byte_level(tokens[:-1], merges, tokens, tokens[-2:])
    gpt2 = _folder(files, "GPT2Tokenizer", "gpt2", tokens, roles, ["<tool>"])
    yield "gpt2", gpt2
    yield "gpt2-legacy-files", _legacy(_without(gpt2, SAVED), _ids(tokens, ["<tool>"]))
    by_type = gpt2 | {"config.json": gpt2["config.json"] | {"model_type": "gptj"}}
    yield "gpt2-no-config", _without(by_type, CONFIG, "special_tokens_map.json")

    tokens = ["<s>", "<pad>", "</s>", "<unk>", *words, "<mask>"]
    wrapping = _roberta_wrapping(tokens, "<s>", "</s>")
    files = _byte_level(tokens, merges, tokens, _FAIRSEQ.values(), post_processor=wrapping)
    yield "roberta", _folder(files, "RobertaTokenizer", "roberta", tokens, _FAIRSEQ)

    turns = ["<|im_start|>", "<|im_end|>"]
    tokens, roles = [*words, _END, *turns], {"eos_token": turns[1], "pad_token": _END}
    cutting = _sequence("pretokenizers", _split(_QWEN_WORDS), _BYTES | {"use_regex": False})
    steps = {"normalizer": {"type": "NFC"}, "pre_tokenizer": cutting}
    files = _byte_level(words, merges, tokens, tokens[-3:], **steps)
    files["generation_config.json"] = {"eos_token_id": [len(tokens) - 1], "do_sample": True}
    settings = {"unk_token": None, "additional_special_tokens": turns, "chat_template": _TEMPLATE}
    yield "qwen2", _folder(files, "Qwen2Tokenizer", "qwen2", tokens, roles, turns, **settings)

    tokens, roles = [*words, "<s>", "</s>"], _without(_ANGLED, "unk_token")
    digits = {"type": "Digits", "individual_digits": True}
    steps = {
        "pre_tokenizer": _sequence("pretokenizers", digits, *cutting["pretokenizers"]),
        "post_processor": _sequence("processors", _BYTES, _wrapping(tokens, ["<s>"])),
    }
    files = {SAVED: _byte_level(words, merges, tokens, tokens[-2:], **steps)[SAVED]}
    generic = _folder(files, "PreTrainedTokenizerFast", "llama", tokens, roles)
    yield "generic-bpe", generic | {"chat_template.jinja": _PLAIN_TEMPLATE}

    prompt = ["<|startoftranscript|>", "<|notimestamps|>"]
    tokens = [*words, _END, prompt[0], "<|en|>", "<|translate|>", "<|transcribe|>", prompt[1]]
    special, roles = tokens[len(words) :], dict.fromkeys([*_ANGLED, "pad_token"], _END)
    wrapping = _wrapping(tokens, prompt, [_END])
    files = _byte_level([*words, _END], merges, tokens, special, post_processor=wrapping)
    yield "whisper", _folder(files, "WhisperTokenizer", "whisper", tokens, roles, special)


def _word_end_folders():
    words, merges = vocabularies.word_ends()
    tokens = [*words, "<|startoftext|>", _END]
    roles = dict.fromkeys([*_ANGLED, "pad_token"], _END) | {"bos_token": tokens[-2]}
    cleaning = [{"type": "NFC"}, _replace(r"\s+", " ", "Regex"), {"type": "Lowercase"}]
    steps = {
        "normalizer": _sequence("normalizers", *cleaning),
        "pre_tokenizer": _sequence("pretokenizers", _split(_CLIP_WORDS, "Removed", True), _BYTES),
        "post_processor": _roberta_wrapping(tokens, *tokens[-2:]),
    }
    files = _byte_level(tokens, merges, tokens, tokens[-2:], **steps)
    marks = {"unk_token": _END, "continuing_subword_prefix": "", "end_of_word_suffix": "</w>"}
    files[SAVED]["model"] |= marks
    yield "clip", _folder(files, "CLIPTokenizer", "clip_text_model", tokens, roles)

    letters = [word.removesuffix("</w>") if "</w>" in word else f"{word}@@" for word in words]
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *letters, "<mask>"]
    files = {
        "vocab.txt": lines(f"{word} 9" for word in letters),
        "bpe.codes": lines(f"{a} {b} 9" for a, b in merges),
    }
    yield "phobert", _folder(files, "PhobertTokenizer", "roberta", tokens, _FAIRSEQ)


def _word_piece_folders():
    def bert(lower, class_name):
        tokens = [*_SQUARE.values(), *vocabularies.word_pieces(lower)]
        model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
        cleaning = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None}
        saved = _saved(
            model | {"max_input_chars_per_word": 100, "vocab": numbered(tokens)},
            _ids(tokens, _SQUARE.values()),
            normalizer={"type": "BertNormalizer", **cleaning, "lowercase": lower},
            pre_tokenizer={"type": "BertPreTokenizer"},
            post_processor=_wrapping(tokens, ["[CLS]"], ["[SEP]"]),
            decoder={"type": "WordPiece", "prefix": "##", "cleanup": True},
        )
        files = {SAVED: saved, "vocab.txt": lines(tokens)}
        return _folder(files, class_name, "bert", tokens, _SQUARE, do_lower_case=lower)

    yield "bert", bert(True, "BertTokenizer")
    yield "bert-cased-legacy-files", _legacy(_without(bert(False, "BertTokenizer"), SAVED))
    yield "bert-japanese", _without(bert(False, "BertJapaneseTokenizer"), SAVED)
    generic = _without(bert(True, "PreTrainedTokenizerFast"), "vocab.txt")
    cut = {"direction": "Right", "max_length": 256, "strategy": "LongestFirst", "stride": 0}
    padding = {"strategy": "BatchLongest", "direction": "Right", "pad_to_multiple_of": None}
    padding |= {"pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]"}
    generic[SAVED] |= {"truncation": cut, "padding": padding}
    yield "generic-wordpiece", generic


def _pieces(model):
    return {p.piece: p.score for p in vocabularies.parse_sentencepiece(model).pieces}


def _piece_bpe_folders():
    def piece_bpe(model, roles, **steps):
        tokens = list(_pieces(model))
        keys = {"unk_token": "<unk>", "fuse_unk": True, "byte_fallback": True}
        saved = _saved(
            _bpe(tokens, vocabularies.merges_of(tokens), **keys),
            _ids(tokens, roles.values()),
            post_processor=_wrapping(tokens, [roles["bos_token"]]),
            decoder=_sequence("decoders", _replace("▁", " "), {"type": "ByteFallback"}),
            **steps,
        )
        return tokens, {SAVED: saved, "tokenizer.model": model}

    adding = {"add_bos_token": True, "add_eos_token": False}
    model = vocabularies.sentencepiece("bpe", byte_fallback=True, **_UNCHANGED)
    marking = _sequence("normalizers", {"type": "Prepend", "prepend": "▁"}, _replace(" ", "▁"))
    tokens, files = piece_bpe(model, _ANGLED, normalizer=marking)
    old = _folder(files, "LlamaTokenizer", "llama", tokens, _ANGLED, legacy=True, **adding)
    yield "llama-old", _legacy(old)
    yield "llama-sentencepiece", _without(old, SAVED)
    marking = _METASPACE | {"prepend_scheme": "first", "split": False}
    tokens, files = piece_bpe(model, _ANGLED, pre_tokenizer=marking)
    files["generation_config.json"] = {"bos_token_id": 1, "eos_token_id": 2}
    yield (
        "llama",
        _folder(files, "LlamaTokenizer", "llama", tokens, _ANGLED, legacy=False, **adding),
    )

    roles = {f"{role}_token": f"<{role}>" for role in ("pad", "eos", "bos", "unk", "mask")}
    places = {"pad_id": 0, "eos_id": 1, "bos_id": 2, "unk_id": 3, "add_dummy_prefix": False}
    names = {"eos_piece": "<eos>", "bos_piece": "<bos>", "user_defined_symbols": "<mask>"}
    model = vocabularies.sentencepiece("bpe", byte_fallback=True, **_UNCHANGED, **places, **names)
    cutting = _split(" ", "MergedWithPrevious", kind="String")
    tokens, files = piece_bpe(model, roles, normalizer=_replace(" ", "▁"), pre_tokenizer=cutting)
    yield "gemma", _folder(files, "GemmaTokenizer", "gemma", tokens, roles, **adding)


def _unigram(model, scores, special, before, after):
    tokens = list(scores)
    rules = vocabularies.parse_sentencepiece(model).normalizer_spec.precompiled_charsmap
    cleaning = {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(rules).decode()}
    unknown = next(n for n, token in enumerate(tokens) if token in ("<unk>", "[UNK]"))
    entries = [list(entry) for entry in scores.items()]
    return tokens, _saved(
        {"type": "Unigram", "unk_id": unknown, "vocab": entries, "byte_fallback": False},
        _ids(tokens, special),
        normalizer=cleaning,
        pre_tokenizer=_sequence("pretokenizers", {"type": "WhitespaceSplit"}, _METASPACE),
        post_processor=_wrapping(tokens, before, after),
        decoder=_METASPACE,
    )


def _unigram_folders():
    model = vocabularies.sentencepiece("unigram", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    roles = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    extra = ["<extra_id_0>", "<extra_id_1>"]
    scores = _pieces(model) | dict.fromkeys(reversed(extra), 0.0)
    tokens, saved = _unigram(model, scores, [*roles.values(), *extra], [], ["</s>"])
    settings = {"extra_ids": 2, "additional_special_tokens": extra}
    files = {SAVED: saved, "spiece.model": model}
    t5 = _folder(files, "T5Tokenizer", "t5", tokens, roles, extra, **settings)
    yield "t5", t5
    yield "t5-sentencepiece", _without(t5, SAVED)
    generic = _folder({SAVED: saved}, "PreTrainedTokenizerFast", "t5", tokens, roles, extra)
    yield "generic-unigram", _without(generic, "config.json")
    tokens = list(_pieces(model))
    files = {"source.spm": model, "target.spm": model, "vocab.json": numbered(tokens)}
    yield "marian", _folder(files, "MarianTokenizer", "marian", tokens, roles)

    model = vocabularies.sentencepiece("unigram")
    scores = dict.fromkeys(["<s>", "<pad>", "</s>"], 0.0) | _pieces(model) | {"<mask>": 0.0}
    tokens, saved = _unigram(model, scores, _FAIRSEQ.values(), ["<s>"], ["</s>"])
    files = {SAVED: saved, "sentencepiece.bpe.model": model}
    yield "xlm-roberta", _folder(files, "XLMRobertaTokenizer", "xlm-roberta", tokens, _FAIRSEQ)

    places = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3, "user_defined_symbols": "[MASK]"}
    names = {"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"}
    model = vocabularies.sentencepiece("unigram", **places, **names)
    tokens, saved = _unigram(model, _pieces(model), _SQUARE.values(), ["[CLS]"], ["[SEP]"])
    saved["normalizer"] = _sequence(
        "normalizers",
        _replace(r"\s{2,}|[\n\r\t]", " ", "Regex"),
        {"type": "NFC"},
        {"type": "Strip", "strip_left": False, "strip_right": True},
    )
    saved["pre_tokenizer"] = _sequence("pretokenizers", _METASPACE)
    files = {SAVED: saved, "spm.model": model}
    yield "deberta-v2", _folder(files, "DebertaV2Tokenizer", "deberta-v2", tokens, _SQUARE)


def _letter_folders():
    tokens = ["<pad>", "<s>", "</s>", "<unk>", "|", *"etaonihsrdlTH'"]
    files, roles = {"vocab.json": numbered(tokens)}, _ANGLED | {"pad_token": "<pad>"}
    settings = {"word_delimiter_token": "|", "do_lower_case": False}
    yield "ctc", _folder(files, "Wav2Vec2CTCTokenizer", "wav2vec2", tokens, roles, **settings)
    tokens = ["<pad>", "</s>", "<unk>", *map(chr, range(256))]
    roles = _without(roles, "bos_token")
    yield "byt5", _folder({}, "ByT5Tokenizer", "t5", tokens, roles, extra_ids=0)


@cache
def sound_folders():
    """By name. They share parts, so an edit must copy what it changes."""
    folders = {
        name: folder
        for family in (
            _byte_level_folders,
            _word_end_folders,
            _word_piece_folders,
            _piece_bpe_folders,
            _unigram_folders,
            _letter_folders,
        )
        for name, folder in family()
    }
    return folders | {f"{name}-own-files": _without(folders[name], SAVED) for name in _CONVERTIBLE}


def read_folder(path):
    """A real folder's tokenizer files and configs, in the same form."""
    readers = {".json": json.loads, ".txt": bytes.decode, ".jinja": bytes.decode}
    readers |= {".codes": bytes.decode, ".model": bytes, ".spm": bytes}
    files = (file for file in sorted(path.iterdir()) if file.suffix in readers)
    return {file.name: readers[file.suffix](file.read_bytes()) for file in files}
