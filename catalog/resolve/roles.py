"""The rows of `roles`: each role's token, its id, and where both came from."""

from collections.abc import Callable

from catalog.domain.tokenizer import MAIN_ROLES, Role
from catalog.resolve.naming import Named, Names
from catalog.resolve.numbering import Numbering

NO_TOKEN = "it has no such token"


def role_rows(
    names: Names,
    numbering: Numbering,
    why_unnumbered: str,
    why_unnamed: Callable[[str], str | None],
    none_source: str | None,
) -> tuple[Role, ...]:
    rows = []
    for role in dict.fromkeys((*MAIN_ROLES, *names.roles)):
        named = names.roles.get(role)
        if named and named.token:
            rows.append(_row(role, named, names, numbering, why_unnumbered))
        elif role not in MAIN_ROLES:
            continue
        elif named is None and (cause := why_unnamed(role)):
            rows.append(Role(role, None, None, "unknown", None, cause))
        else:
            rows.append(
                Role(role, None, None, "none", named.source if named else none_source, NO_TOKEN)
            )
    rows += [
        _row("additional", named, names, numbering, why_unnumbered) for named in names.additional
    ]
    return tuple(rows)


def _row(role: str, named: Named, names: Names, numbering: Numbering, why_unnumbered: str) -> Role:
    text = named.token.content if named.token else ""
    if listed := numbering.listed.get(text):
        return Role(role, text, listed.id, "known", named.source, numbering.id_source(text))
    if text:
        return Role(role, text, None, "unknown", named.source, why_unnumbered)
    if (number := _id_of_empty(names, numbering)) is not None:
        return Role(role, text, number, "known", named.source, "the empty token reads as unk")
    return Role(role, text, None, "unknown", named.source, "the token is empty")


def _id_of_empty(names: Names, numbering: Numbering) -> int | None:
    """Loading never adds an empty token, and looks it up like any text that it does not know."""
    base, unk = numbering.base, names.roles.get("unk")
    if base is None or base.loader is None:
        return None
    if (number := base.id_of("")) is not None:
        return number
    listed = numbering.listed.get(unk.token.content) if unk and unk.token else None
    return listed.id if listed else None
