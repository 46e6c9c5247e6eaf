"""The added tokens as each file writes them, before loading settles their differences."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from catalog.domain.documents import (
    AddedTokens,
    ModelFiles,
    TokenizerConfig,
    TokenizerJson,
    WrittenToken,
)
from catalog.domain.tokenizer import Tokenizer


class Listing(NamedTuple):
    """One file's list of added tokens."""

    file: str
    key: str | None
    tokens: tuple[WrittenToken, ...]
    ignored: bool
    """Loading does not read it."""


class Claim(NamedTuple):
    """A file's word that a token has an id."""

    token: str
    id: int
    file: str
    key: str | None
    ignored: bool


class WrittenTokens:
    def __init__(self, files: ModelFiles, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.decoder: Listing | None = None
        """`added_tokens_decoder`, whose presence turns off the two legacy files."""
        self.listings = [
            Listing(file.name, "added_tokens", held.added_tokens, False)
            for file, held in files.each(TokenizerJson)
        ]
        for file, config in files.each(TokenizerConfig):
            if config.added_tokens is not None:
                self.decoder = Listing(
                    file.name, "added_tokens_decoder", config.added_tokens, False
                )
                self.listings.append(self.decoder)
        self.listings += [
            Listing(file.name, None, legacy.tokens, self.decoder is not None)
            for file, legacy in files.each(AddedTokens)
        ]

    @cached_property
    def pairs(self) -> set[tuple[str, int]]:
        """Each token with each id that it is given, pooled over the files."""
        return {
            (token.content, token.id)
            for listing in self.listings
            for token in listing.tokens
            if token.id is not None
        }

    @cached_property
    def contents(self) -> set[str]:
        return {content for content, _ in self.pairs}

    @cached_property
    def disputed(self) -> set[str]:
        """The tokens that have more than one id, counting the base vocabulary's."""
        tokens = set()
        if len(self.contents) < len(self.pairs):
            counts = Counter(content for content, _ in self.pairs)
            tokens = {content for content, count in counts.items() if count > 1}
        if self.pairs and (base := self._tokenizer.vocabulary):
            base_id = base.id_by_token.get
            tokens |= {token for token, id_ in self.pairs if base_id(token, id_) != id_}
        return tokens - {""}

    def claims(self) -> Iterator[Claim]:
        for file, key, tokens, ignored in self.listings:
            for token in tokens:
                if token.content and token.id is not None:
                    yield Claim(token.content, token.id, file, key, ignored)

    def base_claim(self, token: str, token_id: int) -> Claim:
        return Claim(token, token_id, self._tokenizer.vocabulary_source or "", None, False)
