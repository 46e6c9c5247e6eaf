"""The names that lead to a model's row: its own, and its aliases."""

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
_SHOWN = _OWN.where(model.c.id == _KEY)
_FIRST_ALIAS = ALIASES.where(alias.c.model_id == _KEY).order_by(alias.c.name).limit(1)
_FIRST_LINK = _FIRST_ALIAS.where(alias.c.via_link > b"")
_RENAME = update(model).where(model.c.id == _KEY)
_DROP_ALIASES = delete(alias).where(alias.c.model_id == _KEY)
_DROP_ALIAS = delete(alias).where(alias.c.name == _KEY)


def find_name(connection: Connection, text: str) -> Name | None:
    row = connection.execute(_BY_TEXT, {"key": text}).first()
    return Name(*row) if row else None


def names_of(connection: Connection, model_id: int) -> list[Name]:
    """Return a model's names, starting with the one that `models` shows."""
    return [Name(*row) for row in connection.execute(_BY_MODEL, {"key": model_id})]


def shown_name(connection: Connection, model_id: int) -> Name:
    """Return the name that `models` shows."""
    return Name(*connection.execute(_SHOWN, {"key": model_id}).one())


def has_linked_alias(connection: Connection, model_id: int) -> bool:
    return connection.execute(_FIRST_LINK, {"key": model_id}).first() is not None


def add_aliases(connection: Connection, *names: Name) -> None:
    if rows := [{"name": n.text, "model_id": n.model_id, "via_link": n.via_link} for n in names]:
        connection.execute(insert(alias), rows)


def show_name(connection: Connection, name: Name) -> None:
    """Make a free name or an alias the one that `models` shows. The old one becomes an alias."""
    old = shown_name(connection, name.model_id)
    _replace_shown(connection, name)
    if old.text != name.text:
        add_aliases(connection, old)


def drop_name(connection: Connection, name: Name) -> None:
    """Take a name from a model that has another."""
    if name == shown_name(connection, name.model_id):
        successor = connection.execute(_FIRST_ALIAS, {"key": name.model_id}).one()
        _replace_shown(connection, Name(*successor))
    else:
        connection.execute(_DROP_ALIAS, {"key": name.text})


def _replace_shown(connection: Connection, name: Name) -> None:
    connection.execute(_DROP_ALIAS, {"key": name.text})
    row = {"key": name.model_id, "name": name.text, "via_link": name.via_link}
    connection.execute(_RENAME, row)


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
        add_aliases(connection, *(name._replace(model_id=model_id) for name in given[1:]))
