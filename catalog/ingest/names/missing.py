"""The stored models that a search did not meet, and which of them are gone."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection

from catalog.core.candidate import Scope
from catalog.core.text import storable
from catalog.db.engine import driver_of
from catalog.db.tables import model, non_model, pruned_model
from catalog.ingest.plan import Plan, SeenIds
from catalog.sources.folders import is_within, path_below, separator_in
from catalog.sources.gone import has_left_disk, is_gone, leads_nowhere, leads_to
from catalog.sources.remote import BucketScope, bucket_of
from catalog.sources.skipping import Exclusions


class ModelLocation(NamedTuple):
    """A model's row, as far as it says where the model is."""

    id: int
    name: str
    identity: str
    via_link: str | None
    revision: str | None
    move_key: int | None
    digest: bytes
    stale: bool
    endpoint: str | None

    @property
    def place(self) -> tuple[str, str | None]:
        """Its path and revision, as the log has them."""
        return storable(self.identity), self.revision

    def shares_bucket_with(self, other: "ModelLocation") -> bool:
        """An endpoint that was not recorded may be the other's."""
        bucket = bucket_of(self.identity)
        is_named_alike = bool(bucket) and bucket == bucket_of(other.identity)
        return is_named_alike and self.endpoint in (None, other.endpoint)

    @classmethod
    def with_id(cls, connection: Connection, model_id: int) -> "ModelLocation":
        return next(cls.having(connection, model.c.id, model_id))

    @classmethod
    def having(
        cls, connection: Connection, key: Column[Any], value: object
    ) -> Iterator["ModelLocation"]:
        """On the driver, since a whole store may have moved or gone."""
        table = key.table.name
        query = f"select {_COLUMNS[table]} from {table} where {key.name} = ? order by 1"
        for row in driver_of(connection).execute(query, (value,)).fetchall():
            yield cls(row[0], row[1], os.fsdecode(row[2]), row[3] and os.fsdecode(row[3]), *row[4:])


# `pruned_model` lacks these columns, so each maps to the SQL that takes its place.
_PRUNED_DEFAULTS = {"id": "event_id", "revision": "null", "stale": "false"}
_COLUMNS = {
    table.name: ", ".join(
        table.c[key].name if key in table.c else _PRUNED_DEFAULTS[key]
        for key in ModelLocation._fields
    )
    for table in (model, pruned_model)
}


def ids_under(connection: Connection, column: Column[Any], root: str) -> Iterator[int]:
    """The rows whose path in this column is the root, or lies below it."""
    slash = separator_in(root)
    stem = os.fsencode(root.removesuffix(slash))
    bounds = os.fsencode(root), stem + slash.encode(), stem + bytes([ord(slash) + 1])
    path = column.name
    query = f"select id from {column.table.name} where {path} = ? or {path} >= ? and {path} < ?"
    return (row_id for (row_id,) in driver_of(connection).execute(query, bounds))


