"""Where a loader may see an added token otherwise than the catalog lists it."""

from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter
from typing import Any

from catalog.core.tokenizer import MATCHING_FLAGS, STANDARD_ROLES, ListedToken, Tokenizer
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.classes.tokenizer_class import spell_out
from catalog.loaders.classes.traits import MATCH_ROLES_PLAINLY_IN_4
from catalog.loaders.folder import Folder, listed_token
from catalog.loaders.roles.written import is_plain, written_additional, written_roles

NOT_ADDED = "not added"


_matching = attrgetter("id", *MATCHING_FLAGS)


class Departures:
    """Each method maps a token to how a loader sees it otherwise. Mostly there is none."""

    def __init__(self, folder: Folder, tokenizer: Tokenizer) -> None:
        self._folder = folder
        self._listed = {token.token: token for token in tokenizer.listed if token.added}
        self._vocabulary = tokenizer.vocabulary
        self._roles = tokenizer.roles
        self._saved = folder.saved_tokens
        self._declared = folder.decoder_tokens

    def in_tokenizers(self) -> dict[str, Any]:
        """Compare with the library, which reads tokenizer.json alone and numbers in its order."""
        present = {token.token for token in self._saved}
        missing = dict.fromkeys(self._listed.keys() - present, NOT_ADDED)
        reordered = {b.token: f"after {a.id}" for a, b in pairwise(self._saved) if b.id < a.id}
        return missing | reordered | self._unlike(self._saved)

    def in_5(self, class_: TokenizerClass) -> dict[str, Any]:
        """Compare with version 5, whose named classes lose what `added_tokens_decoder` lacks."""
        if self._folder.legacy or class_.backend == "generic":
            return {}
        declared = {token.token for token in self._declared}
        return {token.token: NOT_ADDED for token in self._saved if token.token not in declared}

    def in_4(self, class_: TokenizerClass) -> dict[str, Any]:
        """Compare with version 4, which keeps flags that 5 resets, and has defaults of its own."""
        declared = self._declared
        numbered = {token.token for token in (*declared, *self._saved)}
        found = self._unlike(declared or self._saved)
        if not self._folder.legacy:
            found |= dict.fromkeys(self._listed.keys() - numbered, "not declared")
        named_roles = written_roles(self._folder)
        # The catalog lists no default that only this version would append.
        defaults = [text for role, text in class_.v4_roles.items() if role not in named_roles]
        if class_.additional and (class_.joins_additional or not written_additional(self._folder)):
            defaults += spell_out(class_.additional, self._folder.settings)
        if (base := self._vocabulary) is not None and not self._folder.why_roles_are_hidden():
            lacking = (text for text in defaults if text not in self._listed and text not in base)
            found |= dict.fromkeys(lacking, "appended by the class")
        if not numbered and _sets_flags_in_4(class_):
            # No file gives the flags, so the tokens of the class's roles get flags of its own.
            own = (r.token for r in self._roles if r.role in class_.roles)
            found |= dict.fromkeys(self._listed.keys() & own, "with the flags of the class")
        if class_.backend == "python":
            # The class gives its default token flags of its own.
            unnamed = (text for role, text in class_.roles.items() if role not in named_roles)
            found |= dict.fromkeys(numbered.intersection(unnamed), "a default of the class")
        elif "mask" not in named_roles and not _is_bert(class_):
            # Most classes make their default mask take the space before it.
            mask = self._listed.get(class_.roles.get("mask", ""))
            if mask and (not mask.lstrip or mask.rstrip or mask.single_word):
                found[mask.token] = "a default of the class"
        for role, named in named_roles.items():
            token = named.token
            if token is None or (listed := self._listed.get(token.content)) is None:
                continue
            if not is_plain(token):
                found |= self._unlike([listed_token(token, listed.id, named.source)])
            elif role not in STANDARD_ROLES and token.content not in numbered:
                found[token.content] = f"only as {role}_token"
        return found

    def _unlike(self, written: Iterable[ListedToken]) -> dict[str, Any]:
        found = {}
        for token in written:
            listed = self._listed.get(token.token)
            if listed != token and (listed is None or _matching(token) != _matching(listed)):
                found[token.token] = dict(
                    zip(("id", *MATCHING_FLAGS), _matching(token), strict=True)
                )
        return found


def _is_bert(class_: TokenizerClass) -> bool:
    return class_.algorithm == "WordPiece" and not class_.role_flags


def _sets_flags_in_4(class_: TokenizerClass) -> bool:
    is_plain_class = _is_bert(class_) or MATCH_ROLES_PLAINLY_IN_4(class_)
    return class_.backend == "rust" and not is_plain_class
