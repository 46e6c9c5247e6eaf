"""The base vocabulary: which file gives it, and what the class makes of that file."""

import sys
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from catalog.domain.documents import (
    Algorithm,
    MergesTxt,
    SentencePiece,
    Tekken,
    Tiktoken,
    VocabJson,
    VocabTxt,
    WrittenToken,
)
from catalog.domain.spelling import Spelling
from catalog.domain.vocabulary import Merges, Vocabulary
from catalog.resolve import derived
from catalog.resolve.choice import Choice
from catalog.resolve.classes import GENERIC, Slot, TokenizerClass, spell_out
from catalog.resolve.folder import Folder, Found
from catalog.resolve.pipeline import spelling_of
from catalog.resolve.values import as_mapping, as_text
from catalog.resolve.written import is_plain, written_roles

VOCABULARY_KINDS = ("vocab_json", "vocab_txt", "sentencepiece", "tiktoken", "tekken")
CODE_POINTS = sys.maxunicode + 1
# Every Rust-backed class falls back on a file with one of these names.
_FALLBACK_NAMES = ("tokenizer.model", "tiktoken.model")
_TEKKEN_ROLES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>", "pad": "<pad>"}


class Base(msgspec.Struct, frozen=True, kw_only=True):
    source: str
    vocabulary: Vocabulary | None
    """None where a token's id is its code point: too many to list, and not all are valid text."""
    loader: TokenizerClass | None = None
    """The class that loads this vocabulary. None if the folder cannot be loaded."""
    algorithm: Algorithm | None = None
    spelling: Spelling | None = None
    merges: Merges | None = None
    marked: tuple[WrittenToken, ...] = ()
    """The entries that the vocabulary file itself marks as added tokens."""
    roles: Mapping[str, str] = {}
    """The roles that the vocabulary file gives, if nothing else does."""
    fills_gaps: bool = False
    """Loading fills the gaps between added ids with placeholders."""
    takes_new_names: bool = False
    """An added token that is written at an entry's id renames that entry."""
    matches_raw_text: bool = False
    """Loading turns `normalized` off for every added token."""
    needs_class: bool = False
    """The file is of a kind to which classes add tokens of their own."""

    def id_of(self, token: str) -> int | None:
        if self.vocabulary is None:
            return ord(token) if len(token) == 1 else None
        return self.vocabulary.id_by_token.get(token)

    @property
    def size(self) -> int:
        return CODE_POINTS if self.vocabulary is None else self.vocabulary.size


def find_base(folder: Folder, choice: Choice) -> Base | None:
    classes = choice.classes
    # With nothing to go by, version 5 tries the generic class. A loose file is no folder to load.
    if not classes and not choice.custom and (folder.tokenizer_json or not folder.files.loose):
        classes = (GENERIC,)
    for record in classes:
        if base := _as_loaded(folder, record):
            return base
    if choice.is_python_backed:
        # Its other files, such as Marian's source.spm, number their pieces in their own way.
        return _from_tokenizer_json(folder)
    return _as_written(folder, choice)


def loaded_class(choice: Choice, base: Base | None) -> TokenizerClass | None:
    return (base and base.loader) or choice.current


def head_tokens(folder: Folder, record: TokenizerClass) -> list[WrittenToken]:
    """The tokens that a class puts first, with each role's slot filled."""
    roles = written_roles(folder)
    tokens = []
    for part in record.layout.head:
        if isinstance(part, Slot):
            named = roles.get(part.role)
            token = (named and named.token) or WrittenToken(record.roles[part.role])
            tokens.append(replace(token, **part.flags) if is_plain(token) else token)
        else:
            tokens += map(WrittenToken, spell_out((part,), folder.settings))
    return tokens


def _head(folder: Folder, record: TokenizerClass) -> tuple[str, ...]:
    return tuple(token.content for token in head_tokens(folder, record))


def _as_loaded(folder: Folder, record: TokenizerClass) -> Base | None:
    if record.backend == "python":
        return _from_own_file(folder, record)
    if folder.tokenizer_json:
        return _from_tokenizer_json(folder, record)
    return _from_own_file(folder, record) or _from_fallback(folder, record)


