"""A base vocabulary, with what its file tells about numbering the added tokens."""

import sys
from collections.abc import Mapping

import msgspec

from catalog.core.documents import Algorithm, WrittenToken
from catalog.core.spelling import Spelling
from catalog.core.vocabulary import Merges, Vocabulary
from catalog.loaders.classes import TokenizerClass

CODE_POINTS = sys.maxunicode + 1


class BaseVocabulary(msgspec.Struct, frozen=True, kw_only=True):
    source: str
    vocabulary: Vocabulary | None
    """None where a token's id is its code point: too many to list, and not all are valid text."""
    loader: TokenizerClass | None = None
    """The class that loads this vocabulary. None if the folder cannot be loaded."""
    algorithm: Algorithm | None = None
    spelling: Spelling | None = None
    merges: Merges | None = None
    marked: tuple[WrittenToken, ...] = ()
    """The entries that the vocabulary file itself marks as added tokens."""
    roles: Mapping[str, str] = {}
    """The roles that the vocabulary file gives, if nothing else does."""
    roles_source: str | None = None
    """The file that names those roles, if it is another."""
    has_no_class: bool = False
    """The program that the folder was made for reads this file, and transformers has no say."""
    fills_gaps: bool = False
    """Loading fills the gaps between added ids with placeholders."""
    takes_new_names: bool = False
    """An added token that is written at an entry's id renames that entry."""
    matches_raw_text: bool = False
    """Loading turns `normalized` off for every added token."""
    needs_class: bool = False
    """The file is of a kind to which classes add tokens of their own."""

    def id_of(self, token: str) -> int | None:
        if self.vocabulary is None:
            return ord(token) if len(token) == 1 else None
        return self.vocabulary.id_of(token)

    @property
    def size(self) -> int:
        return CODE_POINTS if self.vocabulary is None else self.vocabulary.size
