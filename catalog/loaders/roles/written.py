"""The roles that a folder's files name, with no class's defaults."""

import msgspec
from msgspec.structs import replace

from catalog.core.documents import RoleDocument, SpecialTokensMap, WrittenToken
from catalog.loaders.folder import Folder


class Named(msgspec.Struct, frozen=True, gc=False):
    token: WrittenToken | None
    """None where the source says that the role has no token."""
    source: str
    by_default: bool = False


def is_plain(token: WrittenToken) -> bool:
    """Return whether a token was written as a string, and not as an object with flags."""
    return token == WrittenToken(token.content)


def _as_read(token: WrittenToken | None, document: RoleDocument) -> WrittenToken | None:
    if token is None or is_plain(token) or not isinstance(document, SpecialTokensMap):
        return token
    return replace(token, special=True)


def written_roles(folder: Folder) -> dict[str, Named]:
    roles = {}
    if saved := folder.tokenizer_json:
        for role, text in saved.document.roles.items():
            roles[role] = Named(WrittenToken(text), saved.name)
    for name, document in folder.role_files():
        for role, token in (*document.roles.items(), *document.named_extras.items()):
            roles[role] = Named(_as_read(token, document), name)
    # That name is taken by the list; a key `additional_token` stays among the settings.
    roles.pop("additional", None)
    return roles


def written_additional(folder: Folder) -> list[Named]:
    """Join the files' lists of additional tokens, as version 4 does. Version 5 loses some."""
    by_text: dict[str, Named] = {}
    for name, document in folder.role_files():
        for token in document.extra_list or document.additional or ():
            if token.content not in by_text:
                by_text[token.content] = Named(_as_read(token, document), name)
    return list(by_text.values())


def config_lists_additional(folder: Folder) -> bool:
    """Return whether version 5 takes the config's list in place of the class's own."""
    config = folder.config and folder.config.document
    return bool(config and (config.extra_list or (config.additional and not config.named_extras)))


def added_texts(folder: Folder) -> set[str]:
    """Return the text of every added token that a file numbers."""
    lists = (
        folder.config and folder.config.document.added_tokens,
        folder.tokenizer_json and folder.tokenizer_json.document.added_tokens,
        folder.added_tokens and folder.added_tokens.document.tokens,
    )
    return {token.content for tokens in lists for token in tokens or ()}
