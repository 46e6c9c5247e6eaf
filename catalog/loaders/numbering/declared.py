"""The added tokens that a folder's files declare, with the ids and flags written there."""

from catalog.core.documents import WrittenToken
from catalog.core.tokenizer import STANDARD_ROLES, ListedToken
from catalog.loaders.folder import Folder, listed_token
from catalog.loaders.roles.naming import Names
from catalog.loaders.roles.written import is_plain


def flagless_tokens(folder: Folder) -> list[ListedToken]:
    """Return the tokens of added_tokens.json, which has no flags."""
    if folder.added_tokens is None:
        return []
    name, document = folder.added_tokens
    return [
        ListedToken(token.id, token.content, True, None, None, None, None, None, name)
        for token in document.tokens
        if token.content and token.id is not None
    ]


def declared_tokens(folder: Folder, names: Names, saved: list[ListedToken]) -> list[ListedToken]:
    """Return the added tokens that loading takes from the files, one for each id."""
    if not folder.legacy:
        return folder.decoder_tokens
    special = _special_from_the_start(folder, names)
    by_id = {}
    for old in flagless_tokens(folder):
        flagged = WrittenToken(old.token, special=old.token in special)
        by_id[old.id] = listed_token(flagged, old.id, old.source)
    by_id.update((token.id, token) for token in saved)
    return list(by_id.values())


def _special_from_the_start(folder: Folder, names: Names) -> set[str]:
    """Return the texts that are known to be special when added_tokens.json is opened.

    Class defaults, a model's own roles and the config's token objects are looked at only later.
    """
    config_name = folder.config and folder.config.name
    return {
        token.content
        for role, token, named in names.tokens()
        if role in (*STANDARD_ROLES, "additional")
        and not named.by_default
        and (is_plain(token) or named.source != config_name)
    }
