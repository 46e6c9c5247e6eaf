"""Sorts the keys of tokenizer_config.json by whether they can change the ids of a text."""

from collections.abc import Mapping
from typing import Any

from catalog.loaders.classes.builds import BUILD_BY_CLASS
from catalog.loaders.folder import Folder

SAVING_KEYS = frozenset(
    """
    name_or_path _name_or_path is_local local_files_only transformers_version
    tokenizer_file special_tokens_map_file
    """.split()  # noqa: SIM905
)
"""The keys that record where, and with what, a folder was loaded before it was saved."""
_HARMLESS = SAVING_KEYS | frozenset(
    """
    tokenizer_class auto_map backend processor_class use_fast fast trust_remote_code verbose
    init_inputs full_tokenizer_file fast_tokenizer_files vocab_size torch_dtype
    additional_special_tokens extra_special_tokens model_specific_special_tokens
    chat_template use_default_system_prompt response_schema response_template
    clean_up_tokenization_spaces spaces_between_special_tokens errors decode_with_prefix_space
    model_max_length max_len max_length stride truncation_side truncation_strategy
    padding_side pad_to_multiple_of pad_token_type_id
    model_input_names return_attention_mask return_token_type_ids trim_offsets
    """.split()  # noqa: SIM905
)
"""The keys that no spec holds. Some choose the class, the files or the tokens, which are compared
themselves. The rest affect only decoding, chat, offsets, or padding and truncation on request."""
_USUAL: Mapping[str, Any] = {
    "do_basic_tokenize": True,
    "extra_ids": 100,
    "from_slow": False,
    "never_split": None,
    "sp_model_kwargs": {},
    "split_special_tokens": False,
}
WRAPPING_KEYS = ("add_bos_token", "add_eos_token")
_STEERING = {key for build in BUILD_BY_CLASS.values() for key in build.defaults}
_KNOWN_TO_SPLIT = _STEERING | {"remove_space", "sp_model_kwargs", "split_special_tokens"}
SPEC_PREFIX = "tokenizer_config."
"""What a spec puts before the name of a setting."""
SPLITS_SPECIAL_TOKENS = f"{SPEC_PREFIX}split_special_tokens"
"""The key that a spec has if the loader treats special tokens in a text as ordinary text."""


def loose_settings(folder: Folder, *, all_placed: bool) -> dict[str, Any]:
    """Return the settings that may have an effect which no step of the pipeline shows.

    `all_placed` means that the class's steps are known, and already show each key that it obeys.
    """
    roles = folder.config.document.roles if folder.config else {}
    return {
        key: value
        for key, value in folder.settings.items()
        if key not in _HARMLESS
        # Version 5 treats a string under either key as a token.
        if key not in WRAPPING_KEYS or isinstance(value, str | dict)
        if not (key.endswith("_token") and key.removesuffix("_token") in roles)
        if not (key in _USUAL and value == _USUAL[key])
        if not (all_placed and key in _STEERING)
    }


def is_per_call(spec_key: str) -> bool:
    """Return whether a key of a spec is only a default that each caller of the tokenizer sets."""
    return spec_key.startswith(("padding", "truncation"))


def is_known_to_split(spec_key: str, old: object, new: object) -> bool:
    """Return whether a change in a spec's setting is known to change how text is split.

    A spec also holds every unfamiliar setting, and saving a tokenizer writes out its defaults.
    """
    setting = spec_key.removeprefix(SPEC_PREFIX)
    if setting == "legacy":
        # Its default differs between the versions, so saving may write out either value.
        return isinstance(old, bool) and isinstance(new, bool)
    return setting in _KNOWN_TO_SPLIT
