"""The rows of `roles`: each role's token, its id, and where both came from."""

from catalog.core.tokenizer import MAIN_ROLES, Role
from catalog.loaders.classes.choice import Choice
from catalog.loaders.folder import Folder
from catalog.loaders.numbering import Numbering
from catalog.loaders.roles.naming import Names
from catalog.loaders.unknowns import why_unnamed
from catalog.loaders.vocabulary import loaded_class

NO_TOKEN = "it has no such token"


def role_rows(
    folder: Folder, choice: Choice, names: Names, numbering: Numbering, incomplete: str | None
) -> tuple[Role, ...]:
    def with_token(role: str, text: str, source: str) -> Role:
        if numbered := numbering.id_and_source(text):
            return Role(role, text, numbered[0], "known", source, numbered[1])
        if text:
            cause = f"the token is set, but {incomplete}"
            return Role(role, text, None, "unknown", source, cause)
        if (number := _id_of_empty(names, numbering)) is not None:
            return Role(
                role, text, number, "known", source, "the token is empty, so it is looked up as unk"
            )
        return Role(role, text, None, "unknown", source, "the token is empty")

    def without_token(role: str) -> Role:
        if role in names.roles:
            return Role(role, None, None, "none", names.roles[role].source, NO_TOKEN)
        if cause := why_unnamed(role, folder, choice, numbering.base, names):
            return Role(role, None, None, "unknown", None, cause)
        class_ = loaded_class(choice, numbering.base)
        return Role(role, None, None, "none", class_.source if class_ else None, NO_TOKEN)

    rows = []
    for role in dict.fromkeys((*MAIN_ROLES, *names.roles)):
        if (named := names.roles.get(role)) and named.token:
            rows.append(with_token(role, named.token.content, named.source))
        elif role in MAIN_ROLES:
            rows.append(without_token(role))
    rows += [
        with_token("additional", n.token.content, n.source) for n in names.additional if n.token
    ]
    return tuple(rows)


def _id_of_empty(names: Names, numbering: Numbering) -> int | None:
    """Return the id of an empty token, which loading looks up like any unknown text."""
    base, unk = numbering.base, names.roles.get("unk")
    if base is None or base.loader is None:
        return None
    if (number := base.id_of("")) is not None:
        return number
    listed = numbering.listed.get(unk.token.content) if unk and unk.token else None
    return listed.id if listed else None
