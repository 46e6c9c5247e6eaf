"""Finds what in a GGUF file stops llama.cpp from loading its vocabulary or encoding any text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from catalog.core.gguf import CHARSMAP, MERGES, PREFIX, SCORES, TOKEN_TYPES, TOKENS, Gguf
from catalog.core.text import counted
from catalog.core.wording import shown
from catalog.loaders.llama_cpp.kinds import AS_PHI_3, NO_VOCABULARY, OLDEST_BUILD
from catalog.loaders.llama_cpp.special import KEY_BY_ROLE, ROLE_BY_KEY

if TYPE_CHECKING:
    from catalog.loaders.llama_cpp.loading import LoadedGguf

_MODEL, _SCHEME = PREFIX + "model", PREFIX + "metaspace.prepend_scheme"
_ARCHITECTURE, _NAME = "general.architecture", "general.name"
_FLAGS = ("add_bos_token", "add_eos_token", "add_sep_token", "add_space_prefix")
_RECENT_FLAGS = (
    *("clean_spaces", "dna_auto_tags"),
    *("normalizer.nfc", "normalizer.lowercase", "normalizer.strip_accents"),
)
_TYPES = {
    **dict.fromkeys((_ARCHITECTURE, _NAME, _MODEL, PREFIX + "pre"), ("string",)),
    **dict.fromkeys((*ROLE_BY_KEY, PREFIX + "token_type_count"), ("u32",)),
    **{PREFIX + name: ("bool",) for name in (*_FLAGS, "remove_extra_whitespaces")},
}
_RECENT_TYPES = {
    **{PREFIX + name: ("bool",) for name in _RECENT_FLAGS},
    _SCHEME: ("string",),
    SCORES: ("array of f32", "array of i32"),
    TOKEN_TYPES: ("array of i32",),
    PREFIX + "suppress_tokens": ("array of i32",),
}
_REFUSES = "llama.cpp refuses the file"
_NEWER_REFUSE = f"builds of llama.cpp after {OLDEST_BUILD} refuse the file"
_ABORTS = "llama.cpp aborts while loading"
_CONVERT = "convert the model again"
_NO_TOKEN = 2**32 - 1


class GgufRefusal(NamedTuple):
    key: str
    cause: str
    """The rest of a sentence whose subject is the key, such as "is missing"."""
    effect: str = _REFUSES
    fix: str = _CONVERT
    is_id_out_of_range: bool = False


_NO_VOCABULARY = GgufRefusal(
    _MODEL, "says that there is no vocabulary", "llama.cpp can encode no text"
)


def find_refusals(loading: LoadedGguf) -> list[GgufRefusal]:
    """Return the faults of the keys or, if the keys are sound, the faults of what they hold."""
    if loading.gguf.vocabulary is None:
        return _without_vocabulary(loading.gguf)
    return [*_of_keys(loading)] or [
        *_of_arrays(loading),
        *_of_merges(loading),
        *_of_roles(loading),
        *_of_byte_types(loading),
        *_of_settings(loading),
    ]


def _without_vocabulary(gguf: Gguf) -> list[GgufRefusal]:
    if gguf.values.get("split.no"):
        # Only the first part of a split model has the vocabulary.
        return []
    if _MODEL not in gguf.values:
        return [GgufRefusal(_MODEL, "is missing")]
    return [
        _NO_VOCABULARY
        if gguf.values[_MODEL] in NO_VOCABULARY
        else GgufRefusal(TOKENS, "is missing")
    ]


def _of_keys(loading: LoadedGguf) -> Iterator[GgufRefusal]:
    gguf = loading.gguf
    for key in (_ARCHITECTURE, _MODEL):
        if key not in gguf.values:
            yield GgufRefusal(key, "is missing")
    if loading.kind_name in NO_VOCABULARY:
        yield _NO_VOCABULARY
    for key in dict.fromkeys(gguf.repeated_keys):
        yield GgufRefusal(key, "is in the file twice", fix="write the key once")
    types = {**_TYPES, **_RECENT_TYPES}
    if loading.kind.engine == "UGM":
        types[CHARSMAP] = ("array of u8", "array of i8")
    for key, found in gguf.value_types.items():
        if found == "array of array":
            yield GgufRefusal(key, "is an array of arrays", fix="remove the key")
        elif found not in (wanted := types.get(key, (found,))):
            effect = _NEWER_REFUSE if key in _RECENT_TYPES else _REFUSES
            fix = f"write the key as {wanted[0]}"
            yield GgufRefusal(key, f"has type {found}, not {wanted[0]}", effect, fix)


def _of_arrays(loading: LoadedGguf) -> Iterator[GgufRefusal]:
    gguf, size = loading.gguf, loading.vocabulary.end
    if size == 0:
        yield GgufRefusal(TOKENS, "is empty", "llama.cpp can encode no text")
    for key in (SCORES, TOKEN_TYPES):
        if (length := gguf.array_lengths.get(key, size)) < size:
            yield GgufRefusal(key, f"has {counted(length, 'item')} for {counted(size, 'token')}")
    if gguf.repeated_tokens:
        first, second = gguf.repeated_tokens[0]
        token = next(iter(loading.vocabulary.tokens_at(second)), None)
        others = len(gguf.repeated_tokens) - 1
        repeated = "one token" if token is None else shown(token)
        cause = f"has {repeated} at both id {first} and id {second}"
        cause += " (a NUL ends a token)" if token and "\0" in token else ""
        cause += f", and {counted(others, 'more repeat')}" if others else ""
        fix = "give the copy that the model does not use a text of its own, so that no id moves"
        yield GgufRefusal(TOKENS, cause, _ABORTS, fix)


def _of_merges(loading: LoadedGguf) -> Iterator[GgufRefusal]:
    if loading.kind.engine != "BPE" or loading.pre == "kimi-k2":
        return
    fix = f"{_CONVERT}, from a folder whose merges the converter can read"
    if (merges := loading.gguf.merges) is None:
        yield GgufRefusal(MERGES, "is missing from a BPE vocabulary", fix=fix)
    elif merges.count == 0:
        apart = {*loading.specials, *loading.gguf.byte_ids, *loading.gguf.unused_ids}
        if any(len(token) > 1 and i not in apart for token, i in loading.vocabulary.items()):
            yield GgufRefusal(MERGES, "is empty", "llama.cpp spells words letter by letter", fix)


def _of_roles(loading: LoadedGguf) -> Iterator[GgufRefusal]:
    needed = {*(loading.adds or ()), *loading.default_ids} - loading.role_ids.keys()
    for role in sorted(needed) if loading.vocabulary.end else ():
        key = KEY_BY_ROLE[role]
        fix = f"set it to the id of the model's {role} token"
        if loading.gguf.values.get(key, _NO_TOKEN) != _NO_TOKEN:
            yield GgufRefusal(
                key, "is past the end of the vocabulary", fix=fix, is_id_out_of_range=True
            )
        elif role in loading.default_ids:
            cause = f"is not set, and its default of {loading.default_ids[role]} has no token"
            yield GgufRefusal(key, cause, f"llama.cpp {OLDEST_BUILD} fails to load the file", fix)
        else:
            cause = f"is not set, but {role} is to be added to every text"
            yield GgufRefusal(key, cause, "llama.cpp aborts when it encodes", fix)


def _of_byte_types(loading: LoadedGguf) -> Iterator[GgufRefusal]:
    engine, byte_ids = loading.kind.engine, loading.gguf.byte_ids
    typed = {t: i for i in byte_ids for t in loading.vocabulary.tokens_at(i)}
    if engine == "PLaMo":
        found = {token.upper() for token, i in typed.items() if i}
        if missing := [b for b in range(256) if f"<0X{b:02X}>" not in found]:
            yield GgufRefusal(TOKENS, f"has no <0x{missing[0]:02X}> of type BYTE after id 0")
    elif engine not in (None, "RWKV"):
        for token, i in typed.items():
            if i not in loading.specials and (engine == "WPM" or 0 < len(token.encode()) < 3):
                cause = f"gives {shown(token)} (id {i}) the type BYTE"
                yield GgufRefusal(TOKEN_TYPES, cause, _ABORTS, "give it the type NORMAL")
                return


def _of_settings(loading: LoadedGguf) -> Iterator[GgufRefusal]:
    gguf = loading.gguf
    if loading.kind.engine == "UGM" and gguf.charsmap is not None:
        # A character map is the size of a trie, the trie, and then texts that each end in NUL.
        trie_end = 4 + int.from_bytes(gguf.charsmap[:4], gguf.byte_order)
        if trie_end >= len(gguf.charsmap) or gguf.charsmap[-1]:
            yield GgufRefusal(
                CHARSMAP, "is cut short or damaged", "llama.cpp cannot normalize text"
            )
    if gguf.values.get(_SCHEME, "never") not in ("never", "first", "always"):
        yield GgufRefusal(_SCHEME, "is none of never, first and always", _NEWER_REFUSE)
    if loading.strips == AS_PHI_3:
        for token in ("</s>", "<unk>", "<s>", "<|endoftext|>"):
            if token not in loading.ids:
                cause = f"names Phi-3, but the vocabulary lacks Phi-3's {shown(token)}"
                yield GgufRefusal(_NAME, cause, fix="take phi-3 or phi3 out of the name")
                return
