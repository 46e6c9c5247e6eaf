"""Small model folders for tests."""

import json
import struct

WORDS = ["<unk>", "<s>", "</s>", "<pad>", "a", "b", "ab", "Ġhello", "hello"]
ROLES = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}


def write_files(folder, files):
    """Write bytes and text as they are, and anything else as JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if not isinstance(content, bytes | str):
            content = json.dumps(content, indent=2, ensure_ascii=False)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def added_token(content, **flags):
    plain = dict.fromkeys(["lstrip", "rstrip", "normalized", "single_word"], False)
    return {"content": content, "special": True, **plain, **flags}


def tokenizer_json(words=WORDS, added=(), merges=("a b",), **keys):
    """A byte-level BPE tokenizer whose added tokens follow its words."""
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [
            {"id": token_id, **added_token(token)}
            for token_id, token in enumerate(added, len(words))
        ],
        "normalizer": None,
        "pre_tokenizer": byte_level,
        "post_processor": None,
        "decoder": byte_level,
        "model": {
            "type": "BPE",
            "vocab": {word: token_id for token_id, word in enumerate(words)},
            "merges": list(merges),
        },
        **keys,
    }


def write_model(folder, words=WORDS, added=(), config=None, merges=("a b",), **settings):
    """A sound, complete model. `settings` go into tokenizer_config.json."""
    files = {
        "tokenizer.json": tokenizer_json(words, added, merges),
        "tokenizer_config.json": {
            "tokenizer_class": "PreTrainedTokenizerFast",
            **ROLES,
            **settings,
        },
    }
    if config is not None:
        files["config.json"] = config
    return write_files(folder, files)


def safetensors(shapes):
    """A weight file that has a header and no data."""
    header = json.dumps(
        {
            name: {"dtype": "F32", "shape": list(shape), "data_offsets": [0, 0]}
            for name, shape in shapes.items()
        }
    ).encode()
    return struct.pack("<Q", len(header)) + header


def lfs_pointer(size=123_456):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{'5e' * 32}\nsize {size}\n"


def rows(catalog, query, **parameters):
    """A query's answer as a list of tuples."""
    return [tuple(row) for row in catalog.sql(query, parameters)]
