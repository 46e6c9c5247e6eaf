"""Tokens added, removed and renumbered, as runs of consecutive ids."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import Literal

from catalog.compare.ids import comparable_vocabulary, is_filler
from catalog.domain.tokenizer import Tokenizer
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
    in_a, in_b = _ids_of(a), _ids_of(b)
    renumbered = [(i, j, token) for token, i in in_a.items() if (j := in_b.get(token, i)) != i]
    added = _missing_from(in_a, in_b if a.vocabulary else b.listed_ids())
    removed = _missing_from(in_b, in_a if b.vocabulary else a.listed_ids())
    # Of a model that lists no token at all, nothing says that it lacks one.
    return TokenChanges(added if in_a else [], removed if in_b else [], sorted(renumbered))


def _ids_of(tokenizer: Tokenizer) -> Mapping[str, int]:
    base = comparable_vocabulary(tokenizer)
    ids = dict(base.items()) if base else {}
    ids.update(tokenizer.listed_ids())
    return ids


def _missing_from(known: Mapping[str, int], offered: Mapping[str, int]) -> list[Moved]:
    missing = [(i, i, token) for token, i in offered.items() if token not in known]
    return sorted(moved for moved in missing if not is_filler(moved[0], moved[2]))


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
