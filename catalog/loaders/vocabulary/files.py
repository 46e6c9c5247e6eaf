"""Makes a base vocabulary from each kind of file but SentencePiece's, as a class would read it."""

from catalog.core.documents import MergesTxt, Tekken, Tiktoken, VocabJson, VocabTxt, WrittenToken
from catalog.core.json_values import as_text
from catalog.core.spelling import Spelling
from catalog.core.vocabulary import Vocabulary
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.folder import Folder, Found
from catalog.loaders.vocabulary import derived
from catalog.loaders.vocabulary.base import BaseVocabulary
from catalog.loaders.vocabulary.head import head_texts

_TEKKEN_ROLES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>", "pad": "<pad>"}


def from_tokenizer_json(
    folder: Folder, class_: TokenizerClass | None = None
) -> BaseVocabulary | None:
    if folder.tokenizer_json is None or folder.pipeline is None:
        return None
    name, saved = folder.tokenizer_json
    # The tokenizers library refuses another version, and an added token without its flags.
    loads = saved.values.get("version", "1.0") == "1.0" and all(
        token.special is not None and token.lstrip is not None for token in saved.added_tokens
    )
    return BaseVocabulary(
        source=name,
        vocabulary=saved.vocabulary,
        loader=class_ if loads else None,
        algorithm=saved.algorithm,
        spelling=folder.pipeline.spelling,
        merges=saved.merges,
    )


def from_vocab_json(folder: Folder, class_: TokenizerClass | None = None) -> BaseVocabulary | None:
    found = folder.find(VocabJson, "vocab.json")
    if found is None:
        return None
    language = as_text(folder.settings.get("target_lang")) or ""
    vocabulary = found.document.vocabulary or found.document.by_language.get(language)
    if vocabulary is None:
        return None
    rules = folder.find(MergesTxt)
    lacks_merges = class_ is not None and class_.algorithm == "BPE" and rules is None
    return BaseVocabulary(
        source=found.name,
        vocabulary=vocabulary,
        loader=None if lacks_merges else class_,
        algorithm="BPE" if rules else None,
        spelling=_spelling(vocabulary, class_),
        merges=rules.document.merges if rules else None,
    )


def from_vocab_txt(folder: Folder, class_: TokenizerClass | None = None) -> BaseVocabulary | None:
    found = folder.find(VocabTxt)
    if found is None:
        return None
    lines = found.document.lines
    if class_ is None or class_.backend != "python":
        lines = derived.right_trimmed(lines)
    elif class_.reads == "stripped vocab.txt":
        lines = derived.stripped(lines)
    elif class_.reads == "counted vocab.txt":
        lines = derived.without_counts(lines, head_texts(folder, class_))
    return BaseVocabulary(
        source=found.name, vocabulary=lines, loader=class_, spelling=_spelling(lines, class_)
    )


def _spelling(vocabulary: Vocabulary, class_: TokenizerClass | None) -> Spelling | None:
    return class_.spelling if class_ else derived.spelling_shown_by(vocabulary)


def from_ranks(found: Found[Tiktoken], class_: TokenizerClass | None = None) -> BaseVocabulary:
    return BaseVocabulary(
        source=found.name,
        vocabulary=found.document.vocabulary,
        loader=class_,
        algorithm="BPE",
        spelling="byte-level",
        fills_gaps=True,
        needs_class=True,
    )


def from_tekken(folder: Folder, class_: TokenizerClass | None) -> BaseVocabulary | None:
    found = folder.find(Tekken)
    if found is None:
        return None
    name, tekken = found
    return BaseVocabulary(
        source=name,
        vocabulary=tekken.vocabulary,
        loader=class_,
        algorithm="BPE",
        spelling="byte-level",
        marked=tuple(WrittenToken(token.content, special=True) for token in tekken.special_tokens),
        roles=_TEKKEN_ROLES,
    )
