"""Seeded folders of any class, with files that are missing, disagree or leave gaps."""

import random

from catalog.resolve import class_named
from catalog.resolve.classes import STANDARD_ROLES
from tests.resolve import files

WORDS = ["a", "b", "ab", "▁", "▁a", "c"]
NEW_TOKENS = ["<|im_start|>", "<|im_end|>", "[NEW]", "<tool>", "word"]
PIECES = ["<unk>", "<s>", "</s>", *WORDS, "<user>"]
# What some classes refuse to load without.
NEEDS = {
    "Marian": {
        "source.spm": files.sentencepiece(PIECES),
        "target.spm": files.sentencepiece(PIECES),
    },
    "M2M100": {"sentencepiece.bpe.model": files.sentencepiece(PIECES)},
    "Speech2Text": {"sentencepiece.bpe.model": files.sentencepiece(PIECES)},
    "Phobert": {"bpe.codes": "a b 1\n"},
    "Bertweet": {"bpe.codes": "a b 1\n"},
    "MyT5": {"byte_maps.json": {"decompose_map": {}, "merge_map": {}}},
    "RoCBert": {"word_shape.json": {}, "word_pronunciation.json": {}},
}
SETTINGS = {
    "T5": {"extra_ids": 3},
    "MT5": {"extra_ids": 3},
    "MarkupLM": {"tags_dict": {}},
    "Wav2Vec2PhonemeCTC": {"do_phonemize": False},
}


def _entries(record):
    defaults = [*record.roles.values(), *(t for t in record.additional if isinstance(t, str))]
    return list(dict.fromkeys(["a", *defaults, *WORDS, "<user>"]))


def _own_files(record, entries):
    match record.reads:
        case "vocab.json":
            merges = {"merges.txt": "#version: 0.2\na b\n"} if record.algorithm == "BPE" else {}
            return {"vocab.json": files.numbered(entries)} | merges
        case "vocab.txt" | "stripped vocab.txt":
            return {"vocab.txt": files.lines(entries)}
        case "counted vocab.txt":
            return {"vocab.txt": files.lines(f"{word} 9" for word in WORDS)}
        case "sentencepiece":
            model = files.sentencepiece(PIECES, record.algorithm or "Unigram", ["<user>"])
            return {record.vocabulary_file: model}
    return {}


def plain_folder(stem, saved=False):
    """A class's name and its vocabulary, in its own files or saved as tokenizer.json."""
    name = stem if class_named(stem) else f"{stem}Tokenizer"
    record = class_named(name)
    entries = _entries(record)
    if saved:
        folder = {"tokenizer.json": files.tokenizer_json(entries, {}, record.algorithm or "BPE")}
    else:
        folder = _own_files(record, entries) | NEEDS.get(stem, {})
    return folder | {"tokenizer_config.json": {"tokenizer_class": name} | SETTINGS.get(stem, {})}


def _some_token(rng, text):
    return files.token(text, **{flag: rng.random() < 0.4 for flag in files.FLAGS})


def _some_added(rng, entries):
    """Entries restated at their ids, then new tokens, perhaps with gaps."""
    added = {entries.index(text): _some_token(rng, text) for text in rng.sample(entries, 2)}
    number = len(entries)
    for text in rng.sample(NEW_TOKENS, rng.randrange(4)):
        number += rng.choice([0, 0, 0, 3])
        added[number] = _some_token(rng, text)
        number += 1
    return dict(sorted(added.items()))


def _some_roles(rng, texts, marker):
    roles = {}
    for role in rng.sample(STANDARD_ROLES, rng.randrange(3)):
        text = rng.choice(texts)
        old_style = {k: v for k, v in _some_token(rng, text).items() if k != "special"} | marker
        roles[f"{role}_token"] = rng.choice([text, text, text, old_style, None])
    return roles


def random_folder(seed, stems):
    rng = random.Random(seed)
    stem = rng.choice(stems)
    folder = plain_folder(stem)
    config = folder["tokenizer_config.json"]
    record = class_named(config["tokenizer_class"])
    entries = _entries(record)
    saved = record.backend == "generic" or (record.backend == "rust" and rng.random() < 0.6)
    if not saved and record.reads == "sentencepiece":
        entries = PIECES
    added = _some_added(rng, entries)
    if saved:
        padding = {"strategy": "BatchLongest", "direction": "Left", "pad_to_multiple_of": None}
        padding |= {"pad_id": 1, "pad_type_id": 0, "pad_token": rng.choice([*entries, "[P]"])}
        folder["tokenizer.json"] = files.tokenizer_json(
            entries, added, record.algorithm or "BPE", padding=rng.choice([None, None, padding])
        )
    if rng.random() < 0.5:
        declared = {n: rng.choice([t, t, _some_token(rng, t["content"])]) for n, t in added.items()}
        config["added_tokens_decoder"] = files.decoder(declared)
    if rng.random() < 0.5:
        older = rng.choice([added, added, _some_added(rng, entries)])
        folder["added_tokens.json"] = {
            t["content"]: n for n, t in older.items() if n >= len(entries)
        }
    texts = [*entries, *NEW_TOKENS]
    config |= _some_roles(rng, texts, {"__type": "AddedToken"})
    if rng.random() < 0.5:
        folder["special_tokens_map.json"] = _some_roles(rng, texts, {})
    if rng.random() < 0.3:
        config["additional_special_tokens"] = rng.sample(texts, 2)
    if rng.random() < 0.2:
        config["extra_special_tokens"] = {"image_token": rng.choice(texts)}
    if rng.random() < 0.3:
        config[rng.choice(["model_max_length", "max_len"])] = rng.choice([77, None, int(1e30)])
    return folder
