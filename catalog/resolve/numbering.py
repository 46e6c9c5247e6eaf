"""The id and flags of each added token, as loading leaves them."""

from operator import attrgetter

import msgspec
from msgspec.structs import replace

from catalog.domain.documents import WrittenToken
from catalog.domain.tokenizer import ListedToken
from catalog.domain.vocabulary import Vocabulary
from catalog.resolve import derived
from catalog.resolve.base import Base
from catalog.resolve.classes import TokenizerClass
from catalog.resolve.classes.record import LONGEST_SERIES
from catalog.resolve.declared import (
    declared_tokens,
    decoder_tokens,
    flagless_tokens,
    listed_token,
    saved_tokens,
)
from catalog.resolve.folder import Folder
from catalog.resolve.naming import Names

APPENDED = "appended"


class Numbering(msgspec.Struct, frozen=True):
    base: Base | None
    listed: dict[str, ListedToken]
    numbered_by: dict[str, str]
    """For a listed token, what gave its id, where that is not its source."""

    def id_source(self, token: str) -> str:
        return self.numbered_by.get(token) or self.listed[token].source


def number_tokens(folder: Folder, base: Base | None, names: Names) -> Numbering:
    if base is None or base.loader is None:
        numbering = _as_written(folder, base, names)
    elif base.loader.backend == "python":
        numbering = _in_python(folder, base, base.loader, names)
    else:
        numbering = _in_rust(folder, base, base.loader, names)
    return _without_moved_entries(numbering)


def _as_written(folder: Folder, base: Base | None, names: Names) -> Numbering:
    """Nothing loads the folder, so nothing moves an id or sets a flag."""
    written = (*flagless_tokens(folder), *saved_tokens(folder), *decoder_tokens(folder))
    listed = {token.token: token for token in written if token.token}
    for _, token, _ in names.tokens() if base else ():
        text = token.content
        if base and text not in listed and (number := base.id_of(text)) is not None:
            listed[text] = ListedToken(
                number, text, False, True, None, None, None, None, base.source
            )
    return Numbering(base, listed, {})


def _declared(folder: Folder, names: Names) -> list[ListedToken]:
    in_files = {token.content for _, token, named in names.tokens() if not named.by_class}
    return [token for token in declared_tokens(folder, in_files) if token.token]


def _is_plain(token: WrittenToken) -> bool:
    return token == WrittenToken(token.content)


# Rust-backed classes


class _RustTokens:
    """Added tokens as the tokenizers library keeps them: a written id only gives an order."""

    def __init__(self, base: Base) -> None:
        self.listed: dict[str, ListedToken] = {}
        self.numbered_by: dict[str, str] = {}
        self._base = base
        # A Unigram vocabulary is a list, in which a repeated piece counts twice.
        is_list = base.vocabulary is not None and base.algorithm == "Unigram"
        self._next_id = base.vocabulary.end if base.vocabulary and is_list else base.size

    def _id_for(self, text: str) -> int:
        number = self.listed[text].id if text in self.listed else self._base.id_of(text)
        if number is None:
            number = self._next_id
        self._next_id = max(self._next_id, number + 1)
        return number

    def add_written(self, token: ListedToken) -> None:
        """The last registration of a token sets its flags, and the first its id."""
        text = token.token
        number = self._id_for(text)
        if number == token.id:
            self.numbered_by.pop(text, None)
        else:
            self._note_numberer(text)
            token = replace(token, id=number, written_id=token.id)
        self.listed[text] = token

    def add(self, token: WrittenToken, source: str) -> None:
        text = token.content
        self._note_numberer(text)
        written_id = self.listed[text].written_id if text in self.listed else None
        added = listed_token(token, self._id_for(text), source)
        self.listed[text] = added if written_id is None else replace(added, written_id=written_id)

    def _note_numberer(self, text: str) -> None:
        if text in self.listed:
            self.numbered_by.setdefault(text, self.listed[text].source)
        elif self._base.id_of(text) is None:
            self.numbered_by[text] = APPENDED
        else:
            self.numbered_by[text] = self._base.source

    def set_flags(self, text: str, **flags: bool) -> None:
        if text in self.listed:
            self.listed[text] = replace(self.listed[text], **flags)


def _in_rust(folder: Folder, base: Base, record: TokenizerClass, names: Names) -> Numbering:
    declared = sorted(_declared(folder, names), key=attrgetter("id"))
    if base.takes_new_names:
        base = _with_new_names(base, declared)
    if base.keeps_gaps:
        declared = _with_gaps_filled(base, record, declared)
    tokens = _RustTokens(base)
    for marked in base.marked:
        if base.id_of(marked.content) is not None:
            tokens.add(marked, base.source)
    settled = {token.token for token in declared} | tokens.listed.keys()

    saved = [token for token in saved_tokens(folder) if token.token]
    if record.backend == "generic":
        # It registers again only what differs from tokenizer.json, so forces nothing on the rest.
        left_alone = _alike(saved, declared)
        settled.update(token.token for token in saved)
    else:
        left_alone = set()
        saved = _saved_to_keep(saved, base, settled)
    for token in (*saved, *declared):
        tokens.add_written(token)

    for role, written, named in names.tokens():
        text = written.content
        if text and text not in settled:
            settled.add(text)
            tokens.add(_as_role(written, role, record), named.source)
        elif role != "additional" and text not in left_alone:
            tokens.set_flags(text, special=True)
        if record.resets_special_flags:
            tokens.set_flags(
                text, special=True, lstrip=False, rstrip=False, normalized=False, single_word=False
            )
    return Numbering(base, tokens.listed, tokens.numbered_by)


