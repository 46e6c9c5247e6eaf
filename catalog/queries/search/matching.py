"""Decides which tokens match a search."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from catalog.core.spelling import Spelling, decode, spellings_of, traces_of
from catalog.core.vocabulary import TOKEN_END, Vocabulary
from catalog.db.tables import token_set
from catalog.errors import UsageError
from catalog.queries.deadline import Deadline

Test = Callable[[str], object]
_TOKENS_BETWEEN_CHECKS = 50_000


@dataclass(frozen=True)
class Wanted:
    text: str | None = None
    exact: bool = False
    regex: bool = False
    ignore_case: bool = False
    decoded: bool = False
    id: int | None = None
    timeout: float | None = None


class Matcher:
    """Tests the tokens of one spelling.

    `in_vocabulary` and `in_added` define a match. The other methods find the same ones faster.
    """

    def __init__(self, wanted: Wanted, spelling: Spelling, deadline: Deadline) -> None:
        self._wanted = wanted
        self._spelling = spelling
        self._deadline = deadline
        self._literal = None if wanted.regex or wanted.ignore_case else wanted.text
        self._exactly: set[str] | None = None
        if self._literal is not None and wanted.exact:
            self._exactly = spellings_of(self._literal, spelling)
        self._test = self._text_test()
        # A token is decoded only if it has one of these, because decoding is slow.
        self._traces = traces_of(self._literal or "")

    @property
    def can_use_index(self) -> bool:
        return self._exactly is not None or self._wanted.id is not None

    def in_vocabulary(self, token: str) -> bool:
        if self._exactly is not None:
            return token in self._exactly
        word, as_bytes = self._traces
        may_match = word in token or as_bytes in token
        return may_match and bool(self._test(decode(token, self._spelling)))

    def in_added(self, token: str) -> bool:
        # Added tokens are usually written as the text itself.
        return bool(self._test(token)) or (self._wanted.decoded and self.in_vocabulary(token))

    def narrowed(self, columns: Any) -> list[ColumnElement[bool]]:
        """Return conditions on a table's `token` and `id` that every match meets."""
        conditions = []
        if self._wanted.id is not None:
            conditions.append(columns.id == self._wanted.id)
        if self._exactly is not None:
            conditions.append(columns.token.in_({*self._exactly, self._literal}))
        elif self._substring:
            conditions.append(func.instr(columns.token, self._substring) > 0)
        return conditions

    def scan(self, vocabulary: Vocabulary) -> list[tuple[int, str]]:
        test = self._test if self._spelling == "plain" else self.in_vocabulary
        items = vocabulary.items()
        found: list[tuple[int, str]] = []
        for _ in range(0, vocabulary.size, _TOKENS_BETWEEN_CHECKS):
            self._deadline.check()
            some = islice(items, _TOKENS_BETWEEN_CHECKS)
            found += [(token_id, token) for token, token_id in some if test(token)]
        return found

    def count(self, vocabulary: Vocabulary) -> int:
        self._deadline.check()
        if not self._substring:
            return len(self.scan(vocabulary))
        to_token_end = re.escape(self._substring.encode()) + b"[^%s]*" % TOKEN_END
        if self._substring.encode() not in vocabulary.text:
            return 0
        return len(re.findall(to_token_end + b"()", vocabulary.text))

    @property
    def _substring(self) -> str | None:
        return self._literal if self._spelling == "plain" else None

    def _text_test(self) -> Test:
        text = self._wanted.text
        if text is None:
            return lambda token: True
        if self._wanted.regex:
            return self._regex_test(text)
        if not self._wanted.ignore_case:
            return text.__eq__ if self._wanted.exact else lambda token: text in token
        folded = text.casefold()
        if self._wanted.exact:
            return lambda token: folded == token.casefold()
        return lambda token: folded in token.casefold()

    def _regex_test(self, text: str) -> Test:
        # Unlike `re`, this library can stop in the middle of a match that has run away.
        import regex

        try:
            pattern = regex.compile(text, regex.IGNORECASE if self._wanted.ignore_case else 0)
        except (regex.error, RecursionError, OverflowError) as error:
            raise UsageError(f"That is not a valid regular expression: {error}.") from error
        find = pattern.fullmatch if self._wanted.exact else pattern.search
        if self._wanted.timeout is None:
            return find

        def find_in_time(token: str) -> object:
            try:
                return find(token, timeout=self._deadline.seconds_left())
            except TimeoutError:
                raise self._deadline.error() from None

        return find_in_time


def matchers_by_spelling(
    connection: Connection, wanted: Wanted, deadline: Deadline
) -> dict[Spelling, Matcher]:
    in_use = select(token_set.c.spelling).distinct()
    spellings: list[Spelling] = list(connection.scalars(in_use)) if wanted.decoded else ["plain"]
    return {spelling: Matcher(wanted, spelling, deadline) for spelling in spellings}
