"""Which of a folder's files gives the base vocabulary."""

from msgspec.structs import replace

from catalog.core.documents import SentencePiece, Tiktoken
from catalog.loaders.classes import GENERIC, TokenizerClass
from catalog.loaders.classes.choice import Choice
from catalog.loaders.folder import Folder
from catalog.loaders.programs import CTRANSLATE2, META, MISTRAL
from catalog.loaders.vocabulary import derived
from catalog.loaders.vocabulary.base import BaseVocabulary
from catalog.loaders.vocabulary.files import (
    from_ranks,
    from_tekken,
    from_tokenizer_json,
    from_vocab_json,
    from_vocab_txt,
)
from catalog.loaders.vocabulary.pieces import from_pieces
from catalog.loaders.vocabulary.programs import from_own_release, from_token_list

# Every Rust-backed class falls back on a file with one of these names.
_FALLBACK_NAMES = ("tokenizer.model", "tiktoken.model")


def find_base(folder: Folder, choice: Choice) -> BaseVocabulary | None:
    if folder.made_for in (MISTRAL, META):
        return from_own_release(folder)
    base = _for_transformers(folder, choice)
    if folder.made_for != CTRANSLATE2 or folder.tokenizer_json:
        return base
    # A SentencePiece model beside CTranslate2's list only splits the text. Its ids are not used.
    return base if folder.config and base and base.loader else from_token_list(folder)


def _for_transformers(folder: Folder, choice: Choice) -> BaseVocabulary | None:
    classes = choice.classes
    # With nothing to go by, version 5 tries the generic class. A loose file is no folder to load.
    if not classes and not choice.custom and (folder.tokenizer_json or not folder.files.loose):
        classes = (GENERIC,)
    for class_ in classes:
        if base := _as_loaded(folder, class_):
            return base
    if choice.is_python_backed:
        # Its other files, such as Marian's source.spm, number their pieces in their own way.
        return from_tokenizer_json(folder)
    return _as_written(folder, choice)


def loaded_class(choice: Choice, base: BaseVocabulary | None) -> TokenizerClass | None:
    if base and base.has_no_class:
        return None
    return (base and base.loader) or choice.v5


def _as_loaded(folder: Folder, class_: TokenizerClass) -> BaseVocabulary | None:
    if class_.backend == "python":
        return _from_own_file(folder, class_)
    if folder.tokenizer_json:
        return from_tokenizer_json(folder, class_)
    base = _from_own_file(folder, class_) or _from_fallback(folder, class_)
    # Loading stops at a broken tokenizer.json, and never gets to the class's own file.
    return replace(base, loader=None) if base and folder.why_broken("tokenizer.json") else base


def _from_own_file(folder: Folder, class_: TokenizerClass) -> BaseVocabulary | None:
    match class_.reads:
        case "vocab.json":
            return from_vocab_json(folder, class_)
        case "vocab.txt" | "stripped vocab.txt" | "counted vocab.txt":
            return from_vocab_txt(folder, class_)
        case "sentencepiece":
            found = folder.find(SentencePiece, class_.vocabulary_file) or folder.find(SentencePiece)
            return found and from_pieces(folder, found, class_)
        case "bytes":
            characters = derived.byte_tokens(
                class_.byte_form, class_.layout.skip, len(class_.layout.head)
            )
            return BaseVocabulary(source=class_.source, vocabulary=characters, loader=class_)
        case "code points":
            return BaseVocabulary(source=class_.source, vocabulary=None, loader=class_)
        case "tokenizer.json" | "unread":
            return None


def _from_fallback(folder: Folder, class_: TokenizerClass) -> BaseVocabulary | None:
    if tekken := from_tekken(folder, class_):
        return tekken
    for name in _FALLBACK_NAMES:
        if pieces := folder.find(SentencePiece, name):
            return from_pieces(folder, pieces, class_)
        if ranks := folder.find(Tiktoken, name):
            return from_ranks(ranks, class_)
    return None


def _as_written(folder: Folder, choice: Choice) -> BaseVocabulary | None:
    """Return whatever vocabulary the folder has, when no class would load it."""
    pieces, ranks = folder.find(SentencePiece), folder.find(Tiktoken)
    return (
        from_tokenizer_json(folder)
        or from_tekken(folder, None if choice.custom else GENERIC)
        or from_vocab_json(folder)
        or from_vocab_txt(folder)
        or (ranks and from_ranks(ranks))
        or (pieces and from_pieces(folder, pieces))
    )
