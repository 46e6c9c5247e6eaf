"""Numbers added tokens as they are written, for a folder that no class loads."""

from catalog.core.tokenizer import ListedToken
from catalog.loaders.folder import Folder
from catalog.loaders.numbering.declared import flagless_tokens
from catalog.loaders.numbering.result import Numbering
from catalog.loaders.roles.naming import Names
from catalog.loaders.vocabulary import BaseVocabulary


def number_as_written(folder: Folder, base: BaseVocabulary | None, names: Names) -> Numbering:
    written = (*flagless_tokens(folder), *folder.saved_tokens, *folder.decoder_tokens)
    listed = {token.token: token for token in written}
    if base is None:
        return Numbering(None, listed)
    for text in names.texts():
        if text not in listed and (number := base.id_of(text)) is not None:
            listed[text] = ListedToken(
                number, text, False, True, None, None, None, None, base.source
            )
    return Numbering(base, listed)
