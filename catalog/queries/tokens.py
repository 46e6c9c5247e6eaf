"""Lists the tokens of one model."""

from sqlalchemy import Connection, select

from catalog.db.counts import count_answer
from catalog.db.load import load_version, tokens_of
from catalog.db.tables import token_set
from catalog.queries.common import among
from catalog.queries.targets.versions import find_version
from catalog.queries.token_texts import decoded
from catalog.records import Token
from catalog.results import Stream


def list_tokens(
    connection: Connection,
    text: str,
    added: bool,
    special: bool,
    unused: bool,
    ids: range | None,
    with_text: bool,
) -> Stream[Token]:
    name, version = find_version(connection, text)
    query = tokens_of(version.token_set_id)
    token = query.selected_columns
    if added:
        query = query.where(token.added)
    if special:
        query = query.where(token.special)
    if unused:
        from catalog.loaders.reserved import TokenJobs

        stored = load_version(connection, version)
        idle = TokenJobs(stored.tokenizer, stored.files).unused_tokens()
        query = query.where(among(token.id, [token_id for _, token_id in idle]))
    if ids is not None:
        query = query.where(token.id >= ids.start, token.id < ids.stop)
    total = count_answer(connection, query)
    found = (Token(name, *row) for row in connection.execute(query))
    is_whole = "vocab_size" in version.columns
    unknown = {} if is_whole else {name: version.columns.get("why_incomplete", "")}
    stream = Stream(found, Token, total, unknown)
    if not with_text:
        return stream
    of_it = select(token_set.c.spelling).where(token_set.c.id == version.token_set_id)
    spelling = connection.execute(of_it).scalar_one()
    return decoded(stream, lambda _: spelling)
