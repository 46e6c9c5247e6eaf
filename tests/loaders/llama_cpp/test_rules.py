"""The rules about GGUF files. Each fault gives one finding, and its sound neighbour none."""

import subprocess

import pytest

from catalog import Catalog
from tests.loaders.llama_cpp.files import (
    BYTE,
    NORMAL,
    SOUND,
    USER_DEFINED,
    As,
    appended,
    retyped,
    with_item,
    write,
)
from tests.loaders.llama_cpp.referee import PROGRAM, encode, needs_llama_cpp

LLAMA, GPT2, T5, BERT = (SOUND[kind] for kind in ("llama", "gpt2", "t5", "bert"))
SMALL = T5 | {"model": "llama"}
TEMPLATE = "tokenizer.chat_template"
CHAT = LLAMA[TEMPLATE]


def without(keys, token):
    return with_item(keys, "tokens", keys["tokens"].index(token), "other")


UNUSABLE = {
    "no kind": (LLAMA | {"model": None}, "tokenizer.ggml.model is missing"),
    "no tokens": (LLAMA | {"tokens": None}, "tokenizer.ggml.tokens is missing"),
    "no merges": (GPT2 | {"merges": None}, "tokenizer.ggml.merges is missing"),
    "a repeat": (appended(LLAMA, {"ab": NORMAL}), "ab at both id 265 and id 274"),
    "a repeat up to a NUL": (appended(LLAMA, {"ab\0c": NORMAL}), "a NUL ends a token"),
    "a signed id": (LLAMA | {"eos_token_id": As("i32", 2)}, "has type i32, not u32"),
    "few scores": (LLAMA | {"scores": [0.0]}, "1 item for 274 tokens"),
    "no bos to add": (T5 | {"add_bos_token": True}, "bos is to be added"),
    "a default past the end": (BERT | {"mask_token_id": None}, "default of 103"),
    "a byte in WordPiece": (retyped(BERT, "▁ab", BYTE), "the type BYTE"),
    "no byte in plamo2": (without(SOUND["plamo2"], "<0xFF>"), "<0xFF>"),
    "not Phi-3": (LLAMA | {"general.name": "My Phi-3"}, "<|endoftext|>"),
    "a short charsmap": (T5 | {"precompiled_charsmap": As("u8", [9, 0, 0, 0, 0])}, "cut short"),
}
FAULTS = {
    **{name: (keys, "gguf-unusable", "error", says) for name, (keys, says) in UNUSABLE.items()},
    "empty merges": (GPT2 | {"merges": []}, "gguf-unusable", "error", "letter by letter"),
    "a new kind": (LLAMA | {"model": "newer"}, "gguf-unknown-tokenizer", "error", '"newer"'),
    "a new pre": (GPT2 | {"pre": "newer"}, "gguf-unknown-tokenizer", "error", '"newer"'),
    "a recent pre": (GPT2 | {"pre": "glm5"}, "gguf-unknown-tokenizer", "info", "b9222"),
    "no pre": (GPT2 | {"pre": None}, "gguf-pre-tokenizer-missing", "warning", "default regex"),
    "a plain marker": (
        retyped(GPT2, "<turn>", NORMAL),
        "gguf-marker-not-special",
        "error",
        "<turn>",
    ),
    "a plain bos": (
        retyped(LLAMA, "<s>", NORMAL)
        | {"add_bos_token": False, TEMPLATE: "{{ bos_token }}" + CHAT},
        *("gguf-marker-not-special", "error", "<s>"),
    ),
    "a plain byte": (retyped(LLAMA, "<0x0A>", NORMAL), "gguf-bytes-mistyped", "warning", "<0x0A>"),
    "eos after a prompt": (
        LLAMA | {"add_eos_token": True},
        "prompt-ends-with-eos",
        "warning",
        "</s>",
    ),
    "eos under a name of llama.cpp's": (
        LLAMA | {"general.architecture": "qwen3moe", "add_eos_token": True},
        *("prompt-ends-with-eos", "warning", "</s>"),
    ),
    "Gemma without bos": (
        LLAMA | {"general.architecture": "gemma2", "add_bos_token": False, TEMPLATE: None},
        *("bos-never-added", "warning", "In llama.cpp"),
    ),
    "a byte short": (without(LLAMA, "<0xF0>"), "gguf-bytes-missing", "error", "0xF0"),
    "rwkv a byte short": (without(SOUND["rwkv"], "\\n"), "gguf-bytes-missing", "error", "0x0A"),
    "no line break": (SMALL, "gguf-bytes-missing", "error", "0x00"),
    "a small alphabet": (appended(SMALL, {"<0x0A>": BYTE}), "gguf-bytes-missing", "info", "0x00"),
    "no eos": (GPT2 | {"eos_token_id": None}, "gguf-default-id", "warning", "id 11"),
}
NEIGHBOURS = {
    **SOUND,
    "kimi-k2 needs no merges": GPT2 | {"merges": None, "pre": "kimi-k2"},
    "tokens that decode alike": appended(LLAMA, {" a": NORMAL}),
    "two empty tokens": appended(appended(LLAMA, {"": NORMAL}), {"": NORMAL}),
    "a pre that is not obeyed": LLAMA | {"pre": "newer"},
    "the default pre by name": GPT2 | {"pre": "default"},
    "a user-defined marker": retyped(GPT2, "<turn>", USER_DEFINED),
    "a marker known by its text": retyped(GPT2, "<|im_end|>", NORMAL),
    "a marker that merging makes": appended(LLAMA, dict.fromkeys(["<b", "<b>"], NORMAL))
    | {TEMPLATE: "<b>" + CHAT},
    "a byte that UTF-8 lacks": without(LLAMA, "<0xFF>"),
    "a byte that is a letter": without(LLAMA, "<0x61>"),
    "eos after a text to embed": LLAMA | {"add_eos_token": True, "llama.pooling_type": 3},
    "a default that fits": LLAMA | {"eos_token_id": None},
}


def findings(keys, tmp_path):
    found = Catalog().check(write(tmp_path / "model.gguf", keys))
    return [f for f in found if f.rule.startswith("gguf-") or f.severity != "info"]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_gives_one_finding(name, tmp_path):
    keys, rule, severity, says = FAULTS[name]
    [found] = findings(keys, tmp_path)
    assert (found.rule, found.severity) == (rule, severity)
    assert says in found.message


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_sound_file_gives_none(name, tmp_path):
    assert findings(NEIGHBOURS[name], tmp_path) == []


@needs_llama_cpp
@pytest.mark.parametrize("name", [*UNUSABLE, "a byte short", *NEIGHBOURS])
def test_llama_cpp_fails_on_the_same_files(name, tmp_path):
    keys = NEIGHBOURS[name] if name in NEIGHBOURS else FAULTS[name][0]
    answer = encode(write(tmp_path / "model.gguf", keys), "a 😀")
    assert (answer.ids is not None) == (name in NEIGHBOURS)


@needs_llama_cpp
@pytest.mark.parametrize(("kind", "printed"), [(BYTE, "'\n'"), (NORMAL, "'<0x0A>'")])
def test_llama_cpp_prints_the_name_of_a_mistyped_byte(kind, printed, tmp_path):
    path = write(tmp_path / "model.gguf", retyped(LLAMA, "<0x0A>", kind))
    command = [PROGRAM, "--model", path, "--stdin", "--no-escape"]
    assert printed in subprocess.run(command, input="a\nb", capture_output=True, text=True).stdout
