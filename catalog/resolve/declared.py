"""The added tokens that a folder's files declare, with the ids and flags written there."""

from collections.abc import Container, Iterable

from catalog.domain.documents import WrittenToken
from catalog.domain.tokenizer import ListedToken
from catalog.resolve.folder import Folder


def listed_token(token: WrittenToken, token_id: int, source: str) -> ListedToken:
    """An added token, with the flags that loading gives where the file has none."""
    special = bool(token.special)
    return ListedToken(
        token_id,
        token.content,
        True,
        special,
        bool(token.lstrip),
        bool(token.rstrip),
        not special if token.normalized is None else token.normalized,
        bool(token.single_word),
        source,
    )


def _numbered(tokens: Iterable[WrittenToken], source: str) -> list[ListedToken]:
    return [listed_token(token, token.id, source) for token in tokens if token.id is not None]


def saved_tokens(folder: Folder) -> list[ListedToken]:
    """Those of tokenizer.json, in its order."""
    saved = folder.tokenizer_json
    return _numbered(saved.document.added_tokens, saved.name) if saved else []


def decoder_tokens(folder: Folder) -> list[ListedToken]:
    """Those of `added_tokens_decoder`, in its order."""
    config = folder.config
    return _numbered(config.document.added_tokens or (), config.name) if config else []


def flagless_tokens(folder: Folder) -> list[ListedToken]:
    """Those of added_tokens.json, which has no flags."""
    found = folder.added_tokens
    return [
        ListedToken(token.id, token.content, True, None, None, None, None, None, found.name)
        for token in (found.document.tokens if found else ())
        if found and token.id is not None
    ]


def declared_tokens(folder: Folder, special: Container[str]) -> list[ListedToken]:
    """What loading takes as declared: one token an id. `special` is what the configs name."""
    if not folder.legacy:
        return decoder_tokens(folder)
    by_id = {
        old.id: listed_token(
            WrittenToken(old.token, special=old.token in special), old.id, old.source
        )
        for old in flagless_tokens(folder)
    }
    by_id.update((token.id, token) for token in saved_tokens(folder))
    return list(by_id.values())


def written_texts(folder: Folder) -> set[str]:
    """The text of every added token that a file numbers."""
    lists = (
        folder.config and folder.config.document.added_tokens,
        folder.tokenizer_json and folder.tokenizer_json.document.added_tokens,
        folder.added_tokens and folder.added_tokens.document.tokens,
    )
    return {token.content for tokens in lists for token in tokens or ()}
