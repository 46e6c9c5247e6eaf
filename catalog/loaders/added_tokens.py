"""The added tokens as each file writes them, before loading decides between them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from catalog.core.documents import (
    AddedTokens,
    File,
    ModelFiles,
    RoleDocument,
    TokenizerConfig,
    TokenizerJson,
    WrittenToken,
)
from catalog.core.lazy import cached_property
from catalog.core.vocabulary import Vocabulary
from catalog.core.wording import shown
from catalog.loaders.classes.tokenizer_class import TokenizerClass
from catalog.loaders.files import FileUse

# Python prints a dict's keys in single quotes, which JSON never does. A bare name as the value
# makes it a piece of code.
is_stringified = re.compile(
    r"""AddedToken\(
    | \{ (?: '[^']+' :\ ? (?:['"\[({\d-]|None|True|False|AddedToken\()
          | \d+ :\ (?:'|AddedToken\() ) .* \}$""",
    re.DOTALL | re.VERBOSE,
).match
is_control = re.compile(r"<.+>|\[.+\]", re.DOTALL).fullmatch
"""Whether a token is spelt as control tokens are, and not as a piece of text."""


def token_lists(document: RoleDocument) -> Iterator[tuple[str, tuple[WrittenToken, ...]]]:
    """Yield the lists of special tokens that have no role, each with its key."""
    yield "additional_special_tokens", document.additional or ()
    yield "extra_special_tokens", document.extra_list or ()


class AddedList(NamedTuple):
    """One file's list of added tokens."""

    file: str
    key: str | None
    tokens: tuple[WrittenToken, ...]
    spare: bool
    """AutoTokenizer does not read it."""


class Claim(NamedTuple):
    """One file's statement that a token has an id."""

    token: str
    id: int
    file: str
    section: str | None
    """The key that the token is listed under. None in a file that maps tokens to ids."""
    spare: bool

    @property
    def key(self) -> str:
        return self.section or shown(self.token)


class WrittenTokens:
    def __init__(
        self,
        files: ModelFiles,
        uses: Mapping[str, FileUse],
        class_: TokenizerClass | None,
        base: Vocabulary | None,
        base_file: str | None,
    ) -> None:
        self.base = base
        """The base vocabulary, with any entry that an added token moves to another id."""
        self._class = class_
        self._source = base_file
        self.base_kind = next((file.kind for file in files.files if file.name == base_file), None)
        needs_pieces = class_ is not None and class_.reads == "sentencepiece"
        self.base_is_stray = needs_pieces and self.base_kind in ("vocab_json", "vocab_txt")
        """The only vocabulary here is of a kind that the declared class never reads."""
        self.lists = [
            AddedList(file.name, key, tokens, uses[file.name] == "spare")
            for file, key, tokens in _lists_in(files)
            if uses[file.name] != "ignored"
        ]

    @cached_property
    def pairs(self) -> set[tuple[str, int]]:
        """Each token with each id that it is given, pooled over the files."""
        return {
            (token.content, token.id)
            for added in self.lists
            for token in added.tokens
            if token.id is not None
        }

    @cached_property
    def contents(self) -> set[str]:
        return {content for content, _ in self.pairs}

    @cached_property
    def stringified(self) -> set[str]:
        return set(filter(is_stringified, self.contents))

    @cached_property
    def repeated_ids(self) -> set[int]:
        ids = [token_id for _, token_id in self.pairs]
        if len(set(ids)) == len(ids):
            return set()
        return {token_id for token_id, count in Counter(ids).items() if count > 1}

    @cached_property
    def against_base(self) -> set[tuple[str, int]]:
        """The pairs whose token or id the base vocabulary has, but not with one another."""
        base = self.base
        if base is None or not self.pairs:
            return set()
        end = base.end
        pairs = {
            (token, i)
            for token, i in self.pairs
            if (i < end if (base_id := base.id_of(token)) is None else base_id != i)
        }
        if pairs and (class_ := self._class) and class_.shifts_ids:
            # A fairseq-style class puts its control tokens where it likes, whatever the pieces say.
            placed = {*class_.roles.values(), *class_.layout.head}
            pairs = {pair for pair in pairs if pair[0] not in placed}
        return pairs

    @cached_property
    def disputed(self) -> set[str]:
        """The tokens that have more than one id, counting the base vocabulary's."""
        tokens = set(self.base_ids_in_dispute)
        if len(self.contents) < len(self.pairs):
            counts = Counter(content for content, _ in self.pairs)
            tokens.update(content for content, count in counts.items() if count > 1)
        return tokens - {""}

    @cached_property
    def base_ids_in_dispute(self) -> dict[str, int]:
        base = self.base
        ids = ((token, base.id_of(token)) for token, _ in sorted(self.against_base) if base)
        return {token: token_id for token, token_id in ids if token_id is not None}

    def claims(self) -> Iterator[Claim]:
        for file, key, tokens, spare in self.lists:
            for token in tokens:
                if token.content and token.id is not None:
                    yield Claim(token.content, token.id, file, key, spare)

    def base_claim(self, token: str, token_id: int) -> Claim:
        section = "model.vocab" if self.base_kind == "tokenizer_json" else None
        return Claim(token, token_id, self._source or "", section, self.base_is_stray)


def _lists_in(files: ModelFiles) -> Iterator[tuple[File, str | None, tuple[WrittenToken, ...]]]:
    for file, saved in files.each(TokenizerJson):
        yield file, "added_tokens", saved.added_tokens
    for file, config in files.each(TokenizerConfig):
        if config.added_tokens is not None:
            yield file, "added_tokens_decoder", config.added_tokens
    for file, legacy in files.each(AddedTokens):
        yield file, None, legacy.tokens
