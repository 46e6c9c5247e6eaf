"""The names that lead to a model's row: its own, and its aliases."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import BindParameter, Connection, bindparam, delete, insert, select, update

from catalog.db.tables import alias, model


class Name(NamedTuple):
    text: str
    model_id: int
    via_link: bytes | None
    """The link or branch that this name follows, if any."""


_OWN = select(model.c.name, model.c.id, model.c.via_link)
ALIASES = select(alias.c.name, alias.c.model_id, alias.c.via_link)
_KEY: BindParameter[object] = bindparam("key")
_BY_TEXT = _OWN.where(model.c.name == _KEY).union_all(ALIASES.where(alias.c.name == _KEY))
_BY_MODEL = _OWN.where(model.c.id == _KEY).union_all(ALIASES.where(alias.c.model_id == _KEY))
_RENAME = update(model).where(model.c.id == _KEY)
_DROP_ALIASES = delete(alias).where(alias.c.model_id == _KEY)


def find_name(connection: Connection, text: str) -> Name | None:
    row = connection.execute(_BY_TEXT, {"key": text}).first()
    return Name(*row) if row else None


def names_of(connection: Connection, model_id: int) -> list[Name]:
    """Return a model's names, starting with the one that `models` shows."""
    return [Name(*row) for row in connection.execute(_BY_MODEL, {"key": model_id})]


def set_names(connection: Connection, names: Mapping[int, Sequence[Name]]) -> None:
    """Give these models these names, which they may take from each other.

    A model that is given none gets a placeholder, until the caller names or deletes it.
    """
    for model_id in names:
        connection.execute(_DROP_ALIASES, {"key": model_id})
        connection.execute(_RENAME, {"key": model_id, "name": f"\0{model_id}", "via_link": None})
    for model_id, given in names.items():
        for name in given[:1]:
            connection.execute(
                _RENAME, {"key": model_id, "name": name.text, "via_link": name.via_link}
            )
        for name in given[1:]:
            row = {"name": name.text, "model_id": model_id, "via_link": name.via_link}
            connection.execute(insert(alias), row)


def stored_link(link: str | None) -> bytes | None:
    """Encode a link for a `via_link` column. It is bytes, because a path need not be text."""
    return os.fsencode(link) if link else None
