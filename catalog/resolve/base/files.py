"""Each other kind of vocabulary file as a base. Without a class, it is taken as written."""

from catalog.domain.documents import MergesTxt, Tekken, Tiktoken, VocabJson, VocabTxt, WrittenToken
from catalog.domain.spelling import Spelling
from catalog.domain.vocabulary import Vocabulary
from catalog.resolve import derived
from catalog.resolve.base.head import head_texts
from catalog.resolve.base.record import Base
from catalog.resolve.classes import TokenizerClass
from catalog.resolve.folder import Folder, Found
from catalog.resolve.pipeline import spelling_of
from catalog.resolve.values import as_text

_TEKKEN_ROLES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>", "pad": "<pad>"}


def from_tokenizer_json(folder: Folder, record: TokenizerClass | None = None) -> Base | None:
    if folder.tokenizer_json is None:
        return None
    name, saved = folder.tokenizer_json
    # The tokenizers library refuses another version, and an added token without its flags.
    loads = saved.values.get("version", "1.0") == "1.0" and all(
        token.special is not None and token.lstrip is not None for token in saved.added_tokens
    )
    return Base(
        source=name,
        vocabulary=saved.vocabulary,
        loader=record if loads else None,
        algorithm=saved.algorithm,
        spelling=spelling_of(saved),
        merges=saved.merges,
    )


def from_vocab_json(folder: Folder, record: TokenizerClass | None = None) -> Base | None:
    found = folder.find(VocabJson, "vocab.json")
    if found is None:
        return None
    language = as_text(folder.settings.get("target_lang")) or ""
    vocabulary = found.document.vocabulary or found.document.by_language.get(language)
    if vocabulary is None:
        return None
    rules = folder.find(MergesTxt)
    lacks_merges = record is not None and record.algorithm == "BPE" and rules is None
    return Base(
        source=found.name,
        vocabulary=vocabulary,
        loader=None if lacks_merges else record,
        algorithm="BPE" if rules else None,
        spelling=_spelling(vocabulary, record),
        merges=rules.document.merges if rules else None,
    )


def from_vocab_txt(folder: Folder, record: TokenizerClass | None = None) -> Base | None:
    found = folder.find(VocabTxt)
    if found is None:
        return None
    lines = found.document.lines
    if record is None or record.backend != "python":
        lines = derived.right_trimmed(lines)
    elif record.reads == "stripped vocab.txt":
        lines = derived.stripped(lines)
    elif record.reads == "counted vocab.txt":
        lines = derived.without_counts(lines, head_texts(folder, record))
    return Base(
        source=found.name, vocabulary=lines, loader=record, spelling=_spelling(lines, record)
    )


def _spelling(vocabulary: Vocabulary, record: TokenizerClass | None) -> Spelling | None:
    return record.spelling if record else derived.spelling_shown_by(vocabulary)


def from_ranks(found: Found[Tiktoken], record: TokenizerClass | None = None) -> Base:
    return Base(
        source=found.name,
        vocabulary=found.document.vocabulary,
        loader=record,
        algorithm="BPE",
        spelling="byte-level",
        fills_gaps=True,
        needs_class=True,
    )


def from_tekken(folder: Folder, record: TokenizerClass | None) -> Base | None:
    found = folder.find(Tekken)
    if found is None:
        return None
    name, tekken = found
    return Base(
        source=name,
        vocabulary=tekken.vocabulary,
        loader=record,
        algorithm="BPE",
        spelling="byte-level",
        marked=tuple(WrittenToken(token.content, special=True) for token in tekken.special_tokens),
        roles=_TEKKEN_ROLES,
    )
