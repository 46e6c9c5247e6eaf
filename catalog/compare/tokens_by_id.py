"""A model's tokens in the form in which they are compared, whatever file they came from."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple, Self

from catalog.core.spelling import CONTINUATION, SPACE_MARK
from catalog.core.tokenizer import FLAGS, Tokenizer
from catalog.core.vocabulary import Vocabulary

# The converter to GGUF gives each spare embedding row such a name.
_FILLER = r"\[PAD\d+]"
_is_filler = re.compile(_FILLER).fullmatch
_split_at_filler = re.compile(_FILLER.encode()).split
_NO_VOCABULARY = Vocabulary.from_list([])
_flags = attrgetter(*FLAGS)

Flags = tuple[bool | None, ...]
"""The values of an added token's flags, in the order of FLAGS."""


class Listed(NamedTuple):
    """The part of a listed token that is compared."""

    id: int
    token: str
    flags: Flags | None
    """None if it is not an added token."""


class ComparableBase(NamedTuple):
    """A base vocabulary, with a GGUF file's spelling of WordPiece changed back to the usual one."""

    tokens: Vocabulary
    is_gguf: bool
    is_respelt: bool

    @classmethod
    def of(cls, stored: Vocabulary, is_gguf: bool, algorithm: str | None) -> Self:
        if is_gguf and algorithm == "WordPiece":
            respelt = {_as_wordpiece(token): i for token, i in stored.items()}
            return cls(Vocabulary.from_mapping(respelt), is_gguf, True)
        return cls(stored, is_gguf, False)

    def is_filler(self, token: str | None) -> bool:
        """Return whether a token only names a spare embedding row of a GGUF file."""
        return self.is_gguf and token is not None and _is_filler(token) is not None

    def text_before_fillers(self) -> bytes:
        """Return the packed tokens up to the first filler."""
        return _split_at_filler(self.tokens.text, 1)[0] if self.is_gguf else self.tokens.text

    def extra_tokens(self, listed: Iterable[Listed]) -> dict[int, str]:
        """Return the listed tokens that this vocabulary lacks, by id."""
        base, end = self.tokens, self.tokens.end
        # The converter leaves a control token of WordPiece as it is, and marks any other.
        texts = ((i, t.removeprefix(SPACE_MARK) if self.is_respelt else t) for i, t, _ in listed)
        return {i: token for i, token in texts if i >= end or token not in base.tokens_at(i)}


def _as_wordpiece(token: str) -> str:
    if token.startswith("[") and token.endswith("]"):
        return token
    return token[1:] if token.startswith(SPACE_MARK) else CONTINUATION + token


def are_one_token(
    a: str | None, b: str | None, base_a: ComparableBase, base_b: ComparableBase
) -> bool:
    """Return whether two tokens are equal, or one is how a GGUF file spells the other."""
    if a is None or b is None or base_a.is_gguf == base_b.is_gguf:
        return a == b
    converted, source = (a, b) if base_a.is_gguf else (b, a)
    # The converter writes spaces for the marks of an added token that is not special.
    return converted in (source, source.replace(SPACE_MARK, " "))


@dataclass(frozen=True, slots=True)
class TokensById:
    base: ComparableBase
    extra: Mapping[int, str]
    """The added tokens that the base vocabulary does not have."""
    added: Mapping[int, Flags]
    """The flags of every added token."""
    complete: bool
    """Whether all of the model's tokens are known."""
    listed: Mapping[str, int] = field(default_factory=dict)
    """The id of each listed token. Unlike `extra`, this holds both of two tokens with one id."""

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> Self:
        stored = tokenizer.vocabulary or _NO_VOCABULARY
        base = ComparableBase.of(stored, tokenizer.is_gguf, tokenizer.algorithm)
        listed = [Listed(t.id, t.token, _flags(t) if t.added else None) for t in tokenizer.listed]
        extra, complete = base.extra_tokens(listed), tokenizer.vocab_size is not None
        return cls(base, extra, flags_by_id(listed), complete, tokenizer.listed_ids())

    @property
    def has_vocabulary(self) -> bool:
        return self.base.tokens is not _NO_VOCABULARY

    @property
    def is_empty(self) -> bool:
        return not (self.base.tokens.size or self.extra)

    def token_at(self, token_id: int) -> str | None:
        if token_id in self.extra:
            return self.extra[token_id]
        base = self.base.tokens
        tokens = base.tokens_at(token_id) if token_id < base.end else None
        return tokens[-1] if tokens else None

    def tokens_with(self, ids: Set[int]) -> dict[str, int]:
        """Return every token that has one of the ids, with its id."""
        base = self.base.tokens
        start = bisect_left(base.ids, min(ids, default=base.end))
        # Ids past the end of the base vocabulary, which are the usual case, leave it packed.
        tail = zip(base.tokens[start:], base.ids[start:], strict=True) if start < base.size else ()
        found = {token: i for token, i in tail if i in ids}
        if self.base.is_respelt:
            return {self.extra.get(i, token): i for token, i in found.items()}
        found.update((token, i) for i, token in self.extra.items() if i in ids)
        found.update((token, i) for token, i in self.listed.items() if i in ids)
        return found


def flags_by_id(listed: Iterable[Listed]) -> dict[int, Flags]:
    """Return the flags of those listed tokens that are added tokens."""
    return {token.id: token.flags for token in listed if token.flags}
