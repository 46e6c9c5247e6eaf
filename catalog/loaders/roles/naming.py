"""Which token each role has: the files first, then the class."""

from collections.abc import Iterator

import msgspec

from catalog.core.documents import WrittenToken
from catalog.core.json_values import as_mapping, as_text
from catalog.core.tokenizer import STANDARD_ROLES
from catalog.loaders.classes import TokenizerClass, spell_out
from catalog.loaders.classes.choice import Choice
from catalog.loaders.folder import Folder
from catalog.loaders.roles.written import (
    Named,
    added_texts,
    config_lists_additional,
    written_additional,
    written_roles,
)
from catalog.loaders.vocabulary import BaseVocabulary


class Names(msgspec.Struct, frozen=True):
    roles: dict[str, Named]
    """In the order in which loading registers them. A role that nothing names is left out."""
    additional: list[Named]
    undecided: frozenset[str]
    """Roles with a default that holds only if a vocabulary, which is not here, has the token."""

    def tokens(self) -> Iterator[tuple[str, WrittenToken, Named]]:
        """Yield each role with its token, less the empty tokens, which loading skips."""
        for role, named in (*self.roles.items(), *(("additional", n) for n in self.additional)):
            if named.token and named.token.content:
                yield role, named.token, named

    def texts(self) -> list[str]:
        return [token.content for _, token, _ in self.tokens()]

    def role_texts(self) -> set[str]:
        return {token.content for role, token, _ in self.tokens() if role != "additional"}


class _Tokens:
    """The tokens that the files have, before loading appends any."""

    def __init__(self, folder: Folder, base: BaseVocabulary | None) -> None:
        self._added = added_texts(folder)
        self._base = base

    def __contains__(self, text: str) -> bool:
        return text in self._added or (
            self._base is not None and self._base.id_of(text) is not None
        )


def name_roles(folder: Folder, choice: Choice, base: BaseVocabulary | None) -> Names:
    roles, additional = written_roles(folder), written_additional(folder)
    present = _Tokens(folder, base)
    undecided: frozenset[str] = frozenset()
    if not folder.why_roles_are_hidden():
        defaults = _default_roles(choice, base, present)
        roles = {role: named for role, named in defaults.items() if named} | roles
        if base is None:
            undecided = frozenset(defaults.keys() - roles.keys())
        if "pad" not in roles and (padding := _saved_padding(folder, choice)):
            roles["pad"] = padding
        if base and base.loader:
            additional += _default_additional(folder, base, base.loader, additional)
    for class_ in choice.classes:
        for role in class_.optional_roles & roles.keys():
            if (token := roles[role].token) and token.content not in present:
                del roles[role]
    standard = {role: roles.pop(role) for role in STANDARD_ROLES if role in roles}
    return Names(standard | roles, additional, undecided)


def _default_roles(
    choice: Choice, base: BaseVocabulary | None, present: _Tokens
) -> dict[str, Named | None]:
    """Return the classes' default tokens, with None for one that does not hold.

    A default that both versions of transformers give holds outright. Any other holds if the files
    have its token, so that no role is lost and no token is invented.
    """
    givers = [(choice.v5.roles, choice.v5.source)] if choice.v5 else []
    givers += [(choice.fallback.v4_roles, choice.fallback.source)] if choice.fallback else []
    givers += [(base.roles, base.roles_source or base.source)] if base else []
    defaults: dict[str, Named | None] = {}
    for roles, source in givers:
        for role, text in roles.items():
            if defaults.get(role) is None:
                holds = text in present or _all_give(choice.classes, role, text)
                defaults[role] = (
                    Named(WrittenToken(text), source, by_default=True) if holds else None
                )
    return defaults


def _all_give(classes: tuple[TokenizerClass, ...], role: str, text: str) -> bool:
    gives = [class_.roles.get(role) == text and role not in class_.new_roles for class_ in classes]
    return bool(gives) and all(gives)


def _saved_padding(folder: Folder, choice: Choice) -> Named | None:
    saved = folder.tokenizer_json
    if saved is None or not choice.pads_from_tokenizer_json:
        return None
    text = as_text(as_mapping(saved.document.values.get("padding")).get("pad_token"))
    return Named(WrittenToken(text), saved.name, by_default=True) if text else None


def _default_additional(
    folder: Folder, base: BaseVocabulary, class_: TokenizerClass, written: list[Named]
) -> list[Named]:
    texts = spell_out(class_.additional, folder.settings)
    taken = {named.token.content for named in written if named.token}
    if written and not class_.joins_additional:
        return []
    if base.marked or config_lists_additional(folder) or not taken.isdisjoint(texts):
        # Here version 5 drops the class's list, and the ids that 4 appends are not the model's.
        texts = tuple(text for text in texts if base.id_of(text) is not None)
    return [
        Named(WrittenToken(text), class_.source, by_default=True)
        for text in texts
        if text not in taken
    ]
