"""Do the same ids mean the same tokens in two models?"""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from catalog.compare.tokens_by_id import ComparableBase, Flags, TokensById, are_one_token
from catalog.core.spelling import CONTINUATION, SPACE_MARK
from catalog.core.vocabulary import Vocabulary
from catalog.records import IdDifference

_FIRST = 8
_FILLER_START = re.compile(rb"\[PAD\d")


class Reflagged(NamedTuple):
    """A token that both models have, but that is added in only one, or with other flags."""

    token: str
    a: Flags | None
    b: Flags | None


@dataclass(frozen=True, slots=True)
class Ids:
    """Some ids that differ in one way: how many, and the lowest of them."""

    count: int
    first: tuple[IdDifference, ...]


@dataclass(frozen=True, slots=True)
class IdComparison:
    clashing: Ids
    """Both use the id, for different tokens."""
    only_a: Ids
    only_b: Ids
    moved: tuple[str, int, int] | None
    """A token with its id in A and in B, where these differ although no id clashes."""
    reflagged: tuple[Reflagged, ...]
    own_added: Set[str]
    """The added tokens that only one has."""
    a_complete: bool
    b_complete: bool

    @property
    def identical(self) -> bool:
        return not (self.clashing.count or self.only_a.count or self.only_b.count)


def may_agree(a: ComparableBase, b: ComparableBase) -> bool:
    """A quick way to rule a vocabulary out: False only if some id surely clashes."""
    if a.tokens.packed_ids is not None or b.tokens.packed_ids is not None:
        return True
    first, second = (
        _FILLER_START.split(base.tokens.text, 1)[0] if base.is_gguf else base.tokens.text
        for base in (a, b)
    )
    if a.is_gguf or b.is_gguf:
        first, second = (
            text.replace(SPACE_MARK.encode(), b" ").replace(CONTINUATION.encode(), b"")
            for text in (first, second)
        )
    return first.startswith(second) or second.startswith(first)


def compare_ids(a: TokensById, b: TokensById) -> IdComparison:
    """Costs only the added tokens once the two bases have been compared."""
    overlaid = a.extra.keys() | b.extra.keys()
    differing = {i for i in overlaid if a.extra.get(i) != b.extra.get(i)}
    pairs = ((i, a.token_at(i), b.token_at(i)) for i in differing)
    by_kind = _sort_by_kind(pairs, a.base, b.base)
    kinds, members = [], []
    for of_bases, of_added in zip(_compare_bases(a.base, b.base), by_kind, strict=True):
        members.append(chain(of_added, (i for i in of_bases if i not in overlaid)))
        count = len(of_bases) - len(of_bases.keys() & overlaid) + len(of_added)
        lowest = [*islice((i for i in of_bases if i not in overlaid), _FIRST), *of_added]
        first = (IdDifference(i, _real(a, i), _real(b, i)) for i in sorted(lowest)[:_FIRST])
        kinds.append(Ids(count, tuple(first)))
    clashing, only_a, only_b = kinds
    may_have_moved = only_a.count and only_b.count and not clashing.count
    moved = _first_moved(a, members[1], b, members[2]) if may_have_moved else None
    reflagged, own = [], set[str]()
    for i in sorted({i for i, _ in a.added.items() ^ b.added.items()}):
        in_a, in_b = a.token_at(i), b.token_at(i)
        if in_a is not None and in_a == in_b:
            reflagged.append(Reflagged(in_a, a.added.get(i), b.added.get(i)))
        else:
            own.update(token for token in (in_a, in_b) if token is not None)
    return IdComparison(
        clashing, only_a, only_b, moved, tuple(reflagged), own, a.complete, b.complete
    )


def _real(tokens: TokensById, token_id: int) -> str | None:
    token = tokens.token_at(token_id)
    return None if tokens.base.is_filler(token) else token


def _first_moved(
    a: TokensById, only_a: Iterable[int], b: TokensById, only_b: Iterable[int]
) -> tuple[str, int, int] | None:
    in_b = {b.token_at(i): i for i in only_b}
    in_a = ((a.token_at(i), i) for i in sorted(only_a))
    return next(((token, i, in_b[token]) for token, i in in_a if token and token in in_b), None)


# Ordered sets of ids: those that clash, those that only A has, and those that only B has.
_ByKind = tuple[dict[int, None], dict[int, None], dict[int, None]]


def _sort_by_kind(
    pairs: Iterable[tuple[int, str | None, str | None]], a: ComparableBase, b: ComparableBase
) -> _ByKind:
    kinds: _ByKind = ({}, {}, {})
    for token_id, in_a, in_b in pairs:
        if in_a != in_b and not are_one_token(in_a, in_b, a, b):
            lacks_a, lacks_b = in_a is None or a.is_filler(in_a), in_b is None or b.is_filler(in_b)
            if not (lacks_a and lacks_b):
                kinds[2 if lacks_a else 1 if lacks_b else 0][token_id] = None
    return kinds


@lru_cache(maxsize=64)
def _compare_bases(a: ComparableBase, b: ComparableBase) -> _ByKind:
    first, second = a.tokens, b.tokens
    is_prefix = first.starts_with(second) or second.starts_with(first)
    same = min(first.size, second.size) if is_prefix else 0
    in_a, in_b = _tokens_by_id(first, same), _tokens_by_id(second, same)
    ids = sorted(in_a.keys() | in_b.keys())
    return _sort_by_kind(((i, in_a.get(i), in_b.get(i)) for i in ids), a, b)


def _tokens_by_id(vocabulary: Vocabulary, skip: int) -> dict[int, str]:
    if skip == vocabulary.size:
        return {}
    return dict(zip(vocabulary.ids[skip:], vocabulary.tokens[skip:], strict=True))
