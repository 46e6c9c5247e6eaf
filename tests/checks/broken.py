"""For each fixable rule, a sound folder with one fault, and how a real loader shows it."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

from tests.builders import added_token
from tests.checks.folders import (
    ABSENT,
    CONFIG,
    GENERATION,
    LEGACY,
    ROLE_MAP,
    SETTINGS,
    TOKENIZER,
    safetensors,
)
from tests.mutation.folders import sound_folders

LONG = "the hen " * 200
DECODER = "added_tokens_decoder"


def edited(sound, changes):
    files = copy.deepcopy(sound_folders()[sound])
    for (*within, last), value in changes.items():
        part = files
        for key in within:
            part = part[key]
        if value is ABSENT:
            del part[last]
        else:
            part[last] = value(part[last]) if callable(value) else value
    return files


class Case(NamedTuple):
    rule: str
    fixable: str
    sound: str
    changes: dict[tuple[str | int, ...], Any]
    """By file and path, a value or a function of the old one."""
    symptom: Callable[[Any], object]

    def files(self):
        return edited(self.sound, self.changes)


def _fails(loaded):
    return loaded.fails()


def _fails_in_4(loaded):
    return loaded.in_4("the hen").problem


def _too_long(loaded):
    return len(loaded.auto(LONG, truncation=True).input_ids) > loaded.config.n_positions


def _pads_wrongly(loaded):
    return loaded.config.pad_token_id != loaded.auto.pad_token_id


def _file_differs(text):
    return lambda loaded: loaded.auto(text).input_ids != loaded.saved.encode(text).ids


def _last_id(entries):
    return max(map(int, entries))


def _with_one_more(entries):
    return {**entries, str(_last_id(entries) + 1): added_token("<|reserved_0|>")}


_SPARE = {(SETTINGS, DECODER): _with_one_more, (CONFIG, "vocab_size"): lambda size: size + 1}
_POSITIONS = {(CONFIG, "n_positions"): 32}
_DIGITS = {"type": "Digits", "individual_digits": True}
_FIXED = {"strategy": {"Fixed": 40}, "direction": "Left", "pad_to_multiple_of": None}
_FIXED |= {"pad_id": 2, "pad_type_id": 0, "pad_token": "</s>"}


def _before(step):
    return lambda old: {"type": "Sequence", "pretokenizers": [step, old]}


def _on_pipeline():
    yield Case(
        "saved-padding-truncation",
        "safe",
        "llama",
        {(TOKENIZER, "padding"): _FIXED},
        # transformers took its side and its pad token from there, and must still have them.
        lambda x: (
            len(x.saved.encode("a").ids) == 40
            or (x.auto.padding_side, x.auto.pad_token) != ("left", "</s>")
        ),
    )
    yield Case(
        "special-token-normalized",
        "unsafe",
        "llama-old",
        {(TOKENIZER, "added_tokens", 2, "normalized"): True},
        lambda x: 2 not in x.saved.encode("the</s>").ids,
    )
    yield Case(
        "class-rebuilds-pipeline",
        "unsafe",
        "gpt2",
        {(TOKENIZER, "pre_tokenizer"): _before(_DIGITS)},
        _file_differs("In 2024 it went 100 times"),
    )
    yield Case(
        "tokenizer-class-mismatch",
        "unsafe",
        "bert",
        {(SETTINGS, "tokenizer_class"): "GPT2Tokenizer"},
        lambda x: x.fails() or _file_differs("the hen")(x) or "token_type_ids" not in x.auto("a"),
    )
    yield Case(
        "setting-contradicts-pipeline",
        "unsafe",
        "llama",
        {(TOKENIZER, "post_processor"): None},
        lambda x: x.saved.encode("the").ids[0] != x.auto.bos_token_id,
    )
    yield Case(
        "setting-contradicts-pipeline",
        "unsafe",
        "gpt2",
        {(SETTINGS, "add_prefix_space"): True},
        _file_differs("the hen"),
    )
    yield Case(
        "lowercase-mismatch",
        "unsafe",
        "bert-cased-legacy-files",
        {(SETTINGS, "do_lower_case"): ABSENT},
        lambda x: x.auto("The").input_ids == x.auto("the").input_ids,
    )
    yield Case(
        "post-processor-id-mismatch",
        "unsafe",
        "generic-wordpiece",
        {(TOKENIZER, "post_processor", "special_tokens", "[CLS]", "ids"): [9]},
        lambda x: x.auto("the").input_ids[0] != x.auto.cls_token_id,
    )
    yield Case(
        "post-processor-id-mismatch",
        "unsafe",
        "roberta",
        {(TOKENIZER, "post_processor", "sep", 1): 9},
        lambda x: x.saved.encode("the").ids[-1] != x.auto.sep_token_id,
    )


def _on_tokens():
    yield Case(
        "added-token-unsynced",
        "safe",
        "gpt2",
        {(TOKENIZER, "added_tokens", 1): ABSENT},
        _file_differs("a<tool>"),
    )
    yield Case(
        "added-token-unsynced",
        "unsafe",
        "gpt2",
        {(SETTINGS, DECODER): lambda entries: dict(list(entries.items())[:1])},
        _file_differs("a<tool>"),
    )
    yield Case(
        "token-id-conflict",
        "unsafe",
        "gpt2-legacy-files",
        {(LEGACY, "<|endoftext|>"): 9_999},
        lambda x: (
            x.json(LEGACY)["<|endoftext|>"] != x.auto.eos_token_id or x.auto.eos_token_id > 999
        ),
    )
    yield Case(
        "role-conflict",
        "unsafe",
        "llama-old",
        {(ROLE_MAP, "eos_token", "content"): "<s>"},
        lambda x: x.auto.eos_token_id != x.config.eos_token_id,
    )
    yield Case(
        "role-conflict",
        "safe",
        "llama-old",
        {(SETTINGS, "eos_token", "content"): "<s>"},
        lambda x: x.json(SETTINGS)["eos_token"]["content"] != x.auto.eos_token,
    )
    yield Case(
        "role-token-missing",
        "unsafe",
        "roberta",
        {(SETTINGS, "pad_token"): "<PAD>", (ROLE_MAP, "pad_token"): "<PAD>"},
        lambda x: x.auto.pad_token_id >= x.config.vocab_size,
    )
    yield Case(
        "empty-special-token",
        "unsafe",
        "llama",
        {(SETTINGS, "eos_token"): ""},
        lambda x: x.fails() or x.auto.eos_token_id != 2,
    )
    yield Case("no-pad-token", "unsafe", "generic-bpe", _SPARE, lambda x: x.fails(padding=True))
    yield Case(
        "pad-is-eos",
        "unsafe",
        "generic-bpe",
        _SPARE | {(SETTINGS, "pad_token"): "</s>", (ROLE_MAP, "pad_token"): "</s>"},
        lambda x: x.auto.eos_token_id in x.auto(["a", "a a a"], padding=True).input_ids[0],
    )


def _on_configs():
    yield Case(
        "config-id-mismatch",
        "safe",
        "llama",
        {(GENERATION, "eos_token_id"): 1, (CONFIG, "eos_token_id"): 1},
        lambda x: x.generation.eos_token_id != x.auto.eos_token_id,
    )
    yield Case(
        "stop-token-missing",
        "safe",
        "qwen2",
        {(GENERATION, "eos_token_id"): lambda ids: [ids[0] - 2]},
        lambda x: (
            x.auto.apply_chat_template([{"role": "assistant", "content": "a"}])["input_ids"][-1]
            not in x.generation.eos_token_id
        ),
    )
    yield Case("negative-token-id", "safe", "gemma", {(CONFIG, "pad_token_id"): -1}, _pads_wrongly)
    yield Case("id-out-of-range", "safe", "gemma", {(CONFIG, "pad_token_id"): 9_999}, _pads_wrongly)
    yield Case("max-length-exceeds-positions", "safe", "gpt2", _POSITIONS, _too_long)
    learned = _POSITIONS | {(CONFIG, "model_type"): "gpt2"}
    yield Case("max-length-unset", "safe", "gpt2-no-config", learned, _too_long)
    yield Case(
        "named-id-mismatch",
        "safe",
        "generic-bpe",
        {(SETTINGS, "image_token"): "<s>", (CONFIG, "image_token_id"): 7},
        lambda x: x.config.image_token_id != x.auto.image_token_id,
    )
    yield Case(
        "clip-legacy-eos",
        "safe",
        "clip",
        {
            **_SPARE,
            (TOKENIZER,): ABSENT,
            (CONFIG, "eos_token_id"): 2,
        },
        # With this id the model pools at the highest one.
        lambda x: (
            x.config.eos_token_id == 2
            and max(x.auto("<|reserved_0|>").input_ids) != x.auto.eos_token_id
        ),
    )
    yield Case(
        "vocab-size-mismatch",
        "safe",
        "llama",
        {("model.safetensors",): safetensors(1_024)},
        lambda x: x.config.vocab_size != 1_024,
    )


def _on_loading():
    marked = {(CONFIG,): lambda _: b'\xef\xbb\xbf{"model_type": "llama",}'}
    yield Case("badly-saved-file", "safe", "llama", marked, _fails)
    yield Case("invalid-side", "safe", "llama", {(SETTINGS, "padding_side"): "Left"}, _fails)
    yield Case("invalid-setting", "unsafe", "llama", {(SETTINGS, "encode"): 1}, _fails)
    flagless = {(TOKENIZER, "added_tokens", 0, "lstrip"): ABSENT}
    yield Case("invalid-tokenizer-json", "unsafe", "generic-bpe", flagless, _fails)
    no_unk = {(TOKENIZER, "model", "unk_token"): "<unk>"}
    yield Case("unk-token-missing", "unsafe", "generic-wordpiece", no_unk, _fails)
    nameless = {(SETTINGS, "tokenizer_class"): ABSENT}
    yield Case("class-cannot-load", "unsafe", "generic-unigram", nameless, _fails_in_4)
    misspelt = {(SETTINGS, "tokenizer_class"): "LLaMATokenizer"}
    yield Case("unknown-tokenizer-class", "unsafe", "llama", misspelt, _fails_in_4)
    of_5 = {
        (SETTINGS, "tokenizer_class"): "TokenizersBackend",
        (SETTINGS, "extra_special_tokens"): ["<s>"],
    }
    yield Case("v5-only-config", "safe", "generic-bpe", of_5, _fails_in_4)


def _cannot_save(loaded):
    try:
        loaded.generation.validate(strict=True)
    except ValueError:
        return True
    return False


def _on_generating():
    unwrapped = {(TOKENIZER, "post_processor"): None, (SETTINGS, "add_bos_token"): ABSENT}
    yield Case(
        "bos-never-added",
        "unsafe",
        "gemma",
        unwrapped,
        lambda x: x.auto("the").input_ids[0] != x.auto.bos_token_id,
    )
    eos = {"SpecialToken": {"id": "</s>", "type_id": 0}}
    ending = {
        (SETTINGS, "add_eos_token"): True,
        (TOKENIZER, "post_processor", "single"): lambda old: [*old, eos],
        (TOKENIZER, "post_processor", "special_tokens", "</s>"): {
            "id": "</s>",
            "ids": [2],
            "tokens": ["</s>"],
        },
    }
    yield Case(
        "prompt-ends-with-eos",
        "unsafe",
        "llama",
        ending,
        lambda x: x.auto("the").input_ids[-1] == 2 or x.auto("the").input_ids[0] != 1,
    )
    yield Case(
        "decode-drops-spaces",
        "unsafe",
        "gpt2",
        {(SETTINGS, "clean_up_tokenization_spaces"): True},
        lambda x: x.auto.clean_up_tokenization_spaces,
    )
    yield Case(
        "token-type-ids-unwanted",
        "unsafe",
        "llama",
        {
            (SETTINGS, "model_input_names"): ["input_ids", "token_type_ids", "attention_mask"],
            (CONFIG, "architectures"): ["LlamaForCausalLM"],
        },
        lambda x: "token_type_ids" in x.auto("the"),
    )
    for setting in ({(GENERATION, "top_p"): 0.9}, {(GENERATION, "length_penalty"): 2.0}):
        yield Case("generation-config-unsavable", "unsafe", "llama", setting, _cannot_save)
    nameless = {
        (SETTINGS, "tokenizer_class"): ABSENT,
        (CONFIG,): {"architectures": ["BertForMaskedLM"]},
    }
    yield Case("class-cannot-load", "unsafe", "bert-own-files", nameless, _fails)


CASES = [*_on_pipeline(), *_on_tokens(), *_on_configs(), *_on_loading(), *_on_generating()]
