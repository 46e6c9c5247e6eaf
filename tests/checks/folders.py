"""Tiny sound models, as a mapping from file name to content, for the tests to break."""

import json
import struct

TOKENIZER = "tokenizer.json"
SETTINGS = "tokenizer_config.json"
ROLE_MAP = "special_tokens_map.json"
LEGACY = "added_tokens.json"
CONFIG = "config.json"
GENERATION = "generation_config.json"

BASE = ["<unk>", "<s>", "</s>", "<pad>", "a", "b", "ab", "▁"]
TURN_TOKENS = {"<|turn_start|>": 8, "<|turn_end|>": 9}
TEMPLATE = (
    "{% for m in messages %}<|turn_start|>{{ m.role }}\n{{ m.content }}"
    "{% if m.tool_calls %}{{ m.tool_calls | tojson }}{% endif %}<|turn_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|turn_start|>assistant\n{% endif %}"
)
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'5e' * 32}\nsize 499723\n"
CUSTOM_CODE = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": ["own.Own", None]}}
ABSENT = object()


def numbered(tokens):
    return {token: token_id for token_id, token in enumerate(tokens)}


def flags(content, **changes):
    off = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {"content": content, **off, "special": True, **changes}


def role_object(content, **changes):
    return {"__type": "AddedToken", **flags(content, **changes)}


def decoder(ids, **changes):
    return {str(token_id): flags(token, **changes) for token, token_id in ids.items()}


def added(ids, **changes):
    return [{"id": token_id, **flags(token, **changes)} for token, token_id in ids.items()]


def bpe(ids):
    return {"type": "BPE", "vocab": ids, "merges": []}


def changed(content, changes):
    if changes is ABSENT or not isinstance(changes, dict):
        return changes
    return {key: value for key, value in {**content, **changes}.items() if value is not ABSENT}


def decoder_model(tokenizer=None, settings=None, config=None, files=None):
    """A Llama-like model. Each argument has keys to change, or is the file's whole content."""
    return {
        TOKENIZER: changed(
            {"version": "1.0", "added_tokens": [], "model": bpe(numbered(BASE))}, tokenizer or {}
        ),
        SETTINGS: changed(
            {
                "tokenizer_class": "PreTrainedTokenizerFast",
                "model_max_length": 64,
                **{f"{role}_token": BASE[i] for i, role in enumerate(["unk", "bos", "eos", "pad"])},
            },
            settings or {},
        ),
        CONFIG: changed(
            {
                "model_type": "llama",
                "vocab_size": len(BASE),
                "max_position_embeddings": 64,
                "bos_token_id": 1,
                "eos_token_id": 2,
                "pad_token_id": 3,
            },
            config or {},
        ),
        **(files or {}),
    }


def chat_model(template=TEMPLATE, stop=(2, 9), tokenizer=None, settings=None, **rest):
    return decoder_model(
        tokenizer=changed({"added_tokens": added(TURN_TOKENS)}, tokenizer or {}),
        settings={"chat_template": template, **(settings or {})},
        config={"vocab_size": 12, **rest.get("config", {})},
        files={GENERATION: {"eos_token_id": stop}, **rest.get("files", {})},
    )


def bert_model(settings=None, config=None, files=None):
    return {
        "vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n##b\n",
        SETTINGS: changed(
            {"tokenizer_class": "BertTokenizer", "model_max_length": 64}, settings or {}
        ),
        CONFIG: changed(
            {"model_type": "bert", "vocab_size": 7, "max_position_embeddings": 64}, config or {}
        ),
        **(files or {}),
    }


def gpt2_model(settings=None, config=None, files=None):
    return {
        "vocab.json": numbered(["a", "b", "ab", "Ġ", "<|endoftext|>"]),
        "merges.txt": "#version: 0.2\na b\n",
        SETTINGS: changed(
            {"tokenizer_class": "GPT2Tokenizer", "model_max_length": 64}, settings or {}
        ),
        CONFIG: changed({"model_type": "gpt2", "vocab_size": 5, "n_positions": 64}, config or {}),
        **(files or {}),
    }


def ctc_model(files=None):
    roles = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}
    return {
        "vocab.json": numbered(["<pad>", "<unk>", "|", "a"]),
        SETTINGS: {"tokenizer_class": "Wav2Vec2CTCTokenizer", **roles},
        CONFIG: {"model_type": "wav2vec2", "vocab_size": 4, "bos_token_id": 1, "eos_token_id": 2},
        **(files or {}),
    }


def safetensors(rows):
    tensor = {"dtype": "U8", "shape": [rows, 1], "data_offsets": [0, rows]}
    header = json.dumps({"model.embed_tokens.weight": tensor}).encode()
    return struct.pack("<Q", len(header)) + header + bytes(rows)


def gguf(**keys):
    """A vocabulary-only GGUF file. The keys go under `tokenizer.`, with `__` for a dot."""

    def text(value):
        return struct.pack("<Q", len(value.encode())) + value.encode()

    def typed(value):
        if isinstance(value, list):
            return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(text, value))
        if isinstance(value, str):
            return struct.pack("<I", 8) + text(value)
        return struct.pack("<I?", 7, value) if value is True else struct.pack("<II", 4, value)

    keys = {"ggml__model": "llama", "ggml__tokens": BASE, **keys}
    pairs = [text(f"tokenizer.{key.replace('__', '.')}") + typed(v) for key, v in keys.items()]
    return {"model.gguf": b"GGUF" + struct.pack("<IQQ", 3, 0, len(pairs)) + b"".join(pairs)}


def write_folder(folder, files):
    for name, content in files.items():
        if content is ABSENT:
            continue
        text = json.dumps(content) if isinstance(content, dict | list) else content
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder
