"""The result of numbering a model's added tokens."""

import msgspec

from catalog.core.tokenizer import ListedToken
from catalog.core.vocabulary import Vocabulary
from catalog.loaders.vocabulary import BaseVocabulary


class Numbering(msgspec.Struct, frozen=True):
    base: BaseVocabulary | None
    """The base vocabulary, without the entries that added tokens have displaced."""
    listed: dict[str, ListedToken]
    numbered_by: dict[str, str] = {}
    """What gave a listed token its id, where that is not the token's source."""
    displaced: dict[str, ListedToken] = {}
    """Tokens whose id loading also gives to a later one. They are no longer in the vocabulary,
    yet a role that names one still has that id."""

    unmoved: Vocabulary | None = None
    """The base vocabulary as it was, where a written id has moved an entry out of it."""
    has_unfilled_gaps: bool = False
    """Loading fills the gaps between added ids, but they are too many to fill here."""

    def id_and_source(self, text: str) -> tuple[int, str] | None:
        token = self.listed.get(text) or self.displaced.get(text)
        return (token.id, self.numbered_by.get(text) or token.source) if token else None
