"""What llama.cpp ends up with when it loads a GGUF file's vocabulary."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from catalog.core.documents import ModelFiles
from catalog.core.gguf import PREFIX, Gguf
from catalog.core.json_values import as_bool, as_integer, as_text
from catalog.core.spelling import UTF8_BYTES
from catalog.core.vocabulary import Vocabulary
from catalog.loaders.llama_cpp import kinds, special
from catalog.loaders.llama_cpp.refusals import GgufRefusal, find_refusals
from catalog.loaders.llama_cpp.special import ROLE_BY_KEY

# Trying every cut of a token takes time by the square of its length.
_LONGEST_CUT = 64


class UnsupportedName(NamedTuple):
    """A kind of vocabulary or a pre-tokenizer that some or all builds of llama.cpp lack."""

    key: str
    name: str
    is_recent: bool
    """Builds after OLDEST_BUILD have it."""


class LoadedGguf:
    """What llama.cpp makes of one file. A file without a vocabulary has no tokens and no kind."""

    def __init__(self, file: str, gguf: Gguf) -> None:
        self.file = file
        self.gguf = gguf
        self.vocabulary = gguf.vocabulary or Vocabulary.from_list([])
        self.ids = self.vocabulary.id_by_token
        self.kind_name = as_text(self.setting("model")) if gguf.vocabulary else None
        self.kind = kinds.KINDS.get(self.kind_name or "", kinds.Kind())
        self.written_pre = as_text(self.setting("pre")) or ""

    def setting(self, name: str) -> Any:
        return self.gguf.values.get(PREFIX + name)

    def flag(self, name: str, *, default: bool) -> bool:
        written = as_bool(self.setting(name))
        return default if written is None else written

    @property
    def pre(self) -> str | None:
        """The canonical name of the pre-tokenizer, for the kinds that have one."""
        if self.kind.engine != "BPE":
            return None
        name = "gemma4" if self.kind_name == "gemma4" else self.written_pre or "default"
        return kinds.PRE_TOKENIZERS.get(name, name)

    @cached_property
    def refusals(self) -> list[GgufRefusal]:
        """The faults that stop llama.cpp from loading the vocabulary, or from encoding any text."""
        return find_refusals(self)

    @cached_property
    def mistyped_bytes(self) -> list[str]:
        """The tokens that encoding uses for bytes, and that decoding does not take for bytes."""
        if self.kind.engine != "SPM" and self.kind_name != "gemma4":
            return []
        typed, names = set(self.gguf.byte_ids), (f"<0x{byte:02X}>" for byte in UTF8_BYTES)
        return [name for name in names if name in self.ids and self.ids[name] not in typed]

    @property
    def unsupported_name(self) -> UnsupportedName | None:
        """The name that stops some or all builds. One that no build has is given first."""
        kind = self.kind_name
        if kind is None:
            return None
        pre = self.written_pre if self.pre and kind != "gemma4" else ""
        if kind not in (*kinds.KINDS, *kinds.NO_VOCABULARY):
            return UnsupportedName(PREFIX + "model", kind, is_recent=False)
        if pre and pre not in kinds.PRE_TOKENIZERS:
            return UnsupportedName(PREFIX + "pre", pre, is_recent=False)
        if kind in kinds.RECENT_KINDS:
            return UnsupportedName(PREFIX + "model", kind, is_recent=True)
        if pre in kinds.RECENT_PRE_TOKENIZERS:
            return UnsupportedName(PREFIX + "pre", pre, is_recent=True)
        return None

    @cached_property
    def written_ids(self) -> Mapping[str, int]:
        """The ids that the file gives to roles, without those outside the vocabulary."""
        numbers = ((r, as_integer(self.gguf.values.get(key))) for key, r in ROLE_BY_KEY.items())
        return {role: n for role, n in numbers if n is not None and 0 <= n < self.vocabulary.end}

    @cached_property
    def default_ids(self) -> Mapping[str, int]:
        """The default ids that the file does not override, even those past the vocabulary's end."""
        replaced = {*self.written_ids, "bos" if self.pre in kinds.NO_DEFAULT_BOS else None}
        return {role: n for role, n in self.kind.default_ids.items() if role not in replaced}

    @cached_property
    def candidates(self) -> Mapping[str, list[str]]:
        """The tokens that fit each role which llama.cpp finds by text.

        Of several it takes the first in a hash table, so the choice depends on how it was compiled.
        """
        return {
            role: fitting
            for role, texts in special.ROLE_TEXTS.items()
            if role not in self.written_ids and (fitting := [t for t in texts if t in self.ids])
        }

    @cached_property
    def role_ids(self) -> Mapping[str, int]:
        found = {r: self.ids[texts[0]] for r, texts in self.candidates.items() if len(texts) == 1}
        defaults = {role: n for role, n in self.default_ids.items() if n < self.vocabulary.end}
        return {**defaults, **self.written_ids, **found}

    @cached_property
    def adds(self) -> tuple[str, ...] | None:
        """The roles that are put round a text. `add_sep_token` is only for pairs of texts."""
        match self.kind.engine:
            case None:
                return None
            case "WPM":
                return ("bos", "sep")
            case "RWKV":
                return ()
        by_default = ("bos",) if self.pre in kinds.ADD_BOS else self.kind.adds
        return tuple(
            role
            for role in ("bos", "eos")
            if self.flag(f"add_{role}_token", default=role in by_default)
            or (role, self.pre) == ("bos", "gemma4")
        )

    @cached_property
    def written_specials(self) -> Mapping[int, bool]:
        """What `specials` would be if only the file's token types counted."""
        controls = (*self.gguf.control_ids, *self.gguf.unknown_ids)
        return dict.fromkeys(self.gguf.user_defined_ids, False) | dict.fromkeys(controls, True)

    @cached_property
    def specials(self) -> Mapping[int, bool]:
        """The ids of the tokens that are cut out of a text first, and whether each is a control
        token.

        A control token is cut out only when the caller asks for special tokens to be parsed.
        """
        ids, stops = self.ids, self.stop_texts
        found = {fitting[0] for fitting in self.candidates.values() if len(fitting) == 1}
        specials = {**self.written_specials, **{ids[text]: True for text in stops | found}}
        specials |= {ids[text]: False for text in special.USER_DEFINED_TEXTS if text in ids}
        if "<|end|>" in self.exempt_from_stops:
            specials[ids["<|end|>"]] = False
        if "</s>" in self.exempt_from_stops:
            del specials[ids["</s>"]]
        return specials

    @cached_property
    def stop_texts(self) -> set[str]:
        """The tokens that llama.cpp takes for stops by their text, before it exempts any."""
        texts = (*special.STOP_TEXTS, *(special.FLINT_STOP_TEXTS if self.pre == "flint" else ()))
        return {text for text in texts if text in self.ids}

    @cached_property
    def exempt_from_stops(self) -> set[str]:
        """The tokens that never stop generation, even if the file names one as its eos."""
        stops, exempt = self.stop_texts, set()
        # Where answers come in channels, `<|end|>` ends one message and not the turn.
        if stops & {"<|call|>", "<|calls|>"} and stops & {"<|return|>", "<|flush|>"}:
            exempt.add("<|end|>")
        if "<|tool_response>" in stops or self._recent_builds_ignore_end_tag:
            exempt.add("</s>")
        return exempt & stops

    @property
    def _recent_builds_ignore_end_tag(self) -> bool:
        """Whether recent builds take `</s>` for a plain token, although older ones do not."""
        stop_ids = [self.role_ids.get(role) for role in special.STOP_ROLES]
        return self.ids.get("<|plamo:eos|>", -1) in stop_ids or '<rfl:parameter name="' in self.ids

    @cached_property
    def strips(self) -> str | None:
        """Where spaces beside special tokens are dropped. llama.cpp infers this from names."""
        name = (as_text(self.gguf.values.get("general.name")) or "").lower()
        architecture = as_text(self.gguf.values.get("general.architecture")) or ""
        if _holds(self.written_pre, "jina-v2-de", "jina-v2-es", "jina-v2-code", "mmbert") or _holds(
            architecture, "nomic-bert-moe", "jina-bert-v3"
        ):
            mask = "<mask>"
        elif _holds(name, "phi-3", "phi3"):
            return kinds.AS_PHI_3
        elif "modern-bert" in name:
            mask = "[MASK]"
        else:
            return None
        return f"before {mask}" if self.ids.get(mask) in self.specials else None

    def may_be_joined(self, token: str) -> bool:
        """Return False if no two pieces make this token, so that BPE can never produce it."""
        cuts = ((token[:at], token[at:]) for at in range(1, len(token)))
        return len(token) > _LONGEST_CUT or any(
            all(len(half) == 1 or half in self.ids for half in cut) for cut in cuts
        )

    @cached_property
    def missing_bytes(self) -> list[int]:
        """The bytes of UTF-8 that have no token, where the kind has nothing to fall back on."""
        ids = self.ids
        if self.kind.engine == "SPM":
            found = {b for b in range(256) if f"<0x{b:02X}>" in ids or _alone(b) in ids}
            return [b for b in UTF8_BYTES if b not in found and b != ord(" ")]
        if self.kind.engine == "RWKV":
            # The converter writes a token as Python prints bytes.
            spellings = {b: (repr(bytes([b]))[2:-1], f"\\x{b:02x}", _alone(b)) for b in UTF8_BYTES}
            return [b for b, texts in spellings.items() if ids.keys().isdisjoint(texts)]
        return []


def load(files: ModelFiles) -> LoadedGguf | None:
    """Load the part of a model that has the vocabulary, or else its first readable part."""
    parts = sorted(files.each(Gguf), key=lambda part: part[1].vocabulary is None)
    return next((LoadedGguf(file.name, gguf) for file, gguf in parts), None)


def _alone(byte: int) -> str:
    return bytes([byte]).decode(errors="backslashreplace")


def _holds(text: str, *parts: str) -> bool:
    return any(part in text for part in parts)
