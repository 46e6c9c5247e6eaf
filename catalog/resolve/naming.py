"""Which token each role has: the files first, then the class."""

from collections.abc import Callable, Iterator

import msgspec

from catalog.domain.documents import WrittenToken
from catalog.resolve.base import Base
from catalog.resolve.choice import Choice
from catalog.resolve.classes import STANDARD_ROLES, TokenizerClass, spell_out
from catalog.resolve.folder import Folder
from catalog.resolve.values import as_mapping, as_text


class Named(msgspec.Struct, frozen=True, gc=False):
    token: WrittenToken | None
    """None where the source says that the role has no token."""
    source: str
    by_class: bool = False


class Names(msgspec.Struct, frozen=True):
    roles: dict[str, Named]
    """In the order in which loading registers them. A role that nothing names is left out."""
    additional: list[Named]
    undecided: set[str]
    """Roles with a default that holds only if a vocabulary, which is not here, has the token."""

    def tokens(self) -> Iterator[tuple[str, WrittenToken, Named]]:
        for role, named in self.roles.items():
            if named.token:
                yield role, named.token, named
        for named in self.additional:
            if named.token:
                yield "additional", named.token, named


def why_roles_are_hidden(folder: Folder) -> str | None:
    """Why a file that we cannot see may name any role."""
    if folder.config is None and (cause := folder.why_unread("tokenizer_config.json")):
        return cause
    return folder.why_unread("special_tokens_map.json") if folder.legacy else None


def name_roles(
    folder: Folder, choice: Choice, base: Base | None, has_token: Callable[[str], bool]
) -> Names:
    roles = _written_roles(folder)
    additional = _written_additional(folder)
    undecided = set()
    record = (base and base.loader) or choice.current
    if not why_roles_are_hidden(folder):
        defaults = _Defaults(choice, base)
        for role in defaults.roles() - roles.keys():
            if named := defaults.token_for(role, has_token):
                roles[role] = named
            elif base is None:
                undecided.add(role)
        if "pad" not in roles and (padding := _saved_padding(folder, choice)):
            roles["pad"] = padding
        if record and base and base.loader and not additional:
            tokens = spell_out(record.additional, folder.settings)
            additional = [Named(WrittenToken(token), record.source, True) for token in tokens]
    for role in record.optional_roles if record else ():
        if role in roles and (token := roles[role].token) and not has_token(token.content):
            del roles[role]
    standard = {role: roles.pop(role) for role in STANDARD_ROLES if role in roles}
    return Names(standard | roles, additional, undecided)


def _written_roles(folder: Folder) -> dict[str, Named]:
    roles = {}
    if saved := folder.tokenizer_json:
        for role, text in saved.document.roles.items():
            roles[role] = Named(WrittenToken(text), saved.name)
    for name, document in folder.role_files():
        for role, token in (*document.roles.items(), *document.named_extras.items()):
            roles[role] = Named(token, name)
    return roles


def _written_additional(folder: Folder) -> list[Named]:
    """Version 5 takes one file's list and so loses tokens. Like version 4, we join them."""
    by_text: dict[str, Named] = {}
    for name, document in folder.role_files():
        for token in document.extra_list or document.additional or ():
            if token.content not in by_text:
                by_text[token.content] = Named(token, name)
    return list(by_text.values())


def may_pad_from_tokenizer_json(choice: Choice) -> bool:
    return choice.current is None or (
        choice.current.backend != "python" and choice.current.pads_from_tokenizer_json
    )


def _saved_padding(folder: Folder, choice: Choice) -> Named | None:
    saved = folder.tokenizer_json
    if saved is None or not may_pad_from_tokenizer_json(choice):
        return None
    token = as_text(as_mapping(saved.document.values.get("padding")).get("pad_token"))
    return Named(WrittenToken(token), saved.name) if token else None


class _Defaults:
    """A default that both versions of transformers give holds outright. One that only one gives
    holds if the files have its token, so that no role is lost and no token is invented."""

    def __init__(self, choice: Choice, base: Base | None) -> None:
        self._current = choice.current
        self._former = choice.former or choice.current
        self._base = base
        self._classes: list[TokenizerClass] = list(filter(None, (self._current, self._former)))

    def roles(self) -> set[str]:
        roles = set(self._base.roles if self._base else ())
        return roles.union(*(record.roles for record in self._classes))

    def token_for(self, role: str, has_token: Callable[[str], bool]) -> Named | None:
        offers = [(record.roles.get(role), record.source) for record in self._classes]
        agreed = len({token for token, _ in offers}) == 1 and not any(
            role in record.new_roles for record in self._classes
        )
        for token, source in offers:
            if token is not None and (agreed or has_token(token)):
                return Named(WrittenToken(token), source, by_class=True)
        if self._base and (token := self._base.roles.get(role)) and has_token(token):
            return Named(WrittenToken(token), self._base.source)
        return None
