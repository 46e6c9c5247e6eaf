"""Vocabularies made from others. Each is remembered, because fine-tunes share their base."""

from functools import cache, lru_cache

from catalog.core.spelling import CONTINUATION, SPACE_MARK, WORD_END, Spelling, spell_bytes
from catalog.core.vocabulary import TOKEN_END, Vocabulary

_REMEMBERED = 8


@lru_cache(_REMEMBERED)
def laid_out(
    entries: Vocabulary, head: tuple[str, ...], skip: int, tail: tuple[str, ...]
) -> Vocabulary:
    """Return a vocabulary of `head`, the entries without the first `skip`, and `tail`."""
    if not head and not tail:
        return entries
    shift = len(head) - skip
    ids = {token: number for number, token in enumerate(head)}
    ids.update((token, number + shift) for token, number in entries.items() if number >= skip)
    start = max(entries.end + shift, len(head))
    ids.update((token, number) for number, token in enumerate(tail, start))
    return Vocabulary.from_mapping(ids)


@cache
def byte_tokens(form: str, first_byte: int, first_id: int) -> Vocabulary:
    tokens = map(form.format, range(first_byte, 256))
    return Vocabulary.from_mapping({text: number for number, text in enumerate(tokens, first_id)})


@lru_cache(_REMEMBERED)
def right_trimmed(lines: Vocabulary) -> Vocabulary:
    """Strip trailing white space from each line, unless a token would be lost that way."""
    if not any(token[-1:].isspace() for token in lines.tokens):
        return lines
    ids = {token.rstrip() or token: number for token, number in lines.items()}
    return Vocabulary.from_mapping(ids) if len(ids) == lines.size else lines


@lru_cache(_REMEMBERED)
def stripped(lines: Vocabulary) -> Vocabulary:
    return Vocabulary.from_mapping({token.strip(): number for token, number in lines.items()})


@lru_cache(_REMEMBERED)
def without_counts(lines: Vocabulary, head: tuple[str, ...]) -> Vocabulary:
    """Read lines of "token count". As in fairseq, a token's id is how many came before it."""
    ids = {token: number for number, token in enumerate(head)}
    for line in map(str.strip, lines.tokens):
        ids[line.rpartition(" ")[0] or line] = len(ids)
    return Vocabulary.from_mapping(ids)


@lru_cache(_REMEMBERED)
def without(vocabulary: Vocabulary, tokens: frozenset[str]) -> Vocabulary:
    kept = {token: number for token, number in vocabulary.items() if token not in tokens}
    return Vocabulary.from_mapping(kept)


@lru_cache(_REMEMBERED)
def renamed(vocabulary: Vocabulary, names: tuple[tuple[int, str], ...]) -> Vocabulary:
    """Return the vocabulary with other tokens at some ids."""
    name_by_id = dict(names)
    ids = {name_by_id.get(number, token): number for token, number in vocabulary.items()}
    return Vocabulary.from_mapping(ids)


@lru_cache(_REMEMBERED)
def long_entries(vocabulary: Vocabulary) -> tuple[tuple[str, int], ...]:
    return tuple((token, number) for token, number in vocabulary.items() if len(token) > 1)


@lru_cache(_REMEMBERED)
def spelling_shown_by(vocabulary: Vocabulary) -> Spelling:
    """Tell how a vocabulary spells text from the marks on its tokens, for want of a class."""
    if all(spell_bytes(bytes([byte])) in vocabulary for byte in b" \n\xff"):
        return "clip" if f"a{WORD_END}" in vocabulary else "byte-level"
    marks: dict[Spelling, str] = {"sentencepiece": SPACE_MARK, "wordpiece": CONTINUATION}
    for spelling, mark in marks.items():
        if vocabulary.text.count(TOKEN_END + mark.encode()) > vocabulary.size / 20:
            return spelling
    return "plain"
