"""Lists the tokens of one model."""

from sqlalchemy import Connection

from catalog.db.counts import count_answer
from catalog.db.load import load_version, tokens_of
from catalog.queries.common import TOKEN_COLUMNS, among
from catalog.queries.targets.versions import find_version
from catalog.records import Token
from catalog.results import Stream


def list_tokens(
    connection: Connection, text: str, added: bool, special: bool, unused: bool, ids: range | None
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
    return Stream(found, TOKEN_COLUMNS, total, int("vocab_size" not in version.columns))
