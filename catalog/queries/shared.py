"""Groups the models that share the id, or the token, of a role."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Subquery,
    exists,
    func,
    literal,
    null,
    or_,
    select,
)

from catalog import views
from catalog.core.choices import RoleSource, SharedBy
from catalog.core.text import first_few, printable
from catalog.core.tokenizer import MAIN_ROLES, STANDARD_ROLES
from catalog.db.counts import count_answer, count_rows
from catalog.db.tables import model, model_declared_id, model_file, role_entry
from catalog.errors import UsageError
from catalog.queries.common import among
from catalog.queries.targets.names import Patterns, full_name, some_models
from catalog.records import Group, Meaning, Member, Shared, UnknownGroup

_USUAL_ROLES = (*STANDARD_ROLES, "additional", "decoder_start")
_CONFIGS = {
    "config": ("model_config", "config.json"),
    "generation": ("generation_config", "generation_config.json"),
}
_FEWEST_SHOWN_OF_A_GROUP = 3


def checked_role(connection: Connection, text: str) -> str:
    """Return the role that is meant.

    A misspelt one is refused, because "no model has one" would read like an answer.
    """
    role = text.removesuffix("_id").removesuffix("_token")
    if role not in _USUAL_ROLES:
        in_use = select(role_entry.c.role).union(select(model_declared_id.c.role))
        known = list(dict.fromkeys([*_USUAL_ROLES, *connection.scalars(in_use)]))
        if role not in known:
            raise UsageError(
                printable(f"No model has a role '{text}'. Try {first_few(known, 20)}.")
            )
    return role


def shared(
    connection: Connection,
    role: str,
    by: SharedBy,
    origin: RoleSource,
    pattern: Patterns,
    with_model: str | None,
    only_id: int | None,
    limit: int | None,
) -> Shared:
    with_model = None if with_model is None else full_name(connection, with_model)
    role, models = checked_role(connection, role), some_models(connection, pattern)
    if with_model is not None:
        models = or_(models, model.c.name == with_model)
    queries = _by_tokenizer(role, by) if origin == "tokenizer" else _by_config(role, origin)
    claims, unknowns = (query.where(models).subquery() for query in queries)
    key = claims.c[by]
    counted = select(key, func.count().label("size")).where(key.is_not(None)).group_by(key)
    sizes: dict[Any, int] = dict(connection.execute(counted).all())
    keys = sorted((k for k, size in sizes.items() if size > 1), key=lambda k: (-sizes[k], k))

    may_have_several = role == "additional" or origin != "tokenizer"
    # With `with_model`, the counts of models outside the groups cover only that model.
    asked: list[ColumnElement[bool]] = [key.is_not(None)]
    asked_unknown = []
    if with_model is not None:
        asked.append(claims.c.model == with_model)
        asked_unknown.append(unknowns.c.model == with_model)
        own = set(connection.scalars(select(key).where(*asked)))
        keys = [k for k in keys if k in own]
        sizes = {k: sizes[k] for k in own}
        known, in_groups = int(bool(own)), int(bool(keys))
    elif may_have_several:
        holders = select(claims.c.model).where(*asked).distinct()
        of_several = select(counted.having(func.count() > 1).subquery().c[by])
        known = count_answer(connection, holders)
        in_groups = count_answer(connection, holders.where(key.in_(of_several)))
    else:
        known, in_groups = sum(sizes.values()), sum(sizes[k] for k in keys)

    shared_keys = keys
    if only_id is not None:
        keys = [only_id] if only_id in sizes else []
    meanings = _meanings(connection, claims, by, keys, origin)
    groups = tuple(
        Group(
            id=k if by == "id" else None,
            token=k if by == "token" else None,
            size=sizes[k],
            models=_members(connection, claims, [key == k], room),
            meanings=meanings[k],
        )
        for k, room in zip(keys, _share_out(limit, [sizes[k] for k in keys]), strict=True)
    )
    why_unknown = _why_unknown(connection, unknowns, asked_unknown, limit)
    unknown = sum(group.size for group in why_unknown)
    everyone = count_rows(connection, model, models) if with_model is None else 1
    none = max(everyone - known - unknown, 0)
    counts = Shared(role, by, origin, groups, known - in_groups, none, unknown, why_unknown)
    if counts.alone:
        asked.append(among(key, (k for k, size in sizes.items() if size == 1)))
        if may_have_several:
            in_a_group = select(claims.c.model).where(among(key, shared_keys)).correlate(None)
            asked.append(claims.c.model.not_in(in_a_group))
        # Beside `min`, SQLite takes the other columns from the row that has the lowest.
        lowest = select(claims, func.min(key)).group_by(claims.c.model)
        alone = lowest.where(*asked).subquery()
        counts = replace(counts, alone_models=_members(connection, alone, [], limit))
    if counts.none:
        has_one = exists().where(claims.c.model == model.c.name, key.is_not(None))
        may_have_one = exists().where(unknowns.c.model == model.c.name)
        scope = models if with_model is None else model.c.name == with_model
        lacking = _without_role(role, origin).where(scope, ~has_one, ~may_have_one)
        counts = replace(counts, none_models=_members(connection, lacking.subquery(), [], limit))
    return counts


def _meanings(
    connection: Connection, claims: Subquery, by: str, keys: list[Any], origin: RoleSource
) -> dict[Any, tuple[Meaning, ...]]:
    if origin == "tokenizer":
        pairs = select(claims.c.id, claims.c.token, func.count())
        pairs = pairs.where(among(claims.c[by], keys)).group_by(claims.c.id, claims.c.token)
    else:
        # The token at a claimed id is looked up once for all the models with the same tokens.
        one_of_them = func.min(claims.c.model).label("model")
        of_sets = select(claims.c.id, one_of_them, func.count().label("size"))
        of_sets = of_sets.where(among(claims.c.id, keys)).group_by(claims.c.id, claims.c.token_set)
        alike = of_sets.subquery().c
        pairs = select(alike.id, _token_at(alike.model, alike.id), alike.size)
    counts: defaultdict[Any, Counter[tuple[Any, Any]]] = defaultdict(Counter)
    for token_id, token, size in connection.execute(pairs):
        counts[token_id if by == "id" else token][token_id, token] += size

    def rank(meaning: Meaning) -> tuple[Any, ...]:
        is_unknown = meaning.id is None or meaning.token is None
        return is_unknown, -meaning.size, meaning.id or 0, meaning.token or ""

    return {
        k: tuple(sorted((Meaning(*pair, size) for pair, size in counts[k].items()), key=rank))
        for k in keys
    }


def _token_at(name: ColumnElement[Any], token_id: ColumnElement[Any]) -> ColumnElement[Any]:
    token = views.tokens.c
    return select(token.token).where(token.model == name, token.id == token_id).scalar_subquery()


def _share_out(limit: int | None, sizes: Sequence[int]) -> list[int]:
    """Divide the limit among the groups, so that one huge group does not hide the others."""
    if limit is None or sum(sizes) <= limit:
        return list(sizes)
    share = _FEWEST_SHOWN_OF_A_GROUP
    while sum(min(size, share + 1) for size in sizes) <= limit:
        share += 1
    rooms = []
    for size in sizes:
        rooms.append(min(size, share, limit))
        limit -= rooms[-1]
    return rooms


def _members(
    connection: Connection, rows: Subquery, where: list[ColumnElement[bool]], room: int | None
) -> tuple[Member, ...]:
    if room == 0:
        return ()
    shown = select(rows).where(*where).order_by(rows.c.model).limit(room).subquery().c
    # A config gives only ids. Their tokens are looked up for the rows that are shown.
    token = shown.token if "token" in shown else _token_at(shown.model, shown.id).label("token")
    query = select(shown.model, token, shown.id, shown.stale, shown.source)
    return tuple(starmap(Member, connection.execute(query.order_by(shown.model)).all()))


def _why_unknown(
    connection: Connection, unknowns: Subquery, where: list[ColumnElement[bool]], limit: int | None
) -> tuple[UnknownGroup, ...]:
    reason = unknowns.c.reason
    counted = select(reason, func.count(unknowns.c.model.distinct())).where(*where).group_by(reason)
    reasons = sorted(connection.execute(counted), key=lambda row: (-row[1], row[0]))
    rooms = _share_out(limit, [size for _, size in reasons])
    return tuple(
        UnknownGroup(text, size, _members(connection, unknowns, [*where, reason == text], room))
        for (text, size), room in zip(reasons, rooms, strict=True)
    )


def _of_models(*columns: Any) -> Select[Any]:
    return select(model.c.name.label("model"), model.c.stale, *columns)


def _without_role(role: str, origin: RoleSource) -> Select[Any]:
    """Return a query for members with no token, and the file or class that gives them none."""
    entry = role_entry.c
    said_by = select(entry.source).where(entry.set_id == model.c.role_set_id, entry.role == role)
    source = said_by.scalar_subquery() if origin == "tokenizer" else literal(_CONFIGS[origin][1])
    return _of_models(null().label("token"), null().label("id"), source.label("source"))


def _by_tokenizer(role: str, by: str) -> tuple[Select[Any], Select[Any]]:
    """Return a query for the role in each tokenizer, and one for the models where it is unknown."""
    entry = role_entry.c
    rows = _of_models(entry.token, entry.id, entry.source, entry.id_source.label("reason"))
    rows = rows.join_from(role_entry, model, entry.set_id == model.c.role_set_id)
    is_unknown = (entry.status == "unknown") & entry[by].is_(None)
    asked = entry.role == role
    if role not in MAIN_ROLES:
        # A model has no row for a role that it does not name. That means "none" only if the files
        # that would name it were there, which is so when its pad token is not unknown.
        other = role_entry.alias()
        has_row = exists().where(other.c.set_id == entry.set_id, other.c.role == role)
        asked |= (entry.role == "pad") & entry.token.is_(None) & ~has_row
    return rows.where(entry.role == role), rows.where(asked, is_unknown)


def _by_config(role: str, origin: str) -> tuple[Select[Any], Select[Any]]:
    """Return a query for the ids that configs claim, and one for the models with no such config."""
    kind, usual_name = _CONFIGS[origin]
    declared = model_declared_id.c
    is_config = (model_file.c.model_id == model.c.id) & (model_file.c.kind == kind)
    claims = (
        _of_models(declared.id)
        .add_columns(declared.file.label("source"), model.c.token_set_id.label("token_set"))
        .join_from(model, model_declared_id)
        .join(model_file, is_config & (model_file.c.name == declared.file))
        # A negative id is a way of saying that there is none.
        .where(declared.role == role, declared.id >= 0)
        .distinct()
    )
    nothing = (null().label(name) for name in ("token", "id", "source"))
    reason = func.printf("it has no readable %s", usual_name).label("reason")
    has_config = exists().where(is_config, model_file.c.relied_on | model_file.c.problem.is_(None))
    return claims, _of_models(*nothing, reason).where(~has_config)
