"""Resolves what a user types to the names of stored models."""

import difflib
import logging
import os
import re
from collections.abc import Iterable, Sequence

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    cast,
    exists,
    func,
    literal,
    select,
    true,
)

from catalog.core.text import first_few, printable, storable
from catalog.db.names import find_name, shown_name
from catalog.db.tables import alias, event, model, past_version
from catalog.errors import UnknownModelError, UsageError
from catalog.queries.common import among, plain_rows

Patterns = str | Iterable[str] | None
"""Globs or parts of names, of which a model must match one. None stands for every model."""

_log = logging.getLogger("catalog.names")

VERSION = re.compile(r"(?P<name>.+)@\{(?P<when>[^{}]*)\}", re.DOTALL)
AT_COMMIT = re.compile(r"(?P<name>.+)@(?P<commit>[0-9a-f]{7,64})", re.DOTALL)
_WILDCARDS = frozenset("*?[")
_PIECES = 12
_NAMES_COMPARED = 500


def is_name(connection: Connection, text: str) -> bool:
    return find_name(connection, storable(text)) is not None


def at_commit(connection: Connection, text: str) -> str | None:
    """Return the model that `org/model@commit` or `@main` means, whatever its branch is called."""
    stem, _, commit = text.rpartition("@")
    of_it = model.c.name == stem
    if AT_COMMIT.fullmatch(text):
        of_it |= model.c.name.between(f"{stem}@", f"{stem}@\U0010ffff")
    elif commit == "main":
        commit = ""
    else:
        return None
    query = select(model.c.name).where(of_it, model.c.revision.startswith(commit))
    name: str | None = connection.scalar(query.order_by(model.c.name))
    return name


def names_by_identity(connection: Connection) -> dict[str, str]:
    """Return each model's name by its identity.

    An address at which several endpoints have a model is left out, because it identifies none.
    """
    query = select(model.c.identity, func.min(model.c.name)).group_by(model.c.identity)
    rows = plain_rows(connection, query.having(func.count() == 1))
    return {os.fsdecode(identity): name for identity, name in rows}


def is_glob(text: str) -> bool:
    return not _WILDCARDS.isdisjoint(text)


def full_name(connection: Connection, part: str) -> str:
    """Return the main name of the one model that a name, a path or a part of a name means."""
    meant = name_meant(connection, part)
    found = find_name(connection, meant)
    shown = shown_name(connection, found.model_id).text if found else meant
    if shown != meant:
        _log.info(printable(f"{meant} is the same model as {shown}."))
    return shown


def is_logged(connection: Connection, text: str) -> bool:
    """Return whether the text is a model's name, or once was."""
    return bool(connection.scalar(select(exists().where(event.c.model == storable(text)))))


def logged_name(connection: Connection, text: str) -> str:
    """Resolve a name as `name_meant` does, but also accept a model that was removed."""
    if is_logged(connection, text):
        return storable(text)
    return name_meant(connection, text, or_removed=True)


def removed_model(connection: Connection, name: str) -> UnknownModelError:
    last = select(event.c.id).where(event.c.model == name).order_by(event.c.id.desc()).limit(1)
    is_kept = connection.scalar(select(exists().where(past_version.c.event_id.in_(last))))
    kept = f" Its last version is {name}@{{1}}." if is_kept else ""
    advice = "`tokcat log` shows its history."
    return UnknownModelError(printable(f"{name} was removed.{kept} {advice}"))


def name_meant(connection: Connection, part: str, *, or_removed: bool = False) -> str:
    """Return the name or alias that is meant. With `or_removed`, it may be only in the log."""
    if is_name(connection, part):
        return storable(part)
    if pinned := at_commit(connection, storable(part)):
        return pinned
    if "://" in part or os.path.exists(part):
        from catalog.sources.real_paths import real_path

        place = part.rstrip("/") if "://" in part else real_path(part)
        is_there = model.c.identity == os.fsencode(place)
        there = connection.scalars(select(model.c.name).where(is_there)).all()
        if len(there) > 1:
            several = f"Several endpoints have a model at {storable(place)}: {first_few(there)}."
            raise UnknownModelError(printable(f"{several} Give its name."))
        if there:
            return str(there[0])
    part = storable(part)
    if is_logged(connection, part):
        # Treated as a part of a name, a removed model's name could match another model.
        raise removed_model(connection, part)
    holding = select(model.c.name, model.c.id).where(_contains(part))
    aliases = select(alias.c.name, alias.c.model_id).where(_contains(part, alias.c.name))
    ids = dict(plain_rows(connection, holding.union_all(aliases)))
    if or_removed and not ids:
        logged = select(event.c.model, func.min(event.c.id)).where(_contains(part, event.c.model))
        ids = dict(plain_rows(connection, logged.group_by(event.c.model)))
    names = sorted(ids)
    # A whole last component wins, so that `gpt2` means org/gpt2 and not org/distilgpt2.
    matches = (
        [name for name in names if name.endswith(f"/{part}")]
        or [name for name in names if part in name]
        or names
    )
    if len({ids[name] for name in matches}) == 1:
        _log_choice(part, matches[0], [name for name in names if ids[name] != ids[matches[0]]])
        return str(matches[0])
    if not matches:
        raise no_such_model(connection, part)
    raise UnknownModelError(
        printable(f"'{part}' could be {first_few(matches, 5)}. Give more of the name.")
    )


