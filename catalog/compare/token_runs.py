"""Tokens added, removed and renumbered, as runs of consecutive ids."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import Literal

from catalog.compare.tokens_by_id import TokensById, are_one_token
from catalog.core.tokenizer import Tokenizer
from catalog.records import TokenRun

Kind = Literal["added", "removed", "renumbered"]
# A token with its id in A and in B. Where a model lacks the token, its id in the other stands in.
Moved = tuple[int, int, str]


@dataclass(frozen=True)
class TokenChanges:
    added: list[Moved]
    removed: list[Moved]
    renumbered: list[Moved]

    def runs(self, limit: int | None) -> tuple[TokenRun, ...]:
        """At most `limit` of each kind."""
        kinds: dict[Kind, list[Moved]] = {
            "added": self.added,
            "removed": self.removed,
            "renumbered": self.renumbered,
        }
        return tuple(chain.from_iterable(islice(_runs(*kind), limit) for kind in kinds.items()))

    def reuses_an_id(self) -> bool:
        return not set(map(itemgetter(0), self.added)).isdisjoint(map(itemgetter(0), self.removed))


def token_changes(a: Tokenizer, b: Tokenizer) -> TokenChanges:
    first, second = TokensById.of(a), TokensById.of(b)
    in_a, in_b = _ids_of(first, a), _ids_of(second, b)
    moved = ((i, in_b.get(token, i), token) for token, i in in_a.items())
    renumbered = [m for m in moved if m[0] != m[1] and not first.base.is_filler(m[2])]
    added = _missing_from(in_a, in_b if a.vocabulary else b.listed_ids(), first, second)
    removed = _missing_from(in_b, in_a if b.vocabulary else a.listed_ids(), second, first)
    # Of a model that lists no token at all, nothing says that it lacks one.
    return TokenChanges(added if in_a else [], removed if in_b else [], sorted(renumbered))


def _ids_of(tokens: TokensById, tokenizer: Tokenizer) -> Mapping[str, int]:
    base = tokens.base
    if not base.is_respelt:
        return {**base.tokens.id_by_token, **tokenizer.listed_ids()}
    return {tokens.extra.get(i, token): i for token, i in base.tokens.items()}


def _missing_from(
    known: Mapping[str, int], offered: Mapping[str, int], lacking: TokensById, having: TokensById
) -> list[Moved]:
    return sorted(
        (i, i, token)
        for token, i in offered.items()
        if token not in known and not having.base.is_filler(token)
        if not are_one_token(lacking.token_at(i), token, lacking.base, having.base)
    )


def _runs(kind: Kind, tokens: list[Moved]) -> Iterator[TokenRun]:
    start = 0
    for end in range(1, len(tokens) + 1):
        a_id, b_id, _ = tokens[start]
        if end == len(tokens) or tokens[end][:2] != (a_id + end - start, b_id + end - start):
            texts = tuple(token for _, _, token in tokens[start:end])
            yield TokenRun(
                kind, None if kind == "added" else a_id, None if kind == "removed" else b_id, texts
            )
            start = end
