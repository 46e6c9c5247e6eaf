"""A small sound GGUF file of each kind of vocabulary, as keys that a test can edit."""

import struct
from typing import Any, NamedTuple

from catalog.core.spelling import spell_bytes

PREFIX = "tokenizer.ggml."
NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
_CODES = {
    "u8": (0, "B"),
    "u32": (4, "I"),
    "i32": (5, "i"),
    "f32": (6, "f"),
    "bool": (7, "?"),
    "string": (8, None),
    "u64": (10, "Q"),
}
_USUAL_TYPES = {bool: "bool", int: "u32", float: "f32", str: "string", bytes: "string"}
TEMPLATE = (
    "{% for m in messages %}<turn>{{ m.content }}<|im_end|>{% endfor %}"
    "{% if add_generation_prompt %}<turn>{% endif %}"
)


class As(NamedTuple):
    """A value, or the items of a list, in another type than the usual one."""

    type: str
    value: Any


def _packed(value, type_name):
    if type_name != "string":
        return struct.pack("<" + _CODES[type_name][1], value)
    data = value if isinstance(value, bytes) else value.encode()
    return struct.pack("<Q", len(data)) + data


def _typed(value):
    type_name, value = value if isinstance(value, As) else (None, value)
    if not isinstance(value, list):
        type_name = type_name or _USUAL_TYPES[type(value)]
        return struct.pack("<I", _CODES[type_name][0]) + _packed(value, type_name)
    type_name = type_name or _USUAL_TYPES[type(value[0]) if value else str].replace("u32", "i32")
    items = b"".join(_packed(item, type_name) for item in value)
    return struct.pack("<IIQ", 9, _CODES[type_name][0], len(value)) + items


def write(path, keys, again=()):
    """A key is under `tokenizer.ggml.` unless it starts with `general.`, `tokenizer.` or `llama.`.

    One whose value is None is left out, and those in `again` are written twice.
    """
    names = [name for name in (*keys, *again) if keys[name] is not None]
    data = b"GGUF" + struct.pack("<IQQ", 3, 0, len(names))
    for name in names:
        whole = name if name.startswith(("general.", "tokenizer.", "llama.")) else PREFIX + name
        data += _packed(whole, "string") + _typed(keys[name])
    path.write_bytes(data + bytes(-len(data) % 32))
    return path


def appended(keys, tokens):
    """With more tokens, which are given with their types."""
    grown = {"tokens": [*keys["tokens"], *tokens]}
    grown["token_type"] = [*keys["token_type"], *tokens.values()]
    if "scores" in keys:
        grown["scores"] = keys["scores"] + [-1000.0] * len(tokens)
    return keys | grown


def with_item(keys, name, at, value):
    return keys | {name: [*keys[name][:at], value, *keys[name][at + 1 :]]}


def retyped(keys, token, token_type):
    return with_item(keys, "token_type", keys["tokens"].index(token), token_type)


def _file(kind, *groups, scored=False, **keys):
    types = {token: token_type for tokens, token_type in groups for token in tokens}
    types |= {"<|im_end|>": CONTROL, "<turn>": CONTROL, "<mask>": CONTROL, "<tag>": USER_DEFINED}
    made = {"general.architecture": "llama", "general.name": "tiny", "model": kind}
    made |= {"tokens": list(types), "token_type": list(types.values())}
    if scored:
        made["scores"] = [-1.0 - number / 100 for number in range(len(types))]
    return made | keys | {"tokenizer.chat_template": TEMPLATE}


def _charsmap():
    """A double-array trie with one entry, which turns `A` into `a`."""
    units = [0] * 1024
    units[0] = 256 << 10
    units[256 ^ ord("A")] = ord("A") | 1 << 8 | (256 ^ ord("A") ^ 512) << 10
    units[512] = 1 << 31
    return As("u8", list(struct.pack("<1025I", 4096, *units) + b"a\0"))


def sound_files():
    byte_tokens = [f"<0x{byte:02X}>" for byte in range(256)], BYTE
    letters = [spell_bytes(bytes([byte])) for byte in range(256)]
    joined = ["ab", "bc", "12"]
    pieces = [*"▁abc12", *joined, "▁a", "▁▁"], NORMAL
    merges = ["a b", "b c", "1 2"]
    unk, ends = (["<unk>"], UNKNOWN), (["<s>", "</s>"], CONTROL)
    ids = {"unknown_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    escaped = [repr(bytes([byte]))[2:-1] for byte in range(256)]
    return {
        "llama": _file("llama", unk, ends, byte_tokens, pieces, scored=True, pre="default", **ids),
        "gpt2": _file(
            "gpt2",
            (["<s>", "<|endoftext|>"], CONTROL),
            ([*letters, *joined, "Ġa"], NORMAL),
            pre="llama-bpe",
            merges=[*merges, "Ġ a"],
            bos_token_id=0,
            eos_token_id=1,
        ),
        "gemma4": _file("gemma4", unk, ends, byte_tokens, pieces, merges=[*merges, "▁ a"], **ids),
        "t5": _file(
            "t5",
            (["<pad>", "</s>"], CONTROL),
            unk,
            pieces,
            scored=True,
            add_space_prefix=True,
            precompiled_charsmap=_charsmap(),
            eos_token_id=1,
            unknown_token_id=2,
        ),
        "bert": _file(
            "bert",
            (["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"], CONTROL),
            (["▁a", "▁b", "▁ab", "▁1", "b", "c", "2"], NORMAL),
            token_type_count=2,
            unknown_token_id=1,
            bos_token_id=2,
            seperator_token_id=3,
            mask_token_id=4,
        ),
        "rwkv": _file("rwkv", (["<s>"], CONTROL), ([*escaped, *joined], NORMAL), eos_token_id=0),
        "plamo2": _file(
            "plamo2",
            unk,
            (["<|plamo:bos|>", "<|plamo:eos|>", "<|plamo:pad|>"], CONTROL),
            byte_tokens,
            ([*" abc12", *joined], NORMAL),
            scored=True,
        ),
    }


SOUND = sound_files()
