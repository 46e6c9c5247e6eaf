"""Seeded folders of any class, with files that are missing, disagree or leave gaps.

None of them makes transformers 5 lose or invent a token or role. Where it does, the catalog departs
from it on purpose, and test_departures.py has those folders.
"""

import random

from catalog.core.tokenizer import STANDARD_ROLES
from catalog.loaders.classes import class_named
from tests.builders import USER_DEFINED, added_token, sentencepiece
from tests.formats.samples import tiktoken
from tests.loaders import files
from tests.loaders.files import CONFIG
from tests.loaders.referee import FLAGS

WORDS = ["a", "b", "ab", "▁", "▁a", "c"]
NEW_TOKENS = ["<|im_start|>", "<|im_end|>", "[NEW]", "<tool>", "word"]
PIECES = ["<unk>", "<s>", "</s>", *WORDS, "<user>"]
_SPLITTER = sentencepiece(PIECES)
# What some classes refuse to load without.
_NEEDED_FILES = {
    "Marian": {"source.spm": _SPLITTER, "target.spm": _SPLITTER},
    "M2M100": {"sentencepiece.bpe.model": _SPLITTER},
    "Speech2Text": {"sentencepiece.bpe.model": _SPLITTER},
    "Phobert": {"bpe.codes": "a b 1\n"},
    "Bertweet": {"bpe.codes": "a b 1\n"},
    "MyT5": {"byte_maps.json": {"decompose_map": {}, "merge_map": {}}},
    "RoCBert": {"word_shape.json": {}, "word_pronunciation.json": {}},
    "GPTNeoXJapanese": {"emoji.json": {}},
}
_NEEDED_SETTINGS = {
    "T5": {"extra_ids": 3},
    "MarkupLM": {"tags_dict": {}},
    "Wav2Vec2PhonemeCTC": {"do_phonemize": False},
}
_MODEL_TYPES = {
    "Bert": "bert",
    "GPT2": "gpt2",
    "Gemma": "gemma2",
    "Qwen2": "qwen3",
    "Roberta": "bart",
    "T5": "t5",
    "Wav2Vec2CTC": "hubert",
    "XLMRoberta": "xlm-roberta",
}


def _record(stem):
    return class_named(f"{stem}Tokenizer")


def _entries(record):
    """A vocabulary that has the class's default tokens."""
    defaults = [*record.roles.values(), *(t for t in record.additional if isinstance(t, str))]
    return list(dict.fromkeys(["a", *defaults, *WORDS, "<user>"]))


def _pieces(record):
    """With the tokens that version 5 would otherwise invent."""
    return [*PIECES, *(record.roles[role] for role in sorted(record.new_roles))]


def _own_files(record):
    match record.reads:
        case "vocab.json":
            merges = {"merges.txt": "#version: 0.2\na b\n"} if record.algorithm == "BPE" else {}
            return {"vocab.json": files.numbered(_entries(record))} | merges
        case "vocab.txt" | "stripped vocab.txt":
            return {"vocab.txt": files.lines(_entries(record))}
        case "counted vocab.txt":
            return {"vocab.txt": files.lines(f"{word} 9" for word in WORDS)}
        case "sentencepiece":
            typed = [(p, USER_DEFINED) if p == "<user>" else p for p in _pieces(record)]
            model = sentencepiece(typed, record.algorithm or "Unigram")
            return {record.vocabulary_file: model}
    return {}


def _saved(record, added=None, **parts):
    algorithm = record.algorithm or "BPE"
    return {"tokenizer.json": files.tokenizer_json(_entries(record), added, algorithm, **parts)}


def plain_folder(stem, saved=False):
    """A class's name and its vocabulary, in its own files or saved as tokenizer.json."""
    record = _record(stem)
    folder = _saved(record) if saved else _own_files(record) | _NEEDED_FILES.get(stem, {})
    return folder | {
        CONFIG: {"tokenizer_class": f"{stem}Tokenizer"} | _NEEDED_SETTINGS.get(stem, {})
    }


def _some_token(rng, text):
    return added_token(text, **{flag: rng.random() < 0.4 for flag in FLAGS})


def _some_added(rng, entries):
    """Entries restated at their ids, then new tokens, perhaps with gaps."""
    added = {entries.index(text): _some_token(rng, text) for text in rng.sample(entries, 2)}
    number = len(entries)
    for text in rng.sample(NEW_TOKENS, rng.randrange(4)):
        number += rng.choice([0, 0, 0, 3])
        added[number] = _some_token(rng, text)
        number += 1
    return dict(sorted(added.items()))


