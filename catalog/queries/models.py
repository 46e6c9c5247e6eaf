"""Lists the models that pass some filters."""

from dataclasses import fields

from sqlalchemy import ColumnElement, Connection, func, or_, select

from catalog.db.counts import count_rows
from catalog.db.tables import model, token_entry, token_list, token_set_list
from catalog.queries.common import causes_by_model, incomplete_models, with_unknown_role
from catalog.queries.targets.names import name_filter
from catalog.records import Model
from catalog.results import Listing

MODEL_ROWS = select(*(model.c[field.name] for field in fields(Model)))


def list_models(
    connection: Connection,
    pattern: str | None,
    tokenizer_class: str | None,
    role_ids: dict[str, int],
    has_token: str | None,
    limit: int | None,
) -> Listing[Model]:
    chosen = [name_filter(connection, pattern)]
    if tokenizer_class is not None:
        chosen.append(_is_of_class(tokenizer_class))
    where = [*chosen, *(model.c[f"{role}_id"] == wanted for role, wanted in role_ids.items())]
    unknown = {}
    if has_token is not None:
        unknown = incomplete_models(connection, *where, ~_has_token(has_token))
        where.append(_has_token(has_token))
    elif role_ids:
        unknown = causes_by_model(connection, with_unknown_role(*role_ids).where(*chosen))
    rows = connection.execute(MODEL_ROWS.where(*where).order_by(model.c.name).limit(limit))
    found = (Model(**row._asdict()) for row in rows)
    return Listing(found, count_rows(connection, model, *where), unknown, of=Model)


def _is_of_class(name: str) -> ColumnElement[bool]:
    """Match a class loosely: `llama`, `LlamaTokenizer` and `LlamaTokenizerFast` are the same."""
    stem = name.lower().removesuffix("fast").removesuffix("tokenizer")
    spellings = (stem, f"{stem}tokenizer", f"{stem}tokenizerfast")
    declared = func.lower(model.c.tokenizer_class)
    return or_(*(declared.op("glob", is_comparison=True)(spelling) for spelling in spellings))


def _has_token(token: str) -> ColumnElement[bool]:
    lists = select(token_list.c.id).join(token_entry).where(token_entry.c.token == token)
    sets = select(token_set_list.c.set_id).where(token_set_list.c.list_id.in_(lists))
    return model.c.token_set_id.in_(sets)
