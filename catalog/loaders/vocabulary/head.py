"""The tokens that a class puts before the entries of its vocabulary file."""

from msgspec.structs import replace

from catalog.core.documents import WrittenToken
from catalog.loaders.classes import Slot, TokenizerClass, spell_out
from catalog.loaders.folder import Folder
from catalog.loaders.roles.written import is_plain, written_roles


def head_tokens(folder: Folder, class_: TokenizerClass) -> list[WrittenToken]:
    """Return the tokens that a class puts first, with each role's slot filled."""
    roles = written_roles(folder)
    tokens = []
    for part in class_.layout.head:
        if isinstance(part, Slot):
            named = roles.get(part.role)
            token = (named and named.token) or WrittenToken(class_.roles[part.role])
            tokens.append(replace(token, **part.flags) if is_plain(token) else token)
        else:
            tokens += map(WrittenToken, spell_out((part,), folder.settings))
    return tokens


def head_texts(folder: Folder, class_: TokenizerClass) -> tuple[str, ...]:
    return tuple(token.content for token in head_tokens(folder, class_))
