"""The encoding spec of llama.cpp: what decides a text's ids, besides tokens, merges and flags."""

import hashlib
from collections.abc import Iterator
from typing import Any

from catalog.core.gguf import PREFIX
from catalog.core.tokenizer import UNSEEN, WRAPPING, EncodingSpec
from catalog.loaders.llama_cpp import special
from catalog.loaders.llama_cpp.loading import LoadedGguf
from catalog.loaders.llama_cpp.special import ROLE_BY_KEY

_SCORE_BYTES = 4
# These keys change no id, or do so only through another entry of the spec.
_ACCOUNTED_FOR = {
    *ROLE_BY_KEY,
    *(PREFIX + name for name in ("model", "pre", "precompiled_charsmap", "add_space_prefix")),
    *(PREFIX + name for name in ("remove_extra_whitespaces", "add_bos_token", "add_eos_token")),
    *(PREFIX + name for name in ("add_sep_token", "cls_token_id", "token_type_count")),
    *(PREFIX + name for name in ("clean_spaces", "suppress_tokens")),
}


def spec_of(loading: LoadedGguf) -> EncodingSpec:
    spec: dict[str, Any] = {
        "model": loading.kind_name,
        "pre": loading.pre,
        "strips spaces": loading.strips,
    }
    spec |= _of_engine(loading)
    spec |= _other_keys(loading)
    spec |= _types_that_builds_disagree_on(loading)
    spec["refused for"] = sorted({r.key for r in loading.refusals}) or None
    spec["tokens that a NUL cuts short"] = _cut_short(loading)
    spec[WRAPPING] = _wrapping(loading)
    if loading.kind.engine is None:
        spec[UNSEEN] = "the kind of vocabulary is not known"
    return {key: value for key, value in spec.items() if value is not None}


def _wrapping(loading: LoadedGguf) -> list[list[int | None]] | str:
    if loading.adds is None:
        return "unknown"
    around = {role: loading.role_ids.get(role) for role in loading.adds}
    before = [around.pop("bos")] if "bos" in around else []
    return [before, list(around.values())]


def _cut_short(loading: LoadedGguf) -> str | None:
    """Digest the tokens with a NUL inside. llama.cpp matches only the part before the NUL."""
    if b"\0" not in loading.vocabulary.text:
        return None
    cut = [token for token in loading.vocabulary.tokens if token.find("\0") > 0]
    return _digest(repr(cut).encode()) if cut else None


def _of_engine(loading: LoadedGguf) -> Iterator[tuple[str, Any]]:
    engine, charsmap = loading.kind.engine, loading.gguf.charsmap
    if engine in ("SPM", "UGM"):
        yield "add_space_prefix", loading.flag("add_space_prefix", default=engine == "SPM")
    if engine == "UGM":
        yield "remove_extra_whitespaces", loading.flag("remove_extra_whitespaces", default=False)
    if engine in ("UGM", None) and charsmap:
        yield "precompiled_charsmap", _digest(charsmap)
    if engine in ("SPM", "UGM", "PLaMo", None):
        yield "scores", _digest(_scores_in_use(loading))
    if engine in ("UGM", "PLaMo", None):
        yield "token types", _digest(repr(_types_not_in_flags(loading)).encode())
    if engine == "WPM" and not loading.flag("add_bos_token", default=True):
        # The library ignores this, but some of llama.cpp's programs then ask it to add nothing.
        yield "add_bos_token", False
    if engine in ("WPM", "UGM", "RWKV", None) or loading.pre == "soprano":
        yield "unk id", loading.role_ids.get("unk")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _scores_in_use(loading: LoadedGguf) -> bytes:
    """Return the scores with the unused ones zeroed, so that new special tokens change nothing."""
    size = loading.vocabulary.end * _SCORE_BYTES
    scores = bytearray(loading.gguf.scores[:size].ljust(size, b"\0"))
    for token_id in _unscored(loading):
        scores[token_id * _SCORE_BYTES : (token_id + 1) * _SCORE_BYTES] = bytes(_SCORE_BYTES)
    return bytes(scores.rstrip(b"\0"))


def _unscored(loading: LoadedGguf) -> Iterator[int]:
    if loading.kind.engine == "UGM":
        yield from loading.written_specials
    elif loading.kind.engine == "SPM":
        # A score ranks the joining of two pieces, whatever the type of the token that they make.
        for token_id in (*loading.written_specials, *loading.gguf.unused_ids):
            if not any(map(loading.may_be_joined, loading.vocabulary.tokens_at(token_id))):
                yield token_id


def _types_not_in_flags(loading: LoadedGguf) -> list[list[int]]:
    """Return the ids, by written type, whose types the listed tokens' flags do not show."""
    gguf, written, loaded = loading.gguf, loading.written_specials, loading.specials
    retyped = sorted(i for i in {*written, *loaded} if written.get(i) != loaded.get(i))
    return [
        *map(list, (gguf.unused_ids, gguf.byte_ids, gguf.undefined_ids)),
        *([i for i in retyped if written.get(i) is was] for was in (None, False, True)),
    ]


def _other_keys(loading: LoadedGguf) -> Iterator[tuple[str, Any]]:
    """Yield the remaining tokenizer keys, as text where JSON might not hold the value."""
    gguf = loading.gguf
    for key, value in gguf.values.items():
        if key.startswith(PREFIX) and key not in _ACCOUNTED_FOR:
            name = key.removeprefix(PREFIX)
            if (name, value) == ("normalizer.lowercase", True) and loading.kind.engine == "WPM":
                continue
            plain = value if isinstance(value, bool | str) else repr(value)
            yield key, gguf.array_digests.get(key, plain)


def _types_that_builds_disagree_on(loading: LoadedGguf) -> Iterator[tuple[str, str]]:
    """Yield the tokens that one build of llama.cpp makes control tokens and another may not."""
    texts = [*special.RECENT_TEXTS]
    for role, fitting in loading.candidates.items():
        texts += fitting if len(fitting) > 1 and role != "eot" else []
    for text in texts:
        if text in loading.ids and not (was := loading.written_specials.get(loading.ids[text])):
            yield f"type of {text}", "normal" if was is None else "user-defined"
