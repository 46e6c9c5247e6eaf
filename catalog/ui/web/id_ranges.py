"""Cuts a model's ids into ranges that each hold one kind of thing."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from heapq import nlargest
from itertools import groupby, pairwise
from typing import Literal

from catalog.records import ModelDetails

Kind = Literal["base", "added", "role", "gap", "unused", "unknown", "mixed"]

_MOST_ROLES = 12
_MOST_OTHERS = 12


@dataclass(frozen=True)
class IdRange:
    ids: range
    kind: Kind
    has_no_row: bool
    """Whether it holds a token that lies past the end of the embedding."""
    roles: tuple[str, ...]
    tokens: tuple[str, ...]
    """Its added and special tokens."""


def id_ranges(model: ModelDetails) -> list[IdRange]:
    """Cover the ids from 0 to the last token or embedding row.

    A role's id is a range of its own.
    """
    roles = _roles_by_id(model)
    listed: defaultdict[int, list[str]] = defaultdict(list)
    for token in model.added_tokens:
        listed[token.id].append(token.token)
    added = {token.id for token in model.added_tokens if token.added}
    # An id is in the base vocabulary if an odd number of these are at or below it.
    base_edges = [edge for first, last in model.id_ranges for edge in (first, last + 1)]
    edges = {0, *base_edges, *(i + step for i in (*listed, *roles) for step in (0, 1))}
    tokens_end, rows = max(edges), model.embedding_rows

    def describe(ids: range) -> tuple[Kind, bool, tuple[str, ...]]:
        kind: Kind
        if ids.start in roles:
            kind = "role"
        elif ids.start in added:
            kind = "added"
        elif ids.start in listed or bisect_right(base_edges, ids.start) % 2:
            kind = "base"
        elif model.vocab_size is None:
            kind = "unknown"
        else:
            kind = "gap" if ids.start < tokens_end else "unused"
        is_past = rows is not None and ids.start >= rows
        return kind, is_past, tuple(roles.get(ids.start, ()))

    ranges = []
    pieces = (range(*pair) for pair in pairwise(sorted(edges | {rows or 0})))
    for (kind, is_past, held), alike in groupby(pieces, describe):
        run = list(alike)
        tokens = tuple(token for piece in run for token in listed.get(piece.start, ()))
        has_no_row = is_past and kind not in ("gap", "unknown")
        ranges.append(IdRange(range(run[0].start, run[-1].stop), kind, has_no_row, held, tokens))
    return _few_enough(ranges, rows)


def _roles_by_id(model: ModelDetails) -> dict[int, list[str]]:
    roles: defaultdict[int, list[str]] = defaultdict(list)
    single = [role for role in model.roles if role.role != "additional"]
    for role in single[:_MOST_ROLES]:
        if role.id is not None:
            roles[role.id].append(role.role)
    return roles


def _few_enough(ranges: list[IdRange], rows: int | None) -> list[IdRange]:
    """Keep the roles and the longest ranges and join the rest, since thousands cannot be drawn."""
    others = [each for each in ranges if not each.roles]
    longest = {each.ids for each in nlargest(_MOST_OTHERS, others, lambda each: len(each.ids))}

    def joins(each: IdRange) -> object:
        stands_alone = each.roles or each.ids in longest
        return each.ids if stands_alone else rows is not None and each.ids.start >= rows

    return [_joined(list(run)) for _, run in groupby(ranges, joins)]


def _joined(run: list[IdRange]) -> IdRange:
    if len(run) == 1:
        return run[0]
    tokens = tuple(token for each in run for token in each.tokens)
    has_no_row = any(each.has_no_row for each in run)
    return IdRange(range(run[0].ids.start, run[-1].ids.stop), "mixed", has_no_row, (), tokens)
