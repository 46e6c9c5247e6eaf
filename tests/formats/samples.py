"""A small sound file of each kind, and the way these tests read one."""

import base64
import io
import json
import re
import struct

from catalog.core.candidate import SourceFile
from catalog.core.recent import Recent
from catalog.formats.read import read_file
from tests.builders import USER_DEFINED, added_token, safetensors, sentencepiece, tokenizer_json


class CountingCache:
    def __init__(self):
        self.kept = {}
        self.decodes = 0

    @property
    def recent(self):
        """It keeps no whole file, so that each read comes as far as `fetch`."""
        return Recent()

    def fetch(self, label, raw, decode):
        key = (label, *map(bytes, raw))
        if key not in self.kept:
            # A decode within another counts as a part of that one.
            before = self.decodes
            self.kept[key] = decode()
            self.decodes = before + 1
        return self.kept[key]


def as_bytes(content):
    if not isinstance(content, bytes | str):
        content = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    return content if isinstance(content, bytes) else content.encode()


def read(usual_name, content, cache=None):
    data = as_bytes(content)
    source = SourceFile(usual_name or "loose.txt", usual_name, "memory", len(data))
    return read_file(source, io.BytesIO(data), cache or CountingCache())


def document(usual_name, content, cache=None):
    file = read(usual_name, content, cache)
    assert file.problem is None
    return file.document


def problem(usual_name, content):
    file = read(usual_name, content)
    assert file.document is None
    named = re.match(r"(?:in the header, )?line (\d+)", file.problem)
    assert file.problem_line == (named and int(named[1]))
    return file.problem


def _gguf_value(value, order):
    """The type's number, and the bytes."""
    if isinstance(value, str | bytes):
        return 8, struct.pack(order + "Q", len(as_bytes(value))) + as_bytes(value)
    if isinstance(value, list):
        items = [_gguf_value(item, order) for item in value]
        start = struct.pack(order + "IQ", items[0][0] if items else 8, len(items))
        return 9, start + b"".join(data for _, data in items)
    kind, code = {bool: (7, "?"), int: (5, "i"), float: (6, "f")}[type(value)]
    return kind, struct.pack(order + code, value)


def gguf(values, shapes=(), order="<", version=3):
    shapes = dict(shapes)
    parts = [b"GGUF", struct.pack(order + "IQQ", version, len(shapes), len(values))]
    for key, value in values.items():
        kind, data = _gguf_value(value, order)
        parts += [_gguf_value(key, order)[1], struct.pack(order + "I", kind), data]
    for name, shape in shapes.items():
        sizes = struct.pack(f"{order}I{len(shape)}QIQ", len(shape), *reversed(shape), 0, 0)
        parts += [_gguf_value(name, order)[1], sizes]
    return b"".join(parts)


def tiktoken(tokens):
    return "".join(f"{base64.b64encode(t).decode()} {rank}\n" for rank, t in enumerate(tokens))


def tekken(tokens, size, reserved, version="v7", **keys):
    config = {"default_vocab_size": size, "default_num_special_tokens": reserved}
    vocab = [
        {"rank": rank, "token_bytes": base64.b64encode(token).decode(), "token_str": None}
        for rank, token in enumerate(tokens)
    ]
    return {"config": {**config, "version": version}, "vocab": vocab, **keys}


# Each holds what some repair looks for, and must come through every repair unchanged.
AWKWARD = ["<|a|>", "| b |", "// c", "/* d */", "# e", ",}", ",]", "```", "NaN", "True", "\xa0é"]
AWKWARD += ['"', "\\", "\r\n", "\0", "\ufeff", "😀"]
PIECES = ["<unk>", "<s>", "</s>", ("<tag>", USER_DEFINED), "▁a", "b"]
GGUF_VALUES = {
    "general.architecture": "llama",
    "tokenizer.ggml.tokens": ["<s>", "<tag>", "a", "b", "ab", "[PAD5]"],
    "tokenizer.ggml.token_type": [3, 4, 1, 1, 1, 5],
    "tokenizer.ggml.scores": [0.0] * 6,
    "tokenizer.ggml.merges": ["a b"],
    "tokenizer.ggml.bos_token_id": 0,
    "tokenizer.ggml.add_bos_token": True,
    "tokenizer.chat_template": "{{ a }}",
    "tokenizer.chat_template.tools": "{{ b }}",
    "tokenizer.chat_templates": ["tools"],
}

JSON_FILES = {
    "tokenizer_config.json": {
        "added_tokens_decoder": {str(n): added_token(text) for n, text in enumerate(AWKWARD)},
        "pad_token": "<|a|>",
        "model_max_length": 512,
    },
    "special_tokens_map.json": {"pad_token": "<pad>", "additional_special_tokens": AWKWARD},
    "added_tokens.json": {text: n for n, text in enumerate(AWKWARD, 32000)},
    "tokenizer.json": tokenizer_json(["a", "b", "ab", *AWKWARD], added=["<x>"]),
    "vocab.json": {text: n for n, text in enumerate(["<unk>", "Ġa", *AWKWARD])},
    "tekken.json": tekken([b"a", b" b"], size=5, reserved=3),
    "config.json": {"model_type": "gpt2", "eos_token_id": [1, 2], "notes": AWKWARD},
    "generation_config.json": {"pad_token_id": 0, "temperature": 0.5},
    "adapter_config.json": {"base_model_name_or_path": "org/base", "r": 8},
    "chat_template.json": {"chat_template": "{{ a }} // b"},
    "model.safetensors.index.json": {"weight_map": {"wte.weight": "one.safetensors"}},
}
LINE_FILES = {
    "vocab.txt": "[PAD]\n[UNK]\n[CLS]\n|\n#\n##é\n",
    "merges.txt": "#version: 0.2\n# #\nĠ é\n| |\n",
    "qwen.tiktoken": tiktoken([b"!", b" a", b"\xff"]),
    "chat_template.jinja": "{% if a %}\n| é |\n{% endif %}\n",
}
BINARY_FILES = {
    "tokenizer.model": sentencepiece(PIECES, "BPE", normalizer=None),
    "model.safetensors": safetensors({"wte.weight": (10, 4)}),
    "model.gguf": gguf(GGUF_VALUES, {"token_embd.weight": (8, 4)}),
}
TEXTS = {name: as_bytes(content).decode() for name, content in (JSON_FILES | LINE_FILES).items()}
FILES = {name: as_bytes(content) for name, content in (TEXTS | BINARY_FILES).items()}
