"""Base vocabularies and merge lists, packed so that they are cheap to store, send and search."""

import hashlib
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, Self

import msgspec

# UTF-8 never holds this byte, so it can end a token that holds anything else.
TOKEN_END = b"\xff"
_DECODED_TOKEN_END = TOKEN_END.decode(errors="surrogateescape")


def _pack_text(tokens: Sequence[str]) -> bytes:
    if not tokens:
        return b""
    # Encoding all at once is three times quicker, and NUL can stand for the end if none holds it.
    joined = "\0".join(tokens).encode()
    if joined.count(b"\0") < len(tokens):
        return joined.replace(b"\0", TOKEN_END) + TOKEN_END
    return TOKEN_END.join(map(str.encode, tokens)) + TOKEN_END


def _unpack_text(text: bytes) -> list[str]:
    return text.decode(errors="surrogateescape").split(_DECODED_TOKEN_END)[:-1]


def _fingerprint(*parts: bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]


class Vocabulary:
    """Distinct tokens with their ids, in order of id. Ids may have holes, and may repeat.

    The constructors raise UnicodeEncodeError for a token that holds a lone surrogate.
    """

    def __init__(self, fingerprint: str, text: bytes, packed_ids: bytes | None) -> None:
        self.fingerprint = fingerprint
        self.text = text
        """Each token in UTF-8, followed by TOKEN_END."""
        self.packed_ids = packed_ids
        """The ids as MessagePack, or None when they are 0, 1, 2 and so on."""

    @classmethod
    def from_mapping(cls, ids: Mapping[str, int]) -> Self:
        """The mapping is kept for looking tokens up, so it must not change afterwards."""
        tokens, numbers = list(ids), list(ids.values())
        consecutive = list(range(len(tokens)))
        if numbers != consecutive:
            if len(set(numbers)) < len(numbers):
                tokens.sort()
            tokens.sort(key=ids.__getitem__)
            numbers.sort()
        packed_ids = None if numbers == consecutive else msgspec.msgpack.encode(numbers)
        return cls._packing(tokens, packed_ids, ids)

    @classmethod
    def from_list(cls, tokens: Sequence[str]) -> Self:
        """Number tokens by position. One that repeats keeps its last id, as loaders have it."""
        ids = dict(zip(tokens, range(len(tokens)), strict=True))
        return cls._packing(tokens, None, ids) if len(ids) == len(tokens) else cls.from_mapping(ids)

    @classmethod
    def _packing(
        cls, tokens: Sequence[str], packed_ids: bytes | None, ids: Mapping[str, int]
    ) -> Self:
        text = _pack_text(tokens)
        made = cls(_fingerprint(b"%d:" % len(text), text, packed_ids or b""), text, packed_ids)
        made.id_by_token = ids
        return made

    @cached_property
    def size(self) -> int:
        return self.text.count(TOKEN_END)

    @cached_property
    def tokens(self) -> list[str]:
        return _unpack_text(self.text)

    @cached_property
    def ids(self) -> Sequence[int]:
        if self.packed_ids is None:
            return range(self.size)
        return array("q", msgspec.msgpack.decode(self.packed_ids))

    @cached_property
    def id_by_token(self) -> Mapping[str, int]:
        return dict(self.items())

    @cached_property
    def repeated_ids(self) -> tuple[int, ...]:
        """The ids that more than one token has."""
        if self.packed_ids is None:
            return ()
        return tuple(dict.fromkeys(a for a, b in pairwise(self.ids) if a == b))

    @property
    def end(self) -> int:
        """The highest id plus one."""
        return self.ids[-1] + 1 if self.size else 0

    def items(self) -> Iterator[tuple[str, int]]:
        return zip(self.tokens, self.ids, strict=True)

    def tokens_at(self, token_id: int) -> list[str]:
        return self.tokens[bisect_left(self.ids, token_id) : bisect_right(self.ids, token_id)]

    def starts_with(self, other: "Vocabulary") -> bool:
        """Whether this is the other vocabulary, or the other with more tokens after its end."""
        if not self.text.startswith(other.text):
            return False
        if self.packed_ids is None and other.packed_ids is None:
            return True
        return list(islice(self.ids, other.size)) == list(other.ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and other.fingerprint == self.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __reduce__(self) -> tuple[Any, ...]:
        # Between processes only the packed form travels, not what was unpacked from it.
        return Vocabulary, (self.fingerprint, self.text, self.packed_ids)


@dataclass(frozen=True, slots=True)
class Merges:
    """The merge rules of a BPE tokenizer in order of rank, each written "left right"."""

    fingerprint: str
    count: int
    compressed: bytes

    @classmethod
    def from_rules(cls, rules: Iterable[str]) -> Self:
        text = _pack_text(list(rules))
        return cls(_fingerprint(text), text.count(TOKEN_END), zlib.compress(text, 1))

    def rules(self) -> list[str]:
        return _unpack_text(zlib.decompress(self.compressed))
