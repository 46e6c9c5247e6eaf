"""Single edits to the keys of a sound GGUF file."""

from typing import NamedTuple

from catalog.loaders.llama_cpp.kinds import (
    KINDS,
    PRE_TOKENIZERS,
    RECENT_KINDS,
    RECENT_PRE_TOKENIZERS,
)
from tests.loaders.llama_cpp.files import (
    CONTROL,
    NORMAL,
    UNUSED,
    USER_DEFINED,
    As,
    appended,
    with_item,
)

_ROLES = ("bos", "eos", "eot", "eom", "unknown", "seperator", "padding", "mask", "cls", "fim_pre")
_FLAGS = (
    *("add_bos_token", "add_eos_token", "add_sep_token"),
    *("add_space_prefix", "remove_extra_whitespaces"),
)
_ARRAYS = ("tokens", "token_type", "scores", "merges")


class Edit(NamedTuple):
    description: str
    keys: dict
    again: tuple[str, ...] = ()
    harmless: bool = False


def edits_of(keys, random):
    yield from _harmless(keys, random)
    yield from _of_every_key(keys)
    for name, value in _settings(keys, random):
        if repr(value) != repr(keys.get(name)):
            yield Edit(f"{name} = {value!r:.40}", keys | {name: value})
    for name in _ARRAYS:
        if name in keys:
            yield from _of_array(keys, name, random)
    for token in ("<new>", "<|eot_id|>", "<|fim_prefix|>", "<|start|>", "abc", "", "a\0b"):
        for token_type in (NORMAL, CONTROL, USER_DEFINED, UNUSED):
            yield Edit(
                f"append {token!r} of type {token_type}", appended(keys, {token: token_type})
            )


def _harmless(keys, random):
    changes = {
        "another name": {"general.name": "other"},
        "a licence": {"general.license": "mit"},
        "add_sep_token": {"add_sep_token": True},
    }
    if keys.get("pre") == "llama-bpe":
        changes["another name of the pre-tokenizer"] = {"pre": "llama3"}
        changes["scores that BPE does not read"] = {"scores": [1.0] * len(keys["tokens"])}
    else:
        changes["a pre-tokenizer that is not obeyed"] = {"pre": "qwen2"}
    if keys["model"] == "llama":
        changes["defaults written out"] = {"add_space_prefix": True, "add_bos_token": True}
    for description, change in changes.items():
        yield Edit(description, keys | change, harmless=True)
    shuffled = dict(random.sample(list(keys.items()), len(keys)))
    yield Edit("keys in another order", shuffled, harmless=True)


def _of_every_key(keys):
    for name in keys:
        yield Edit(f"no {name}", keys | {name: None})
        yield Edit(f"{name} twice", keys, again=(name,))
        for value in (7, "7", [7], ["7"]):
            if name != "general.architecture" or value != "7":
                yield Edit(f"{name} = {value!r}", keys | {name: value})


def _settings(keys, random):
    """Names that only recent builds know are left out, since `check` passes them on purpose."""
    size = len(keys["tokens"])
    for kind in (*KINDS, "none", "newer"):
        if kind not in RECENT_KINDS:
            yield "model", kind
    older = sorted(PRE_TOKENIZERS.keys() - RECENT_PRE_TOKENIZERS)
    for pre in (*random.sample(older, 8), "qwen2", "gemma4", "glm4", "jina-v2-de", "", "newer"):
        yield "pre", pre
    for name in ("Phi-3", "modern-bert"):
        yield "general.name", name
    yield "general.architecture", "nomic-bert-moe"
    for role in _ROLES:
        for value in (random.randrange(size), size, 2**32 - 1, As("i32", 1), As("u64", 1)):
            yield f"{role}_token_id", value
    for flag in _FLAGS:
        for value in (True, False, As("u8", 1)):
            yield flag, value
    yield "token_type_count", As("i32", 2)
    yield "newer_key", 1
    if charsmap := keys.get("precompiled_charsmap"):
        for data in (charsmap.value[:-1], charsmap.value[:99], [], [*charsmap.value[:-2], 98, 0]):
            yield "precompiled_charsmap", As("u8", data)


def _of_array(keys, name, random):
    items = keys[name]
    yield Edit(f"{name} without its last", keys | {name: items[:-1]})
    yield Edit(f"{name} with its first again", keys | {name: [*items, items[0]]})
    yield Edit(f"{name} reversed", keys | {name: items[::-1]})
    yield Edit(f"{name} empty", keys | {name: []})
    if name == "token_type":
        yield Edit("token_type as u32", keys | {name: As("u32", items)})
    if name == "scores":
        yield Edit("scores as i32", keys | {name: As("i32", list(map(int, items)))})
    # The tokens that the probes hold are at both ends, and the bytes between.
    places = {*range(min(4, len(items))), *range(max(0, len(items) - 16), len(items))}
    for at in sorted({*places, *random.choices(range(len(items)), k=3)}):
        values = {
            "tokens": ("other", "", items[at - 1]),
            "token_type": range(8),
            "scores": (0.0, -99.0),
            "merges": ("c a", "ab", ""),
        }[name]
        for value in values:
            if value != items[at]:
                yield Edit(f"{name}[{at}] = {value!r}", with_item(keys, name, at, value))
