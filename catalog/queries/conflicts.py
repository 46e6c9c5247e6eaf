"""Finds added tokens that have several ids across models, and ids that have several tokens."""

import heapq
from itertools import chain, islice

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from catalog.core.choices import ConflictsBy
from catalog.core.text import natural_key
from catalog.db.tables import model, token_entry, token_list, token_set_list
from catalog.queries.common import IS_ADDED, among, grouped, plain_rows
from catalog.queries.targets.names import Patterns, some_models
from catalog.records import Conflict
from catalog.results import Listing

_entry = token_entry.c


def conflicts(
    connection: Connection,
    by: ConflictsBy,
    pattern: Patterns,
    limit: int | None,
    names_each: int | None,
) -> Listing[Conflict]:
    models = None if pattern is None else some_models(connection, pattern)
    key, other = (_entry.token, _entry.id) if by == "token" else (_entry.id, _entry.token)
    names = select(model.c.token_set_id, model.c.name)
    links = select(token_set_list.c.list_id, token_set_list.c.set_id).join(token_list)
    links = links.where(token_list.c.added)
    entries: list[ColumnElement[bool]] = [IS_ADDED]
    if models is not None:
        names = names.where(models)
        links = links.where(token_set_list.c.set_id.in_(select(model.c.token_set_id).where(models)))
    sets_by_list = grouped(connection, links)
    if models is not None:
        entries.append(among(_entry.list_id, sets_by_list))
    sides = func.count(other.distinct())
    contested = select(key, sides).where(*entries).group_by(key).having(sides > 1)
    side_counts = dict(plain_rows(connection, contested))
    if not side_counts:
        return Listing(of=Conflict)

    names_by_set = grouped(connection, names.order_by(model.c.token_set_id, model.c.name))
    holders = select(_entry.token, _entry.id, _entry.list_id).where(IS_ADDED)
    holders = holders.where(key == bindparam("key")).order_by(other)

    def sides_of(value: str | int) -> list[Conflict]:
        name_lists: dict[tuple[str, int], list[list[str]]] = {}
        for token, token_id, list_id in connection.execute(holders, {"key": value}):
            if list_id in sets_by_list:
                of_list = map(names_by_set.__getitem__, sets_by_list[list_id])
                name_lists.setdefault((token, token_id), []).extend(of_list)
        return [
            Conflict(*side, sum(map(len, lists)), _first_names(lists, names_each))
            for side, lists in name_lists.items()
        ]

    in_order = sorted(side_counts, key=natural_key if by == "token" else None)
    if by == "token":
        in_order.sort(key=side_counts.__getitem__, reverse=True)
    found = chain.from_iterable(map(sides_of, in_order))
    return Listing(islice(found, limit), sum(side_counts.values()), of=Conflict)


def _first_names(sorted_lists: list[list[str]], most: int | None) -> tuple[str, ...]:
    if most is not None:
        sorted_lists = heapq.nsmallest(most, sorted_lists)
    return tuple(sorted(chain.from_iterable(names[:most] for names in sorted_lists))[:most])
