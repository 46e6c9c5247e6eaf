"""Finds the stored models that a search did not see, and decides which of them are gone."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any

from sqlalchemy import Column, Connection

from catalog.core.candidate import Scope
from catalog.db.tables import model, non_model
from catalog.ingest.names.locations import ModelLocation, ids_under
from catalog.ingest.plan import Plan, SeenIds
from catalog.sources.folders import is_within, path_below
from catalog.sources.gone import has_left_disk, is_gone, leads_nowhere, leads_to
from catalog.sources.remote import BucketScope
from catalog.sources.skipping import Exclusions
from catalog.sources.stores.ollama import may_be_manifest


class MissingModels:
    """Each method reads the catalog anew, so it reflects the names that have moved so far."""

    def __init__(self, connection: Connection, plan: Plan, exclusions: Exclusions) -> None:
        self._connection = connection
        self._plan = plan
        self._exclusions_in = cache(lambda scope: exclusions.within(*_roots(scope)))
        self._buckets = [scope for scope in plan.scopes if isinstance(scope, BucketScope)]

    def unseen(self) -> Iterator[tuple[ModelLocation, Scope]]:
        """Yield the unseen models that lie under a source, or were once reached through it."""
        seen = self._plan.seen_models
        for model_id, scope in self._unseen(seen, model.c.identity, model.c.via_link):
            yield ModelLocation.with_id(self._connection, model_id), scope

    def is_emptied(self, scope: Scope) -> bool:
        """Whether a source once held models and now holds none, old or new."""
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
        """Yield the names of models that are kept only because another service may hold them."""
        for stored, scope in self.unseen():
            if stored.endpoint is None and self._is_absent_from_bucket(stored, scope):
                yield stored.name

    def behind_dead_links(self) -> Iterator[str]:
        """Yield the names of models that are kept only because their disk may be unmounted."""
        for stored, scope in self.unseen():
            link = stored.via_link or stored.identity
            if not (scope.is_bucket or self._is_excluded(stored, scope) or leads_nowhere(link)):
                place = leads_to(link)
                if place and not os.path.exists(place) and (place != link or os.path.islink(link)):
                    yield stored.name

    def unseen_non_models(self) -> list[int]:
        """Return the unseen rows of `non_model`. Dropping one too many costs only a reread."""
        unseen = self._unseen(self._plan.seen_non_models, non_model.c.identity)
        return [row_id for row_id, _ in unseen]

    def has_left(self, stored: ModelLocation) -> bool:
        """Whether a model is no longer at its place, which may lie outside the sources."""
        if stored.id in self._plan.seen_models:
            return False
        if scope := next((s for s in self._buckets if is_within(stored.identity, s.source)), None):
            is_same_service = stored.endpoint in (None, scope.endpoint)
            return is_same_service and self._is_absent_from_bucket(stored, scope)
        return has_left_disk(stored.identity)

    def is_at_another_endpoint(self, stored: ModelLocation) -> bool:
        return bool(stored.endpoint) and stored.endpoint != self._plan.endpoint_of(stored.identity)

    def _unseen(self, seen: SeenIds, *columns: Column[Any]) -> Iterator[tuple[int, Scope]]:
        """Yield each unseen row once, although sources may overlap."""
        yielded = SeenIds(seen.last_id)
        for scope in () if seen.is_full() else self._plan.scopes:
            for row_id in self._ids_in(scope, *columns):
                if row_id not in seen and row_id not in yielded:
                    yielded.add(row_id)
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
    return bool(stored.revision) or may_be_manifest(stored.identity)
