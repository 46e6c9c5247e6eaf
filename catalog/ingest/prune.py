"""Forgets the models whose files are gone, but never on the word of a disk that may be absent."""

import os
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, func, or_, select

from catalog.db.bulk import Bulk
from catalog.db.tables import model
from catalog.db.write import Writer
from catalog.domain.text import storable
from catalog.ingest.plan import Plan
from catalog.records import Problem
from catalog.sources import is_gone

_FORGET = "if its models are gone for good, forget them with `tokcat remove`"


def reasons_not_to_prune(connection: Connection, plan: Plan) -> list[Problem]:
    """The sources that are missing, unreadable or emptied, as an unmounted disk is."""
    if plan.refused_sources:
        return [
            Problem(refused.path, f"{refused.cause.rstrip('.')}. Nothing was pruned; {_FORGET}")
            for refused in plan.refused_sources
        ]
    cause = f"it holds no models now, so nothing was pruned; {_FORGET}"
    return [
        Problem(storable(source), cause)
        for source in plan.sources_on_disk
        if _is_emptied(connection, plan, source)
    ]


def _is_emptied(connection: Connection, plan: Plan, source: str) -> bool:
    """Whether it held models once and yields none now, old or new."""
    unseen, bulk = len(_under([source], plan.unseen_models)), Bulk(connection)
    return (
        unseen > 0
        and _stored_under(connection, source) <= unseen
        and not any(bulk.find(model.c.identity, identity) for identity in plan.linked[source])
    )


def gone_models(connection: Connection, plan: Plan) -> list[int]:
    """The ids of the stored models under the plan's sources whose files are no longer there."""
    unseen, bulk = _under(plan.sources_on_disk, plan.unseen_models), Bulk(connection)
    gone = (identity for identity in unseen if is_gone(os.fsdecode(identity)))
    return [found for identity in gone if (found := bulk.find(model.c.identity, identity))]


def prune(connection: Connection, plan: Plan) -> int:
    """Remove what is gone from under the plan's sources, and say how many models that was."""
    sources, writer = plan.sources_on_disk, Writer(connection)
    model_ids = gone_models(connection, plan)
    writer.remove(model_ids)
    writer.forget_passed_over(_under(sources, plan.unseen_others))
    writer.finish()
    return len(model_ids)


def _inside(source: str) -> bytes:
    return os.fsencode(os.path.join(source, ""))


def _under(sources: Sequence[str], identities: Iterable[bytes]) -> list[bytes]:
    exact, folders = set(map(os.fsencode, sources)), tuple(map(_inside, sources))
    return [i for i in identities if i in exact or i.startswith(folders)]


def _stored_under(connection: Connection, source: str) -> int:
    identity, folder = model.c.identity, _inside(source)
    under = or_(identity == os.fsencode(source), func.substr(identity, 1, len(folder)) == folder)
    return connection.execute(select(func.count()).where(under)).scalar_one()
