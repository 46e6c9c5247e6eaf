"""Remembers the bytes that each id stands for, since a count spells out every token."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

from catalog.core.limits import TOKEN_COUNT


class Pieces:
    def __init__(self, find: Callable[[int], bytes]) -> None:
        self._find = find
        # Latin-1 text in a list is joined twice as quickly as bytes in a dict.
        self._known: list[Any] = []

    def __call__(self, id_: int) -> bytes:
        if not 0 <= id_ < TOKEN_COUNT:
            return self._find(id_)
        if id_ >= len(self._known):
            self._known += [None] * (id_ + 1 - len(self._known))
        if self._known[id_] is None:
            self._known[id_] = self._find(id_).decode("latin-1")
        return bytes(self._known[id_], "latin-1")

    def joined(self, ids: Sequence[int]) -> bytes:
        """Return the bytes of some ids that the tokenizer itself has given."""
        with suppress(IndexError, TypeError):
            return "".join(itemgetter(*ids)(self._known)).encode("latin-1")
        pieces = {id_: self(id_) for id_ in set(ids)}
        return b"".join(map(pieces.__getitem__, ids))