class MissingModels:
    """Each question is put to the catalog as it is then."""

    def __init__(self, connection: Connection, plan: Plan, exclusions: Exclusions) -> None:
        self._connection = connection
        self._plan = plan
        self._exclusions_in = cache(lambda scope: exclusions.within(*_roots(scope)))
        self._buckets = [scope for scope in plan.scopes if isinstance(scope, BucketScope)]

    def unseen(self) -> Iterator[tuple[ModelLocation, Scope]]:
        """The models that lie under a source, or were reached through it."""
        for model_id, scope in self._unseen(
            self._plan.seen_models, model.c.identity, model.c.via_link
        ):
            yield ModelLocation.with_id(self._connection, model_id), scope

    def is_emptied(self, scope: Scope) -> bool:
        """Whether it held models once and yields none now, old or new."""
        if scope.source in self._plan.sources_with_models:
            return False
        ids = list(self._ids_in(scope, model.c.identity, model.c.via_link))
        if any(model_id in self._plan.seen_models for model_id in ids):
            return False
        held = (ModelLocation.with_id(self._connection, model_id) for model_id in ids)
        return any(not isinstance(scope, BucketScope) or m.endpoint == scope.endpoint for m in held)

    def gone(self) -> Iterator[int]:
        return (stored.id for stored, scope in self.unseen() if self._is_gone(stored, scope))

    def of_unknown_endpoint(self) -> Iterator[str]:
        """The models that are not gone only because another service may hold them."""
        for stored, scope in self.unseen():
            if stored.endpoint is None and self._is_absent_from_bucket(stored, scope):
                yield stored.name

    def behind_dead_links(self) -> Iterator[str]:
        """The models that are not gone only because a link to them may lead to an absent disk."""
        for stored, scope in self.unseen():
            via_link = stored.via_link or stored.identity
            if not (scope.is_bucket or self._is_excluded(stored, scope) or leads_nowhere(via_link)):
                place = leads_to(via_link)
                if (
                    place
                    and not os.path.exists(place)
                    and (place != via_link or os.path.islink(via_link))
                ):
                    yield stored.name

    def unseen_non_models(self) -> list[int]:
        """Files that were no model. To forget one too many costs only a second look."""
        return [
            row_id for row_id, _ in self._unseen(self._plan.seen_non_models, non_model.c.identity)
        ]

    def has_left(self, stored: ModelLocation) -> bool:
        """Whether a model is no longer at its place, which may lie outside the sources."""
        if stored.id in self._plan.seen_models:
            return False
        if scope := next((s for s in self._buckets if is_within(stored.identity, s.source)), None):
            return stored.endpoint in (None, scope.endpoint) and self._is_absent_from_bucket(
                stored, scope
            )
        return has_left_disk(stored.identity)

    def is_at_another_endpoint(self, stored: ModelLocation) -> bool:
        return bool(stored.endpoint) and stored.endpoint != self._plan.endpoint_of(stored.identity)

    def _unseen(self, seen: SeenIds, *columns: Column[Any]) -> Iterator[tuple[int, Scope]]:
        """Each once, although sources may overlap."""
        given = SeenIds(seen.last_id)
        for scope in self._plan.scopes if seen.last_id else ():
            for row_id in self._ids_in(scope, *columns):
                if row_id not in seen and row_id not in given:
                    given.add(row_id)
                    yield row_id, scope

    def _ids_in(self, scope: Scope, *columns: Column[Any]) -> Iterator[int]:
        for root in _roots(scope):
            for column in columns:
                yield from ids_under(self._connection, column, root)

    def _is_excluded(self, stored: ModelLocation, scope: Scope) -> bool:
        excluded = self._exclusions_in(scope).match_any_part
        is_by_name = _is_named_by_a_store(stored) and excluded(stored.name)
        return is_by_name or any(map(excluded, _paths_below(stored, scope)))

    def _is_gone(self, stored: ModelLocation, scope: Scope) -> bool:
        if isinstance(scope, BucketScope):
            return stored.endpoint == scope.endpoint and self._is_absent_from_bucket(stored, scope)
        if self._is_excluded(stored, scope) or scope.is_bucket:
            return False
        if (
            stored.via_link
            and is_within(stored.identity, scope.source)
            and is_gone(stored.identity)
        ):
            return is_gone(leads_to(stored.via_link) or stored.identity)
        return leads_nowhere(stored.via_link or stored.identity)

    def _is_absent_from_bucket(self, stored: ModelLocation, scope: Scope) -> bool:
        if not isinstance(scope, BucketScope) or self._is_excluded(stored, scope):
            return False
        return not scope.holds_model(stored.identity)


def _roots(scope: Scope) -> list[str]:
    return [scope.source, scope.via_link] if scope.via_link else [scope.source]


def _paths_below(stored: ModelLocation, scope: Scope) -> list[str]:
    places = filter(None, (stored.via_link, stored.identity))
    return [path_below(root, place) for place in places for root in _roots(scope)]


def _is_named_by_a_store(stored: ModelLocation) -> bool:
    return bool(stored.revision) or f"{os.sep}manifests{os.sep}" in stored.identity
