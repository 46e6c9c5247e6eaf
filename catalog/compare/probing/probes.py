"""The texts to try on two models: the usual ones, and those drawn from how the two differ."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from catalog.compare.ids import TokenChanges
from catalog.compare.pair import ModelPair
from catalog.compare.probing.usual import RARE, USUAL, changeable_characters
from catalog.compare.specs import Difference
from catalog.core.spelling import decode
from catalog.core.tokenizer import Tokenizer

_MOST_OF_A_KIND = 500
_TEXTS_IN_A_BATCH = 4_000
_LONGEST_LIMIT = 20_000
_WORDS_IN_A_TEXT = 12
_PATTERN_SYNTAX = re.compile(r"\\p\{\w+\}|\\[a-zA-Z]|\(\?\w*[:!=]|[\\|()\[\]{}?*+^$]")


def probes(pair: ModelPair) -> Iterator[list[str]]:
    """Yield batches of texts, those most likely to hold a witness first."""
    a, b, tokens = pair.a.tokenizer, pair.b.tokenizer, pair.tokens
    drawn = chain(
        _around_added_tokens(a, b),
        _from_changed_tokens(a, b, tokens),
        _from_merges(a, b),
        _from_specs(pair.specs.differences),
    )
    yield list(dict.fromkeys(chain(USUAL, drawn)))
    own = {token for *_, token in (*tokens.added, *tokens.removed)}
    sweep = chain(_packed(changeable_characters()), _whole_vocabulary(a, own))
    while batch := list(islice(sweep, _TEXTS_IN_A_BATCH)):
        yield batch
    # These come last and alone, since a text that crashes an engine takes its batch with it.
    yield list(RARE)


def _around(text: str) -> tuple[str, ...]:
    """Put a text where stripping, word boundaries, case and a prefix space each matter."""
    return text, f"a {text} b", f"a{text}b", f"a  {text}\n b", text * 2, text.swapcase()


def _around_added_tokens(a: Tokenizer, b: Tokenizer) -> Iterator[str]:
    in_a, in_b = (
        {t.token: (t.added, t.special, t.lstrip, t.rstrip, t.normalized, t.single_word) for t in ts}
        for ts in (a.listed, b.listed)
    )
    roles = (
        role.token for role in (*a.roles, *b.roles) if role.token and role.role != "additional"
    )
    changed_first = sorted(in_a | in_b, key=lambda token: in_a.get(token) == in_b.get(token))
    for token in chain(roles, changed_first[:_MOST_OF_A_KIND]):
        yield from _around(token)


def _from_changed_tokens(a: Tokenizer, b: Tokenizer, tokens: TokenChanges) -> Iterator[str]:
    for changed, owner in ((tokens.renumbered, a), (tokens.removed, a), (tokens.added, b)):
        for *_, token in changed[:_MOST_OF_A_KIND]:
            yield from _in_words(decode(token, owner.spelling))


def _in_words(text: str) -> tuple[str, ...]:
    return text, f"a{text}", f"{text}a"


def _from_merges(a: Tokenizer, b: Tokenizer) -> Iterator[str]:
    if not (a.merges and b.merges) or a.merges == b.merges:
        return
    in_a, in_b = a.merges.rules(), b.merges.rules()
    shared = set(in_a).intersection(in_b)
    own = (rule for rule in chain(in_a, in_b) if rule not in shared)
    ranks = zip(*(filter(shared.__contains__, rules) for rules in (in_a, in_b)), strict=False)
    moved = (rule for pair in ranks if pair[0] != pair[1] for rule in pair)
    for rule in islice(chain(own, moved), _MOST_OF_A_KIND):
        yield from _in_words(decode(rule.replace(" ", "", 1), a.spelling))


def _from_specs(differences: Iterable[Difference]) -> Iterator[str]:
    """Try each string in the differing steps as a pattern or token, and each number as a limit."""
    values = dict.fromkeys(_leaves([[each.a, each.b] for each in differences]))
    for value in islice(values, _MOST_OF_A_KIND):
        if isinstance(value, str):
            for literal in filter(None, (value, *_PATTERN_SYNTAX.split(value))):
                yield from _around(literal)
        elif 0 < value <= _LONGEST_LIMIT:
            yield from ("a" * value, "a" * (value + 1), "a " * (value + 1))


def _leaves(value: object) -> Iterator[str | int]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        yield from chain.from_iterable(map(_leaves, value))
    elif isinstance(value, str | int):
        yield value


def _whole_vocabulary(tokenizer: Tokenizer, left_out: set[str]) -> Iterator[str]:
    """Yield the text of every token, which shows a changed score, merge rank or word boundary."""
    tokens = tokenizer.vocabulary.tokens if tokenizer.vocabulary else []
    texts = [decode(token, tokenizer.spelling) for token in tokens if token not in left_out]
    yield from _packed(texts, between="\n")
    yield from _packed(texts, between="")


def _packed(words: Iterable[str], between: str = " ") -> Iterator[str]:
    remaining = iter(words)
    while some := list(islice(remaining, _WORDS_IN_A_TEXT)):
        yield between.join(some)