def _from_own_file(folder: Folder, record: TokenizerClass) -> Base | None:
    match record.reads:
        case "vocab.json":
            return _from_vocab_json(folder, record)
        case "vocab.txt" | "stripped vocab.txt" | "counted vocab.txt":
            return _from_vocab_txt(folder, record)
        case "sentencepiece":
            found = folder.find(SentencePiece, record.vocabulary_file) or folder.find(SentencePiece)
            return found and _from_pieces(folder, found, record)
        case "bytes":
            characters = derived.byte_tokens(
                record.byte_form, record.layout.skip, len(record.layout.head)
            )
            return Base(source=record.source, vocabulary=characters, loader=record)
        case "code points":
            return Base(source=record.source, vocabulary=None, loader=record)
        case "tokenizer.json" | "unread":
            return None


def _from_fallback(folder: Folder, record: TokenizerClass) -> Base | None:
    if tekken := _from_tekken(folder, record):
        return tekken
    for name in _FALLBACK_NAMES:
        if pieces := folder.find(SentencePiece, name):
            return _from_pieces(folder, pieces, record)
        if ranks := folder.find(Tiktoken, name):
            return _from_ranks(ranks, record)
    return None


def _as_written(folder: Folder, choice: Choice) -> Base | None:
    """Whatever vocabulary the folder has, when no class would load it."""
    pieces, ranks = folder.find(SentencePiece), folder.find(Tiktoken)
    return (
        _from_tokenizer_json(folder)
        or _from_tekken(folder, None if choice.custom else GENERIC)
        or _from_vocab_json(folder)
        or _from_vocab_txt(folder)
        or (ranks and _from_ranks(ranks))
        or (pieces and _from_pieces(folder, pieces))
    )


def _from_tokenizer_json(folder: Folder, record: TokenizerClass | None = None) -> Base | None:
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


def _from_vocab_json(folder: Folder, record: TokenizerClass | None = None) -> Base | None:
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


def _from_vocab_txt(folder: Folder, record: TokenizerClass | None = None) -> Base | None:
    found = folder.find(VocabTxt)
    if found is None:
        return None
    lines = found.document.lines
    if record is None or record.backend != "python":
        lines = derived.right_trimmed(lines)
    elif record.reads == "stripped vocab.txt":
        lines = derived.stripped(lines)
    elif record.reads == "counted vocab.txt":
        lines = derived.without_counts(lines, _head(folder, record))
    return Base(
        source=found.name, vocabulary=lines, loader=record, spelling=_spelling(lines, record)
    )


def _spelling(vocabulary: Vocabulary, record: TokenizerClass | None) -> Spelling | None:
    return record.spelling if record else derived.spelling_shown_by(vocabulary)


def _from_pieces(
    folder: Folder, found: Found[SentencePiece], record: TokenizerClass | None = None
) -> Base:
    name, model = found
    base = Base(
        source=name, vocabulary=model.pieces, algorithm=model.algorithm, spelling="sentencepiece"
    )
    if record is None:
        return replace(base, needs_class=True)
    head = _head(folder, record)
    tail = spell_out(record.layout.tail, folder.settings)
    vocabulary = derived.laid_out(model.pieces, head, record.layout.skip, tail)
    base = replace(base, vocabulary=vocabulary, loader=record)
    if record.backend == "python":
        return base
    marked = _marked(model.pieces, model.control_ids, special=True)
    if record.algorithm == "BPE":
        marked += _marked(model.pieces, model.user_defined_ids, special=False)
    base = replace(base, marked=tuple(t for t in marked if t.content in vocabulary.id_by_token))
    if record.backend == "rust":
        return base
    roles = {
        role: token
        for role, number in model.role_ids.items()
        for token in model.pieces.tokens_at(number)
        if role != "pad"
    }
    adds_prefix = (
        as_mapping(model.values.get("normalizer_spec")).get("add_dummy_prefix") is not False
    )
    return replace(
        base, roles=roles, takes_new_names=model.algorithm == "BPE", matches_raw_text=adds_prefix
    )


def _marked(pieces: Vocabulary, ids: tuple[int, ...], *, special: bool) -> list[WrittenToken]:
    return [
        WrittenToken(token, special=special, normalized=False)
        for number in ids
        for token in pieces.tokens_at(number)
    ]


def _from_ranks(found: Found[Tiktoken], record: TokenizerClass | None = None) -> Base:
    return Base(
        source=found.name,
        vocabulary=found.document.vocabulary,
        loader=record,
        algorithm="BPE",
        spelling="byte-level",
        fills_gaps=True,
        needs_class=True,
    )


def _from_tekken(folder: Folder, record: TokenizerClass | None) -> Base | None:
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
