"""From what a user types to the names of models."""

import difflib

from sqlalchemy import ColumnElement, Connection, func, select, true

from catalog.db.tables import model
from catalog.domain.text import first_few, printable, storable
from catalog.errors import UnknownModelError

_WILDCARDS = frozenset("*?[")


def is_name(connection: Connection, text: str) -> bool:
    return bool(connection.scalar(select(model.c.id).where(model.c.name == storable(text))))


def is_glob(text: str) -> bool:
    return not _WILDCARDS.isdisjoint(text)


def full_name(connection: Connection, part: str) -> str:
    """The one model that has this name, or this part of a name."""
    part = storable(part)
    if is_name(connection, part):
        return part
    holding = func.instr(func.lower(model.c.name), func.lower(part)) > 0
    names = connection.scalars(select(model.c.name).where(holding).order_by(model.c.name)).all()
    # Whole folders first, so that `gpt2` means org/gpt2 although org/distilgpt2 is there too.
    matches = (
        [name for name in names if name.endswith(f"/{part}")]
        or [name for name in names if part in name]
        or names
    )
    if len(matches) == 1:
        return str(matches[0])
    if not matches:
        raise no_such_model(connection, part)
    raise UnknownModelError(
        printable(f"'{part}' could be {first_few(matches, 5)}. Give more of it.")
    )


def no_such_model(connection: Connection, text: str) -> UnknownModelError:
    by_spelling: dict[str, str] = {}
    holding = []
    for name in connection.scalars(select(model.c.name)):
        by_spelling[name.lower()] = by_spelling[name.lower().rpartition("/")[2]] = name
        if text.lower() in name.lower():
            holding.append(name)
    close = holding[:3] or map(
        by_spelling.get, difflib.get_close_matches(text.lower(), by_spelling)
    )
    suggestions = " or ".join(map(str, dict.fromkeys(close)))
    advice = f"Did you mean {suggestions}?" if suggestions else "`tokcat models` lists them."
    return UnknownModelError(printable(f"No model is named '{text}'. {advice}"))


def name_filter(connection: Connection, pattern: str | None) -> ColumnElement[bool]:
    """A full name means that model, a glob means its matches, and anything else is a part."""
    if pattern is None:
        return true()
    pattern = storable(pattern)
    if is_name(connection, pattern):
        return model.c.name == pattern
    if is_glob(pattern):
        return model.c.name.op("glob", is_comparison=True)(pattern.replace("[!", "[^"))
    return func.instr(model.c.name, pattern) > 0


def models_to_remove(connection: Connection, pattern: str) -> list[tuple[int, str]]:
    """Only a full name or a glob: a part of a name could come to match another model."""
    if is_name(connection, pattern) or is_glob(pattern):
        query = select(model.c.id, model.c.name).where(name_filter(connection, pattern))
        if found := [(row.id, row.name) for row in connection.execute(query)]:
            return found
    unknown = no_such_model(connection, storable(pattern))
    raise UnknownModelError(f"{unknown} Nothing was removed: give full names or a glob.")