def _log_choice(part: str, name: str, others: Sequence[str]) -> None:
    also = f" Other names contain it too: {first_few(others)}." if others else ""
    level = logging.INFO if others else logging.DEBUG
    _log.log(level, printable(f"Taking '{part}' to mean {name}.{also}"))


def _contains(part: str, name: ColumnElement[str] = model.c.name) -> ColumnElement[bool]:
    return func.instr(func.lower(name), func.lower(part)) > 0


def no_such_model(connection: Connection, text: str) -> UnknownModelError:
    if "://" in text:
        from catalog.sources.credentials import without_secrets

        text = without_secrets(text)
    if VERSION.fullmatch(text):
        commands = "show, tokens, diff, compat, chat and check --base"
        return UnknownModelError(printable(f"'{text}' is a version, which only {commands} take."))
    typed = text.lower()
    names = _most_alike(connection, typed)
    by_spelling = {name.lower().rpartition("/")[2]: name for name in names}
    by_spelling |= {name.lower(): name for name in names}
    close = [name for name in names if typed in name.lower()][:3] or [
        by_spelling[spelling] for spelling in difflib.get_close_matches(typed, by_spelling)
    ]
    suggestions = tuple(dict.fromkeys(close))
    advice = f"Did you mean {' or '.join(suggestions)}?" if close else "`tokcat models` lists them."
    error = UnknownModelError(printable(f"No model is named '{text}'. {advice}"))
    error.suggestions = suggestions
    return error


def _most_alike(connection: Connection, typed: str) -> Sequence[str]:
    """Return the names that contain most pieces of the text, since difflib is slow on all."""
    pieces = [typed[at : at + 3] for at in range(0, len(typed), 3)][-_PIECES:]
    held = (cast(_contains(piece), Integer) for piece in pieces)
    ranked = select(model.c.name).order_by(sum(held, literal(0)).desc(), func.length(model.c.name))
    return connection.scalars(ranked.limit(_NAMES_COMPARED)).all()


def name_filter(connection: Connection, pattern: str | None) -> ColumnElement[bool]:
    """Return a condition that picks models by a full name, a glob or a part of a name."""
    if pattern is None:
        return true()
    pattern = storable(pattern)
    if found := find_name(connection, pattern):
        return model.c.id == found.model_id
    own, other = (
        globbed(name, pattern) if is_glob(pattern) else _contains(pattern, name)
        for name in (model.c.name, alias.c.name)
    )
    by_alias = select(alias.c.model_id).where(other)
    # The aliases are left out if none matches, so that SQLite can use its index of names.
    return own | model.c.id.in_(by_alias) if connection.scalar(by_alias) else own


def globbed(column: ColumnElement[str], pattern: str) -> ColumnElement[bool]:
    return column.op("glob", is_comparison=True)(pattern.replace("[!", "[^"))


def some_models(connection: Connection, pattern: Patterns) -> ColumnElement[bool]:
    """Return `name_filter`, but refuse a misspelt name: "no match" would read like an answer."""
    if pattern is not None and not isinstance(pattern, str):
        if not (each_chosen := [some_models(connection, each) for each in pattern]):
            raise UsageError("The list of models is empty. Leave it out to ask about all models.")
        if len(each_chosen) == 1:
            return each_chosen[0]
        # SQLite refuses a condition of more than 1,000 alternatives.
        found = (connection.scalars(select(model.c.id).where(each)) for each in each_chosen)
        return among(model.c.id, {model_id for ids in found for model_id in ids})
    chosen = name_filter(connection, pattern)
    if pattern and not is_glob(pattern) and not connection.scalar(select(exists().where(chosen))):
        raise no_such_model(connection, storable(pattern))
    return chosen


def names_meant(connection: Connection, text: str) -> Sequence[str]:
    """Return a glob's matches, of which there must be some, or else the one model that is meant."""
    # A part of a name may hold a `[`, and is then no glob.
    if not is_glob(text) or connection.scalar(select(exists().where(_contains(storable(text))))):
        return [full_name(connection, text)]
    if names := connection.scalars(select(model.c.name).where(name_filter(connection, text))).all():
        return names
    advice = "A glob must match a whole name. `tokcat models` lists the names."
    raise UnknownModelError(printable(f"No model matches '{storable(text)}'. {advice}"))
