"""Which tokens hold this role, in each model?

A role can have as many tokens as a model has lists of them, so neither is gone through once for
each of the other, as a join with the `tokens` view would.
"""

from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, literal_column, select

from catalog.core.tokenizer import FLAGS
from catalog.db.tables import (
    model,
    overridden_token,
    role_entry,
    token_entry,
    token_list,
    token_set,
    token_set_list,
    vocabulary,
)
from catalog.queries.common import (
    IS_ADDED,
    among,
    causes_by_model,
    grouped,
    plain_rows,
    with_unknown_role,
)
from catalog.queries.deadline import Deadline
from catalog.queries.search.matching import Wanted, matchers_by_spelling
from catalog.queries.shared import checked_role
from catalog.queries.targets.names import Patterns, some_models
from catalog.records import Token
from catalog.results import Stream

_entry, _role, _link = token_entry.c, role_entry.c, token_set_list.c
_FLAGS = [token_list.c[flag] for flag in ("added", *FLAGS)]
Condition = ColumnElement[bool]


def search_role(
    connection: Connection, wanted: Wanted, flags: list[str], pattern: Patterns, role: str
) -> Stream[Token]:
    """Search as `by_token.search` does, among the tokens that hold a role."""
    models, role = some_models(connection, pattern), checked_role(connection, role)
    deadline = Deadline(wanted.timeout)
    holds = [_role.role == role, _role.token.is_not(None)]
    if wanted.id is not None:
        holds.append(_role.id == wanted.id)
    with deadline.interrupting(connection):
        matchers = matchers_by_spelling(connection, wanted, deadline)
        holders = _Holders(connection, holds, flags, models)
        sets = (model.c.token_set_id, model.c.role_set_id, token_set.c.spelling)
        query = select(model.c.name, *sets).join(token_set).where(models).order_by(model.c.name)
        by_sets: dict[tuple[int, int], list[tuple[Any, ...]]] = {}
        by_model = []
        for name, set_id, role_set_id, spelling in plain_rows(connection, query):
            deadline.check()
            if (rows := by_sets.get((set_id, role_set_id))) is None:
                matches = matchers[spelling if wanted.decoded else "plain"].in_added
                rows = [row for row in holders.rows(set_id, role_set_id) if matches(row[1])]
                by_sets[set_id, role_set_id] = rows = sorted(rows, key=itemgetter(0, 1))
            by_model.append((name, rows))
        unknown = causes_by_model(connection, with_unknown_role(role).where(models))

    def found() -> Iterator[Token]:
        for name, rows in by_model:
            deadline.check()
            yield from (Token(name, *row) for row in rows)

    return Stream(found(), Token, sum(len(rows) for _, rows in by_model), unknown)


class _Holders:
    """The entries of each list whose token holds the role in some model."""

    def __init__(
        self, connection: Connection, holds: list[Condition], flags: list[str], models: Condition
    ) -> None:
        in_use = _role.set_id.in_(select(model.c.role_set_id).where(models))
        by_role_set = grouped(connection, select(_role.set_id, _role.token).where(*holds, in_use))
        self._tokens = {set_id: set(tokens) for set_id, tokens in by_role_set.items()}
        self._entries: defaultdict[int, dict[str, tuple[int, int | None]]] = defaultdict(dict)
        for query in _entry_queries(holds, models):
            for list_id, token, token_id, written_id in plain_rows(connection, query):
                self._entries[list_id][token] = token_id, written_id

        lists = select(token_list.c.id, token_list.c.is_base, *_FLAGS)
        lists = lists.where(
            among(token_list.c.id, self._entries), *(token_list.c[f] for f in flags)
        )
        self._flags = {list_id: rest for list_id, *rest in connection.execute(lists)}
        links = select(_link.set_id, _link.list_id, _link.source, token_set.c.overridden_set_id)
        links = links.join(token_set).where(among(_link.list_id, self._flags))
        self._links = defaultdict(list)
        for set_id, *link in plain_rows(connection, links):
            self._links[set_id].append(link)
        shadowed = select(overridden_token.c.set_id, overridden_token.c.token)
        self._shadowed = set(
            plain_rows(connection, shadowed.where(_is_held(overridden_token, holds)))
        )

    def rows(self, set_id: int, role_set_id: int) -> Iterator[tuple[Any, ...]]:
        """Yield the fields of each matching Token, without the model's name."""
        tokens = self._tokens.get(role_set_id, set())
        for list_id, source, shadow_id in self._links[set_id]:
            is_base, *flags = self._flags[list_id]
            entries = self._entries[list_id]
            fewer, more = (tokens, entries) if len(tokens) < len(entries) else (entries, tokens)
            for token in fewer:
                if token in more and not (is_base and (shadow_id, token) in self._shadowed):
                    token_id, written_id = entries[token]
                    yield token_id, token, *flags, source, written_id


def _entry_queries(holds: list[Condition], models: Condition) -> Iterator[Select[Any]]:
    entries = select(_entry.list_id, _entry.token, _entry.id, _entry.written_id)
    yield entries.where(IS_ADDED, _entry.token.in_(select(_role.token).where(*holds)))
    relisted = select(token_list.c.id).where(~token_list.c.is_base, ~token_list.c.added)
    yield entries.where(_entry.list_id.in_(relisted), _is_held(token_entry, holds))
    in_use = select(model.c.vocabulary, model.c.role_set_id).where(models).distinct().subquery()
    sought = (
        select(vocabulary.c.list_id, _role.token)
        .join_from(in_use, vocabulary, vocabulary.c.fingerprint == in_use.c.vocabulary)
        .join(role_entry, _role.set_id == in_use.c.role_set_id)
        .where(*holds)
        .distinct()
        .subquery()
    )
    # An outer join fixes the order: SQLite must not go through a whole vocabulary.
    is_sought = (_entry.list_id == sought.c.list_id) & (_entry.token == sought.c.token)
    yield entries.select_from(sought.outerjoin(token_entry, is_sought))


def _is_held(table: Table, holds: list[Condition]) -> Condition:
    """Match tokens that hold the role. The `+` keeps SQLite from seeking each in every list."""
    return literal_column(f"+{table.name}.token").in_(select(_role.token).where(*holds))
