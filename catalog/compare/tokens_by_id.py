"""A model's tokens in the form in which they are compared, whatever file they came from."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple, Self

from catalog.core.spelling import CONTINUATION, SPACE_MARK
from catalog.core.tokenizer import FLAGS, Tokenizer
from catalog.core.vocabulary import Vocabulary

_FILLER = re.compile(r"\[PAD\d+]")
_NO_VOCABULARY = Vocabulary.from_list([])

Flags = tuple[bool | None, ...]
"""Those of FLAGS, in that order."""


class Listed(NamedTuple):
    """What the comparison needs of a listed token."""

    id: int
    token: str
    flags: Flags | None
    """None if it is not an added token."""


class ComparableBase(NamedTuple):
    """A base vocabulary, with a GGUF file's own spelling of WordPiece turned back."""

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
        """A GGUF file names each spare embedding row, but no model was trained on that token."""
        return self.is_gguf and token is not None and _FILLER.fullmatch(token) is not None

    def beyond(self, listed: Iterable[Listed]) -> dict[int, str]:
        """The listed tokens that this lacks."""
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
    """The converter to GGUF writes spaces for the marks of an added token that is not special."""
    if a is None or b is None or base_a.is_gguf == base_b.is_gguf:
        return a == b
    converted, source = (a, b) if base_a.is_gguf else (b, a)
    return converted in (source, source.replace(SPACE_MARK, " "))


@dataclass(frozen=True, slots=True)
class TokensById:
    base: ComparableBase
    extra: Mapping[int, str]
    """The added tokens that the base does not have."""
    added: Mapping[int, Flags]
    complete: bool

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> Self:
        stored = tokenizer.vocabulary or _NO_VOCABULARY
        base = ComparableBase.of(stored, tokenizer.is_gguf, tokenizer.algorithm)
        listed = [Listed(t.id, t.token, _flags(t) if t.added else None) for t in tokenizer.listed]
        return cls(base, base.beyond(listed), added_in(listed), tokenizer.vocab_size is not None)

    def token_at(self, token_id: int) -> str | None:
        if token_id in self.extra:
            return self.extra[token_id]
        base = self.base.tokens
        tokens = base.tokens_at(token_id) if token_id < base.end else None
        return tokens[-1] if tokens else None


_flags = attrgetter(*FLAGS)


def added_in(listed: Iterable[Listed]) -> dict[int, Flags]:
    return {token.id: token.flags for token in listed if token.flags}
