"""Which differences between two GGUF files keep them from being called alike."""

import pytest

from tests.loaders.llama_cpp.files import (
    CONTROL,
    SOUND,
    UNUSED,
    USER_DEFINED,
    appended,
    retyped,
    with_item,
    write,
)

LLAMA, GPT2, T5, BERT = (SOUND[kind] for kind in ("llama", "gpt2", "t5", "bert"))
PHI = appended(LLAMA, {"<|endoftext|>": CONTROL})
UNLIKE = {
    "a score": (LLAMA, with_item(LLAMA, "scores", LLAMA["tokens"].index("ab"), -99.0)),
    "the pre-tokenizer": (GPT2, GPT2 | {"pre": "qwen2"}),
    "the space prefix": (LLAMA, LLAMA | {"add_space_prefix": False}),
    "a type that Unigram reads": (T5, retyped(T5, "ab", UNUSED)),
    "control or user-defined": (GPT2, retyped(GPT2, "<tag>", CONTROL)),
    "the character map": (T5, T5 | {"precompiled_charsmap": None}),
    "the unk id": (BERT, BERT | {"unknown_token_id": 0}),
    "a name that strips spaces": (PHI, PHI | {"general.name": "Phi-3 mini"}),
    "an unknown key": (GPT2, GPT2 | {"newer": [0] * 5000}),
    "a long unknown array": (GPT2 | {"newer": [0] * 5000}, GPT2 | {"newer": [1] * 5000}),
    "an unknown kind": (LLAMA | {"model": "newer"}, LLAMA | {"model": "newer"}),
    "a known and an unknown kind": (LLAMA, LLAMA | {"model": "newer"}),
    "a token that a NUL cuts short": (BERT, appended(BERT, {"a\0b": CONTROL})),
}
ALIKE = {
    "two names of one pre-tokenizer": (GPT2, GPT2 | {"pre": "llama3"}),
    "a default written out": (LLAMA, LLAMA | {"add_space_prefix": True}),
    "a score that is never read": (LLAMA, with_item(LLAMA, "scores", 1, -99.0)),
    "a type that llama.cpp corrects": (GPT2, retyped(GPT2, "<|im_end|>", USER_DEFINED)),
    "more special tokens": (LLAMA, appended(LLAMA, {"<new>": CONTROL, "[PAD275]": UNUSED})),
}


def paths(pair, tmp_path):
    return [write(tmp_path / f"{side}.gguf", keys) for side, keys in zip("ab", pair, strict=True)]


@pytest.mark.parametrize("name", UNLIKE)
def test_what_can_change_ids_is_a_difference(name, catalog, tmp_path):
    a, b = paths(UNLIKE[name], tmp_path)
    assert catalog.diff(a, b).verdict != "identical"
    assert catalog.compat(a, b).verdict != "yes"


@pytest.mark.parametrize("name", ALIKE)
def test_what_cannot_is_none(name, catalog, tmp_path):
    assert catalog.compat(*paths(ALIKE[name], tmp_path)).verdict == "yes"
