"""Finds the models that have a token, and its id in each.

Lists of tokens are searched first and models come last, because one list serves many models: an
answer of a hundred million rows is counted, and its first page shown, without making the rest.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from catalog.core.tokenizer import FLAGS
from catalog.core.vocabulary import Vocabulary
from catalog.db.load import VOCABULARIES
from catalog.db.tables import (
    model,
    overridden_token,
    token_entry,
    token_list,
    token_set,
    token_set_list,
    vocabulary,
)
from catalog.queries.common import among, incomplete_models, plain_rows
from catalog.queries.deadline import Deadline
from catalog.queries.search.matching import Matcher, Wanted, matchers_by_spelling
from catalog.queries.targets.names import Patterns, some_models
from catalog.records import Token
from catalog.results import Stream

# A token's id, text and written id.
Hit = tuple[int, str, int | None]
Condition = ColumnElement[bool]

_SCANS_KEPT = 32


def search(
    connection: Connection, wanted: Wanted, flags: list[str], pattern: Patterns
) -> Stream[Token]:
    """Find the matching tokens that have all `flags` set, in the models that `pattern` picks."""
    models = some_models(connection, pattern)
    deadline = Deadline(wanted.timeout)
    per_set = select(model.c.token_set_id, func.count()).where(models)
    by_set: dict[int, _Hits] = {}
    total = 0
    with deadline.interrupting(connection):
        sizes = dict(plain_rows(connection, per_set.group_by(model.c.token_set_id)))
        for spelling, matcher in matchers_by_spelling(connection, wanted, deadline).items():
            sets = [token_set.c.spelling == spelling] if wanted.decoded else []
            hits = _Hits(connection, matcher, flags, models, sets)
            for set_id in hits.lists_by_set.keys() & sizes.keys():
                by_set[set_id] = hits
                total += sizes[set_id] * hits.count(set_id)
        unknown = incomplete_models(connection, models)
    deadline.check()

    def found() -> Iterator[Token]:
        names = select(model.c.name, model.c.token_set_id).where(models).order_by(model.c.name)
        with deadline.interrupting(connection):
            for name, set_id in plain_rows(connection, names) if total else ():
                if set_id in by_set:
                    deadline.check()
                    yield from by_set[set_id].tokens(name, set_id)

    return Stream(found(), Token, total, unknown)


class _Hits:
    """The matches in each list, and the token sets that those lists belong to."""

    def __init__(
        self,
        connection: Connection,
        matcher: Matcher,
        flags: list[str],
        models: Condition,
        sets: list[Condition],
    ) -> None:
        self._connection = connection
        self._matcher = matcher
        self._scan = lru_cache(_SCANS_KEPT)(self._scan_vocabulary)
        self._flags_of = lru_cache(None)(self._load_flags)
        self._fetched = self._fetch_hits(flags)
        self._counts = {list_id: len(hits) for list_id, hits in self._fetched.items()}
        self._shadowed: defaultdict[int | None, set[str]] = defaultdict(set)
        # A plain token has no flag set, so a search by flag can skip the vocabularies.
        if not flags:
            self._find_shadowed()
            if not matcher.can_use_index:
                self._count_in_vocabularies(models, sets)

        self.lists_by_set: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
        self._shadow_of: dict[int, int | None] = {}
        link = token_set_list.c
        links = select(link.set_id, link.list_id, link.source, token_set.c.overridden_set_id)
        links = links.join(token_set).where(among(link.list_id, self._counts), *sets)
        for set_id, list_id, source, shadow_id in plain_rows(connection, links):
            self.lists_by_set[set_id].append((list_id, source))
            self._shadow_of[set_id] = shadow_id

    def count(self, set_id: int) -> int:
        listed = sum(self._counts[list_id] for list_id, _ in self.lists_by_set[set_id])
        return listed - len(self._shadowed[self._shadow_of[set_id]])

    def tokens(self, name: str, set_id: int) -> Iterator[Token]:
        rows = []
        for list_id, source in self.lists_by_set[set_id]:
            is_base, *flags = self._flags_of(list_id)
            hidden = self._shadowed[self._shadow_of[set_id]] if is_base else ()
            hits = self._fetched.get(list_id) or self._scan(list_id)
            rows += [(hit, flags, source) for hit in hits if hit[1] not in hidden]
        rows.sort(key=itemgetter(0))
        for (token_id, token, written_id), flags, source in rows:
            yield Token(name, token_id, token, *flags, source, written_id)  # type: ignore[call-arg]

    def _fetch_hits(self, flags: list[str]) -> dict[int, list[Hit]]:
        entry, matcher = token_entry.c, self._matcher
        lists = select(token_list.c.id).where(*(token_list.c[flag] for flag in flags))
        if not matcher.can_use_index:
            lists = lists.where(~token_list.c.is_base)
        query = select(entry.list_id, entry.added, entry.id, entry.token, entry.written_id)
        query = query.where(entry.list_id.in_(lists), *matcher.narrowed(entry))
        hits = defaultdict(list)
        for list_id, added, token_id, token, written_id in plain_rows(self._connection, query):
            if matcher.in_added(token) if added else matcher.in_vocabulary(token):
                hits[list_id].append((token_id, token, written_id))
        return hits

    def _find_shadowed(self) -> None:
        shadow = overridden_token.c
        query = select(shadow.set_id, shadow.token).where(*self._matcher.narrowed(shadow))
        for shadow_id, token in plain_rows(self._connection, query):
            if self._matcher.in_vocabulary(token):
                self._shadowed[shadow_id].add(token)

    def _count_in_vocabularies(self, models: Condition, sets: list[Condition]) -> None:
        users = select(model.c.id).join(token_set).where(models, *sets)
        is_used = users.where(model.c.vocabulary == vocabulary.c.fingerprint).exists()
        query = VOCABULARIES.add_columns(vocabulary.c.list_id).where(is_used)
        for *packed, list_id in plain_rows(self._connection, query):
            if count := self._matcher.count(Vocabulary(*packed)):
                self._counts[list_id] = count

    def _scan_vocabulary(self, list_id: int) -> list[Hit]:
        row = self._connection.execute(VOCABULARIES.where(vocabulary.c.list_id == list_id)).one()
        return [(token_id, token, None) for token_id, token in self._matcher.scan(Vocabulary(*row))]

    def _load_flags(self, list_id: int) -> tuple[Any, ...]:
        flags = (token_list.c[flag] for flag in ("is_base", "added", *FLAGS))
        return tuple(
            self._connection.execute(select(*flags).where(token_list.c.id == list_id)).one()
        )
