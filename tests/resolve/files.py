"""Writing tiny tokenizer files."""

import base64
import json
import struct

FLAGS = ("special", "lstrip", "rstrip", "normalized", "single_word")
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 4000\n"
NORMAL, UNKNOWN, CONTROL, USER_DEFINED = 1, 2, 3, 4


def write_folder(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def token(content, **flags):
    """An added token with all its flags: special unless told otherwise."""
    return {"content": content} | dict.fromkeys(FLAGS, False) | {"special": True} | flags


def decoder(tokens):
    """`added_tokens_decoder` from a map of ids to texts or tokens."""
    return {
        str(n): token(entry) if isinstance(entry, str) else entry for n, entry in tokens.items()
    }


def numbered(tokens):
    return {text: number for number, text in enumerate(tokens)}


def lines(tokens):
    return "".join(f"{text}\n" for text in tokens)


def tokenizer_json(tokens, added=None, algorithm="BPE", **parts):
    models = {
        "BPE": {"vocab": numbered(tokens), "merges": []},
        "Unigram": {"vocab": [[text, 0.0] for text in tokens], "unk_id": 0},
        "WordPiece": {
            "vocab": numbered(tokens),
            "unk_token": tokens[0],
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    return {
        "version": "1.0",
        "added_tokens": [{"id": int(n)} | entry for n, entry in decoder(added or {}).items()],
        "model": {"type": algorithm} | models[algorithm],
        **dict.fromkeys(("normalizer", "pre_tokenizer", "post_processor", "decoder")),
        **parts,
    }


def _varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number // 128)


def _number(field, value):
    return _varint(field * 8) + _varint(value)


def _nested(field, data):
    return _varint(field * 8 + 2) + _varint(len(data)) + data


def sentencepiece(pieces, algorithm="Unigram", user_defined=()):
    """A model in which `<unk>` is the unknown piece, and `<s>`, `</s>` and `<pad>` are control."""
    kinds = dict.fromkeys(("<s>", "</s>", "<pad>"), CONTROL) | {"<unk>": UNKNOWN}
    kinds |= dict.fromkeys(user_defined, USER_DEFINED)
    score = b"\x15" + struct.pack("<f", 0)
    entries = [
        _nested(1, _nested(1, text.encode()) + score + _number(3, kinds.get(text, NORMAL)))
        for text in pieces
    ]
    trainer = _number(3, 1 if algorithm == "Unigram" else 2)
    for field, text in enumerate(("<unk>", "<s>", "</s>", "<pad>"), 40):
        trainer += _number(field, pieces.index(text) if text in pieces else -1)
    return b"".join(entries) + _nested(2, trainer) + _nested(3, _nested(1, b"identity"))


def tiktoken(tokens):
    return lines(f"{base64.b64encode(data).decode()} {rank}" for rank, data in enumerate(tokens))