_flags = attrgetter("special", "lstrip", "rstrip", "normalized", "single_word")


def _alike(saved: list[ListedToken], declared: list[ListedToken]) -> set[str]:
    """The saved tokens that no declaration gives other flags."""
    flags = {token.token: _flags(token) for token in saved}
    changed = {token.token for token in declared if flags.get(token.token) != _flags(token)}
    return flags.keys() - changed


def _saved_to_keep(saved: list[ListedToken], base: Base, declared: set[str]) -> list[ListedToken]:
    """Version 5 rebuilds without these. If it loses one that way, we start from all, as 4 does."""
    only_saved = [token for token in saved if token.token not in declared]
    loses_one = any(base.id_of(token.token) is None for token in only_saved)
    return saved if loses_one else only_saved


def _as_role(token: WrittenToken, role: str, record: TokenizerClass) -> WrittenToken:
    if _is_plain(token):
        return WrittenToken(token.content, None, True, **record.role_flags.get(role, {}))
    normalized = not token.special if token.normalized is None else token.normalized
    return replace(token, special=role != "additional" or token.special, normalized=normalized)


def _with_new_names(base: Base, declared: list[ListedToken]) -> Base:
    if base.vocabulary is None:
        return base
    declared_ids = {token.id for token in declared}
    names = tuple(
        (token.id, token.token)
        for token in declared
        if token.id < base.vocabulary.end
        and (present := base.id_of(token.token)) != token.id
        and (present is None or present in declared_ids)
    )
    return replace(base, vocabulary=derived.renamed(base.vocabulary, names)) if names else base


def _with_gaps_filled(
    base: Base, record: TokenizerClass, declared: list[ListedToken]
) -> list[ListedToken]:
    end = declared[-1].id if declared else 0
    if end - base.size > LONGEST_SERIES:
        return declared
    gaps = set(range(base.size, end)) - {token.id for token in declared}
    placeholders = [
        listed_token(WrittenToken(f"<|reserved_token_{gap}|>", special=True), gap, record.source)
        for gap in gaps
    ]
    return sorted(declared + placeholders, key=attrgetter("id"))


# Python-backed classes


def _in_python(folder: Folder, base: Base, record: TokenizerClass, names: Names) -> Numbering:
    """Written ids stand, gaps and all. A new token's id is the count of tokens so far."""
    by_id = {
        token.id: token for token in (*_fixed_tokens(record, names), *_declared(folder, names))
    }
    listed = {token.token: token for token in by_id.values()}
    if record.replaces_entries and base.vocabulary:
        base = replace(base, vocabulary=_without_taken_ids(base.vocabulary, listed))
    count = base.size + sum(base.id_of(text) is None for text in listed)
    numbered_by = {}
    for _, token, named in names.tokens():
        text = token.content
        if text and text not in listed:
            number = base.id_of(text)
            numbered_by[text] = APPENDED if number is None else base.source
            if number is None:
                number, count = count, count + 1
            listed[text] = listed_token(WrittenToken(text, special=True), number, named.source)
    if record.adds_long_entries and base.vocabulary:
        ids = base.vocabulary.id_by_token
        for text in derived.long_entries(base.vocabulary):
            entry = WrittenToken(text, lstrip=True, rstrip=True, normalized=False)
            earlier = listed.get(text)
            number, source = (earlier.id, earlier.source) if earlier else (ids[text], base.source)
            listed[text] = listed_token(entry, number, source)
    return Numbering(base, listed, numbered_by)


def _fixed_tokens(record: TokenizerClass, names: Names) -> list[ListedToken]:
    """The tokens that a class with no vocabulary file puts before the bytes."""
    fixed = []
    for number, slot in enumerate(record.layout.head if record.reads == "bytes" else ()):
        role = str(slot).strip("{}")
        named = names.roles.get(role)
        token = (named and named.token) or WrittenToken(record.roles.get(role, role))
        if _is_plain(token):
            token = replace(token, **record.role_flags.get(role, {}))
        fixed.append(listed_token(token, number, record.source))
    return fixed


def _without_taken_ids(vocabulary: Vocabulary, listed: dict[str, ListedToken]) -> Vocabulary:
    taken = frozenset(
        entry
        for token in listed.values()
        for entry in vocabulary.tokens_at(token.id)
        if entry not in listed
    )
    return derived.without(vocabulary, taken) if taken else vocabulary


def _without_moved_entries(numbering: Numbering) -> Numbering:
    """A token has one id: where a written id stands, the vocabulary's entry gives way."""
    base = numbering.base
    if base is None or base.vocabulary is None:
        return numbering
    ids = base.vocabulary.id_by_token if numbering.listed else {}
    moved = frozenset(
        text for text, token in numbering.listed.items() if ids.get(text, token.id) != token.id
    )
    if not moved:
        return numbering
    vocabulary = derived.without(base.vocabulary, moved)
    return replace(numbering, base=replace(base, vocabulary=vocabulary))
