"""The base vocabulary of a folder that is laid out for another program than transformers."""

from msgspec.structs import replace

from catalog.core.documents import SentencePiece, Tiktoken, TokenList
from catalog.loaders.classes import GENERIC
from catalog.loaders.folder import Folder, Found
from catalog.loaders.programs import VERSIONED_PIECES, ctranslate2_roles
from catalog.loaders.vocabulary import derived
from catalog.loaders.vocabulary.base import BaseVocabulary
from catalog.loaders.vocabulary.files import from_ranks, from_tekken
from catalog.loaders.vocabulary.pieces import from_pieces, trainers_roles

_READ_FIRST = ("shared_", "source_v", "source_1_", "vocabulary")


def from_own_release(folder: Folder) -> BaseVocabulary | None:
    """Read the vocabulary as Mistral's and Meta's code do. Of several files, the latest counts."""
    if tekken := from_tekken(folder, GENERIC):
        return tekken
    versioned = {
        file.usual_name: Found(file.name, model)
        for file, model in folder.files.each(SentencePiece)
        if VERSIONED_PIECES.fullmatch(file.usual_name)
    }
    found = versioned[max(versioned)] if versioned else folder.find(SentencePiece)
    if found:
        # The generic class numbers pieces as SentencePiece does, but finds only tokenizer.model.
        base = from_pieces(folder, found, GENERIC)
        return replace(base, roles=trainers_roles(found.document), has_no_class=bool(versioned))
    ranks = folder.find(Tiktoken)
    return ranks and replace(from_ranks(ranks), has_no_class=True)


def from_token_list(folder: Folder) -> BaseVocabulary | None:
    """Return the vocabulary that CTranslate2 looks its input up in."""
    lists = {file.usual_name: (file, found) for file, found in folder.files.each(TokenList)}
    # By name, so that JSON comes before text, as it does for CTranslate2.
    names = (name for start in _READ_FIRST for name in sorted(lists) if name.startswith(start))
    if (name := next(names, None)) is None:
        return None
    file, found = lists[name]
    config = folder.config_beside
    return BaseVocabulary(
        source=file.name,
        vocabulary=found.vocabulary,
        spelling=derived.spelling_shown_by(found.vocabulary),
        roles={} if folder.why_broken("config.json") else ctranslate2_roles(folder.model_settings),
        roles_source=config.name if config else None,
        has_no_class=True,
    )
