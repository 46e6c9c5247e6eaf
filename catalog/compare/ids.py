"""Compares the tokens of two models.

One pass finds the ids at which two vocabularies differ. `compare_ids` counts those ids, and
`token_changes` looks up their tokens.
"""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from catalog.compare.tokens_by_id import ComparableBase, Flags, TokensById, are_one_token
from catalog.core.spelling import CONTINUATION, SPACE_MARK
from catalog.core.vocabulary import Vocabulary
from catalog.records import IdDifference

IDS_SHOWN = 8

Moved = tuple[int, int, str]
"""A token's id in A, its id in B, and the token. If only one model has it, the ids are equal."""
# Three ordered sets of ids: those that clash, those that only A has, and those that only B has.
_ByKind = tuple[dict[int, None], dict[int, None], dict[int, None]]


class Reflagged(NamedTuple):
    """A token that both models have, but that is added in only one, or with other flags."""

    token: str
    a: Flags | None
    b: Flags | None


@dataclass(frozen=True, slots=True)
class Ids:
    """The number of ids that differ in one way, and the lowest of them."""

    count: int
    first: tuple[IdDifference, ...]


@dataclass(frozen=True, slots=True)
class IdComparison:
    clashing: Ids
    """The ids that both models use, for different tokens."""
    only_a: Ids
    only_b: Ids
    moved: Moved | None
    """The first token that has another id in B. It is only looked for if no id clashes."""
    reflagged: tuple[Reflagged, ...]
    own_added: Set[str]
    """The added tokens that only one model has."""
    a_complete: bool
    b_complete: bool

    @property
    def identical(self) -> bool:
        return not (self.clashing.count or self.only_a.count or self.only_b.count)


class TokenChanges(NamedTuple):
    """The tokens that only B has, that only A has, and that have another id, in order of id."""

    added: list[Moved]
    removed: list[Moved]
    renumbered: list[Moved]

    def reused_id(self) -> tuple[int, str, str] | None:
        """Return the first id that a removed token had and an added one has, with both tokens."""
        added = {i: token for i, _, token in self.added}
        return next(((i, token, added[i]) for i, _, token in self.removed if i in added), None)


def may_agree(a: ComparableBase, b: ComparableBase) -> bool:
    """Return False if a look at the packed vocabularies is enough to show that an id clashes."""
    if a.tokens.packed_ids is not None or b.tokens.packed_ids is not None:
        return True
    first, second = a.text_before_fillers(), b.text_before_fillers()
    if a.is_gguf or b.is_gguf:
        first, second = (
            text.replace(SPACE_MARK.encode(), b" ").replace(CONTINUATION.encode(), b"")
            for text in (first, second)
        )
    return first.startswith(second) or second.startswith(first)


def compare_ids(a: TokensById, b: TokensById) -> IdComparison:
    """Compare by id. Once two base vocabularies have been compared, only added tokens take time."""
    overlaid = a.extra.keys() | b.extra.keys()
    differing = {i for i in overlaid if a.extra.get(i) != b.extra.get(i)}
    pairs = ((i, a.token_at(i), b.token_at(i)) for i in differing)
    by_kind = _sort_by_kind(pairs, a.base, b.base)
    kinds = []
    for of_bases, of_added in zip(_compare_bases(a.base, b.base), by_kind, strict=True):
        count = len(of_bases) - len(of_bases.keys() & overlaid) + len(of_added)
        lowest = [*islice((i for i in of_bases if i not in overlaid), IDS_SHOWN), *of_added]
        first = (_difference_at(i, a, b) for i in sorted(lowest)[:IDS_SHOWN])
        kinds.append(Ids(count, tuple(first)))
    clashing, only_a, only_b = kinds
    may_have_moved = only_a.count and only_b.count and not clashing.count
    moved = next(iter(token_changes(a, b).renumbered), None) if may_have_moved else None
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


def _difference_at(token_id: int, a: TokensById, b: TokensById) -> IdDifference:
    sides = ((side.base, side.token_at(token_id)) for side in (a, b))
    return IdDifference(token_id, *(None if base.is_filler(t) else t for base, t in sides))


def token_changes(a: TokensById, b: TokensById) -> TokenChanges:
    """Compare by token. Any token that changed has one of the ids at which the models differ."""
    # Of two tokens with one id, the comparison by id sees only the last.
    repeated = a.base.tokens.repeated_ids + b.base.tokens.repeated_ids
    ids = set(chain(*_compare_bases(a.base, b.base), a.extra, b.extra, repeated))
    in_a, in_b = a.tokens_with(ids), b.tokens_with(ids)
    shared = ((i, in_b.get(token, i), token) for token, i in in_a.items())
    renumbered = sorted(m for m in shared if m[0] != m[1] and not a.base.is_filler(m[2]))
    return TokenChanges(_only_in(b, in_b, a, in_a), _only_in(a, in_a, b, in_b), renumbered)


def _only_in(
    owner: TokensById, tokens: Mapping[str, int], other: TokensById, in_other: Mapping[str, int]
) -> list[Moved]:
    """Return those of the owner's tokens that the other model lacks."""
    # A model without a vocabulary says nothing of ordinary tokens, and an empty one nothing at all.
    if other.is_empty:
        return []
    if not other.has_vocabulary:
        tokens = owner.listed
    return sorted(
        (i, i, token)
        for token, i in tokens.items()
        if token not in in_other and not owner.base.is_filler(token)
        if not are_one_token(other.token_at(i), token, other.base, owner.base)
    )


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
