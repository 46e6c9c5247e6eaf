"""Numbers added tokens as the classes written in Python do, which keep the written ids."""

from collections.abc import Iterable

from msgspec.structs import replace

from catalog.core.documents import WrittenToken
from catalog.core.tokenizer import APPENDED, ListedToken
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.folder import Folder, listed_token
from catalog.loaders.numbering.declared import declared_tokens
from catalog.loaders.numbering.result import Numbering
from catalog.loaders.roles.naming import Names
from catalog.loaders.vocabulary import BaseVocabulary, derived, head_tokens


def number_in_python(
    folder: Folder, base: BaseVocabulary, class_: TokenizerClass, names: Names
) -> Numbering:
    fixed = head_tokens(folder, class_) if class_.reads == "bytes" else []
    by_id = {n: listed_token(token, n, class_.source) for n, token in enumerate(fixed)}
    declared = declared_tokens(folder, names, folder.saved_tokens)
    by_id.update((token.id, token) for token in declared)
    base = _without_replaced(base, class_, by_id.values())
    every = {token.token: token for token in by_id.values()}
    numbered_by = _add_named(every, by_id, base, class_, names)
    listed = {token.token: token for token in by_id.values()}
    displaced = {text: token for text, token in every.items() if text not in listed}
    if class_.adds_long_entries:
        _add_long_entries(listed, base)
    base = _without_replaced(base, class_, listed.values())
    return Numbering(base, listed, numbered_by, displaced)


def _add_named(
    every: dict[str, ListedToken],
    by_id: dict[int, ListedToken],
    base: BaseVocabulary,
    class_: TokenizerClass,
    names: Names,
) -> dict[str, str]:
    """Add the roles' tokens. A new one's id is the count so far, even if that id is taken."""
    count = base.size + sum(base.id_of(text) is None for text in every)
    numbered_by = {}
    for role, token, named in names.tokens():
        text = token.content
        if text in every:
            continue
        number = base.id_of(text)
        numbered_by[text] = APPENDED if number is None else base.source
        if number is None:
            number, count = count, count + 1
        added = replace(WrittenToken(text, special=True), **class_.role_flags.get(role, {}))
        every[text] = by_id[number] = listed_token(added, number, named.source)
    return numbered_by


def _add_long_entries(listed: dict[str, ListedToken], base: BaseVocabulary) -> None:
    for text, number in derived.long_entries(base.vocabulary) if base.vocabulary else ():
        entry = WrittenToken(text, lstrip=True, rstrip=True, normalized=False)
        if earlier := listed.get(text):
            listed[text] = listed_token(entry, earlier.id, earlier.source)
        else:
            listed[text] = listed_token(entry, number, base.source)


def _without_replaced(
    base: BaseVocabulary, class_: TokenizerClass, added: Iterable[ListedToken]
) -> BaseVocabulary:
    if base.vocabulary is None or not class_.replaces_entries:
        return base
    replaced = frozenset(
        entry
        for token in added
        for entry in base.vocabulary.tokens_at(token.id)
        if entry != token.token
    )
    return (
        replace(base, vocabulary=derived.without(base.vocabulary, replaced)) if replaced else base
    )
