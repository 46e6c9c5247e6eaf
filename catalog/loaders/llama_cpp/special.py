"""The tokens that llama.cpp knows by their text, and the keys that give roles their ids."""

from collections.abc import Mapping

from catalog.core.gguf import PREFIX

BY_DEFAULT = "llama.cpp's default"
BY_TEXT = "llama.cpp, by the token's text"
"""The sources of what the file itself does not say."""

ROLE_TEXTS: Mapping[str, tuple[str, ...]] = {
    "eot": (
        *("<|eot_id|>", "<|im_end|>", "<|end|>", "<end_of_turn>", "<|endoftext|>"),
        *("<|end_of_text|>", "<EOT>", "_<EOT>", "[EOT]", "<｜end▁of▁sentence｜>"),
        "<end_of_utterance>",
    ),
    "eom": ("<|eom_id|>",),
    "fim_pre": (
        *("<|fim_prefix|>", "<fim-prefix>", "<fim_prefix>", "<｜fim▁begin｜>", "<PRE>", "▁<PRE>"),
        *("<|code_prefix|>", "<|prefix|>", "<|plamo:fim_prefix|>"),
    ),
    "fim_suf": (
        *("<|fim_suffix|>", "<fim-suffix>", "<fim_suffix>", "<｜fim▁hole｜>", "<SUF>", "▁<SUF>"),
        *("<|code_suffix|>", "<|suffix|>", "<|plamo:fim_suffix|>"),
    ),
    "fim_mid": (
        *("<|fim_middle|>", "<fim-middle>", "<fim_middle>", "<｜fim▁end｜>", "<MID>", "▁<MID>"),
        *("<|code_middle|>", "<|middle|>", "<|plamo:fim_middle|>"),
    ),
    "fim_pad": ("<|fim_pad|>", "<fim-pad>", "<fim_pad>", "<PAD>", "[PAD]"),
    "fim_rep": ("<|fim_repo|>", "<|repo_name|>", "<fim-repo>", "<REPO>", "<reponame>"),
    "fim_sep": ("<|file_sep|>", "<|plamo:file_separator|>"),
}
"""A role that the file gives no id goes to one of these tokens, which becomes a control token."""

STOP_TEXTS = (
    *ROLE_TEXTS["eot"],
    *("<|eom_id|>", "<|return|>", "<|call|>", "<|flush|>", "<|calls|>", "</s>", "[EOS]", "<eos>"),
    *("<turn|>", "<|tool_response>", "<|eot|>", "[e~[", "<|ifm|im_end|>"),
)
"""These tokens end generation, and become control tokens."""
FLINT_STOP_TEXTS = ("<|user|>", "<|observation|>")
STOP_ROLES = ("eos", "eot", "eom", "fim_pad", "fim_rep", "fim_sep")

USER_DEFINED_TEXTS = ("<|channel|>", "<|message|>", "<|start|>", "<|constrain|>")

RECENT_TEXTS = (
    *("<|plamo:fim_prefix|>", "<|plamo:fim_suffix|>", "<|plamo:fim_middle|>"),
    *("<|plamo:file_separator|>", "<|eot|>", "[e~[", "<|ifm|im_end|>"),
)
"""Older builds leave these tokens with the types that the file gives them."""

ID_SUFFIX = "_token_id"
ROLE_BY_KEY = {
    f"{PREFIX}{name}{ID_SUFFIX}": role
    for name, role in {
        **{role: role for role in ("bos", "eos", "mask", *ROLE_TEXTS)},
        "unknown": "unk",
        "padding": "pad",
        "seperator": "sep",
        "prefix": "fim_pre",
        "suffix": "fim_suf",
        "middle": "fim_mid",
    }.items()
}
"""Of two keys for one role, the later wins."""
KEY_BY_ROLE = {role: key for key, role in reversed(ROLE_BY_KEY.items())}
