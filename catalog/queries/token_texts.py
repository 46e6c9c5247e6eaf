"""Adds to each token the text that it stands for."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, select

from catalog.core.spelling import Spelling, decode
from catalog.db.tables import model, token_set
from catalog.queries.common import TOKEN_COLUMNS, plain_rows
from catalog.records import DecodedToken, Token
from catalog.results import Stream

_values = attrgetter(*TOKEN_COLUMNS)


def decoded_in_models(connection: Connection, found: Stream[Token]) -> Stream[Token]:
    """Decode the tokens of current models, which come one model after another."""
    spellings = select(model.c.name, token_set.c.spelling).join(token_set)
    by_name = lru_cache(1)(lambda: dict(plain_rows(connection, spellings)))
    return decoded(found, lambda name: by_name()[name])


def decoded(found: Stream[Token], spelling_of: Callable[[str], Spelling]) -> Stream[Token]:
    def with_text() -> Iterator[Token]:
        with found:
            for token in found:
                values: tuple[Any, ...] = (*_values(token), _text(token, spelling_of(token.model)))
                yield DecodedToken(*values)

    return Stream(with_text(), DecodedToken, found.total, found.unknown_models)


def _text(token: Token, spelling: Spelling) -> str:
    # An added or special token is written as the text itself, except that ▁ is still a space.
    is_literal = (token.added or token.special) and spelling != "sentencepiece"
    return token.token if is_literal else decode(token.token, spelling)