def _some_roles(rng, roles, texts, marker):
    """Each is a string, an object as old versions wrote it, or null."""
    written = {}
    for role in rng.sample(roles, rng.randrange(min(3, len(roles) + 1))):
        text = rng.choice(texts)
        old_style = {k: v for k, v in _some_token(rng, text).items() if k != "special"} | marker
        written[f"{role}_token"] = rng.choice([text, text, text, old_style, None])
    return written


def _declare(rng, folder, entries, added):
    """List the added tokens again in other files, not always alike."""
    if rng.random() < 0.5:
        declared = {n: rng.choice([t, t, _some_token(rng, t["content"])]) for n, t in added.items()}
        folder[CONFIG]["added_tokens_decoder"] = files.decoder(declared)
    if rng.random() < 0.5:
        older = rng.choice([added, added, _some_added(rng, entries)])
        folder["added_tokens.json"] = {
            t["content"]: n for n, t in older.items() if n >= len(entries)
        }


def _name_tokens(rng, folder, record, texts):
    config = folder[CONFIG]
    is_converted = "tokenizer.json" not in folder
    # Version 5 puts these roles' tokens in the place of the class's first entries.
    roles = () if is_converted and record.layout.head else STANDARD_ROLES
    config |= _some_roles(rng, roles, texts, {"__type": "AddedToken"})
    if rng.random() < 0.5:
        folder["special_tokens_map.json"] = _some_roles(rng, roles, texts, {})
    # A written list takes the place of the class's own, and of the control pieces.
    has_own_list = record.additional or (is_converted and record.reads == "sentencepiece")
    if rng.random() < 0.4 and not has_own_list:
        key = rng.choice(["additional_special_tokens", "extra_special_tokens"])
        config[key] = rng.sample(texts, 2)
    elif rng.random() < 0.3:
        own_role = {"image_token": rng.choice(texts)}
        config |= rng.choice([own_role, {"extra_special_tokens": own_role}])


def _name_class(rng, folder, stem):
    """Leave the class to config.json, now and then."""
    way = rng.choice(["declared", "declared", "model config", "model type", "no config"])
    if way == "declared" or stem not in _MODEL_TYPES:
        return
    declared = {"tokenizer_class": folder[CONFIG].pop("tokenizer_class")}
    folder["config.json"] = {"model_type": _MODEL_TYPES[stem]}
    if way == "model config":
        folder["config.json"] |= declared
    elif way == "no config":
        del folder[CONFIG]


def random_folder(seed, stem):
    rng = random.Random(f"{stem} {seed}")
    record, folder = _record(stem), plain_folder(stem)
    saved = record.backend == "generic" or (record.backend == "rust" and rng.random() < 0.6)
    entries = _pieces(record) if record.reads == "sentencepiece" and not saved else _entries(record)
    added = _some_added(rng, entries)
    if saved:
        padding = rng.choice([None, None, files.padding(rng.choice([*entries, "[P]"]))])
        folder = rng.choice([folder, {CONFIG: folder[CONFIG]}])
        folder |= _saved(record, added, padding=padding)
    _declare(rng, folder, entries, added)
    _name_tokens(rng, folder, record, [*entries, *NEW_TOKENS])
    if rng.random() < 0.3:
        key = rng.choice(["model_max_length", "max_len"])
        folder[CONFIG][key] = rng.choice([77, 77.0, None, int(1e30)])
    _name_class(rng, folder, stem)
    return folder


def converted_folder(seed):
    """For the generic class, with a file that it has to convert."""
    rng = random.Random(seed)
    config = {"tokenizer_class": "PreTrainedTokenizerFast"}
    if rng.random() < 0.5:
        entries, model = PIECES, sentencepiece(PIECES, "BPE")
    else:
        ranked = [bytes([byte]) for byte in range(256)]
        entries, model = ranked, tiktoken(ranked)
    start = len(entries) + rng.choice([0, 2])
    added = dict(enumerate(rng.sample(NEW_TOKENS, rng.randrange(3)), start))
    config |= {"added_tokens_decoder": files.decoder(added), "eos_token": rng.choice(NEW_TOKENS)}
    return {CONFIG: config, "tokenizer.model": model}
