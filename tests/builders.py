"""Small model folders for tests."""

import json
import struct

WORDS = ["<unk>", "<s>", "</s>", "<pad>", "a", "b", "ab", "Ġhello", "hello"]
ROLES = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}
NORMAL, UNKNOWN, CONTROL, USER_DEFINED = 1, 2, 3, 4
_PIECE_TYPES = {"<unk>": UNKNOWN, "<s>": CONTROL, "</s>": CONTROL, "<pad>": CONTROL}
_TRAINER_FIELDS = {
    "model_type": 3,
    "byte_fallback": 35,
    "unk_id": 40,
    "bos_id": 41,
    "eos_id": 42,
    "pad_id": 43,
}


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


def sentencepiece(
    pieces=("<unk>", "<s>", "</s>", "a", "b", "▁"),
    algorithm="Unigram",
    normalizer=b"identity",
    **trainer,
):
    """Return a SentencePiece model. A piece is its text, or a pair of its text and its type.

    The tokens of ROLES get their usual types and roles. `trainer` overrides the trainer's settings.
    """
    typed = [p if isinstance(p, tuple) else (p, _PIECE_TYPES.get(p, NORMAL)) for p in pieces]
    ids = {text: number for number, (text, _) in enumerate(typed)}
    role_ids = {key.replace("token", "id"): ids.get(text, -1) for key, text in ROLES.items()}
    settings = {"model_type": 1 if algorithm == "Unigram" else 2, **role_ids, **trainer}
    score = b"\x15" + struct.pack("<f", -1.5)
    fields = [
        protobuf_field(
            1,
            protobuf_field(1, text) + score + (protobuf_field(3, kind) if kind != NORMAL else b""),
        )
        for text, kind in typed
    ]
    fields.append(
        protobuf_field(
            2, b"".join(protobuf_field(_TRAINER_FIELDS[k], v) for k, v in settings.items())
        )
    )
    if normalizer:
        fields.append(protobuf_field(3, protobuf_field(1, normalizer)))
    return b"".join(fields)


def protobuf_field(number, value):
    """Encode one field of a protobuf message."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number >> 7)


def lfs_pointer(size=123_456):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{'5e' * 32}\nsize {size}\n"


def rows(catalog, query, **parameters):
    """A query's answer as a list of tuples."""
    return [tuple(row) for row in catalog.sql(query, parameters)]
