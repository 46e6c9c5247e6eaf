"""Base vocabularies and merge lists, packed so that they are cheap to store, send and search."""

import hashlib
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, pairwise
from operator import eq
from typing import Any
from weakref import WeakValueDictionary

import msgspec

# UTF-8 never holds this byte, so it can end a token that holds anything else.
TOKEN_END = b"\xff"
_DECODED_TOKEN_END = TOKEN_END.decode(errors="surrogateescape")
# Making a dict of the tokens takes as long as searching their text this many times, or longer.
_SEARCHES_FOR_A_DICT = 50
# This much text holds a few special tokens and a token for each byte, however they are spelt.
_ALPHABET_BYTES = 4_000
_BYTES_UNPACKED = 150
_NEITHER_SPACE_NOR_END = bytes(range(256)).translate(None, b" " + TOKEN_END)


def pack_text(tokens: Sequence[str]) -> bytes:
    if not tokens:
        return b""
    # Encoding all at once is three times quicker, and NUL can stand for the end if none holds it.
    joined = "\0".join(tokens).encode()
    if joined.count(b"\0") < len(tokens):
        return joined.replace(b"\0", TOKEN_END) + TOKEN_END
    return TOKEN_END.join(map(str.encode, tokens)) + TOKEN_END


def _unpack_text(text: bytes) -> list[str]:
    return text.decode(errors="surrogateescape").split(_DECODED_TOKEN_END)[:-1]


def _listed_by_id(ids: Mapping[str, int]) -> list[str] | None:
    """Return the tokens in order of id, or None unless the ids are 0, 1, 2 and so on."""
    if all(map(eq, ids.values(), range(len(ids)))):
        return list(ids)
    if min(ids.values()) != 0 or max(ids.values()) != len(ids) - 1:
        return None
    # Putting each token in its place is several times quicker than sorting them.
    tokens: list[Any] = [None] * len(ids)
    for token, token_id in ids.items():
        tokens[token_id] = token
    return None if None in tokens else tokens


def _fingerprint(*parts: bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]


class Vocabulary:
    """Distinct tokens with their ids, in order of id. Ids may have holes, and may repeat.

    The constructors raise UnicodeEncodeError for a token that holds a lone surrogate.
    """

    def __init__(
        self, fingerprint: str, text: bytes, packed_ids: bytes | None, size: int | None = None
    ) -> None:
        self.fingerprint = fingerprint
        self.text = text
        """Each token in UTF-8, followed by TOKEN_END."""
        self.packed_ids = packed_ids
        """The ids as MessagePack, or None when they are 0, 1, 2 and so on."""
        if size is not None:
            self.size = size
        self._found: dict[str, int | None] = {}
        self._bytes_to_search = _SEARCHES_FOR_A_DICT * len(text)

    @classmethod
    def from_mapping(cls, ids: Mapping[str, int]) -> "Vocabulary":
        if (tokens := _listed_by_id(ids)) is not None:
            return cls._of_text(pack_text(tokens), len(tokens))
        numbers = sorted(ids.values())
        tokens = sorted(ids) if len(set(numbers)) < len(numbers) else list(ids)
        tokens.sort(key=ids.__getitem__)
        return cls._of_text(pack_text(tokens), len(tokens), msgspec.msgpack.encode(numbers))

    @classmethod
    def from_list(cls, tokens: Sequence[str]) -> "Vocabulary":
        """Number tokens by position. A repeated token keeps its last id, as it does in loaders."""
        if len(set(tokens)) == len(tokens):
            return cls._of_text(pack_text(tokens), len(tokens))
        return cls.from_mapping(dict(zip(tokens, range(len(tokens)), strict=True)))

    @classmethod
    def from_utf8(cls, tokens: Sequence[bytes]) -> "Vocabulary":
        """Number tokens like `from_list`. Raises UnicodeDecodeError for one that is not UTF-8."""
        b"\n".join(tokens).decode()
        if len(set(tokens)) == len(tokens):
            return cls._of_text(TOKEN_END.join([*tokens, b""]), len(tokens))
        return cls.from_list(list(map(bytes.decode, tokens)))

    @classmethod
    def _of_text(cls, text: bytes, size: int, packed_ids: bytes | None = None) -> "Vocabulary":
        fingerprint = _fingerprint(b"%d:" % len(text), text, packed_ids or b"")
        return cls(fingerprint, text, packed_ids, size).shared()

    def shared(self) -> "Vocabulary":
        """Return the equal vocabulary that is in use, with what was looked up in it, or this."""
        return _vocabularies_in_use.setdefault(self.fingerprint, self)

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
        """The id of every token. For a few lookups, `id_of` and `in` are quicker than building
        this.
        """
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

    def id_of(self, token: str) -> int | None:
        if token.startswith(("<", "[")):
            return self._bracketed.get(token)
        if self._bytes_to_search <= 0:
            return self.id_by_token.get(token)
        if token not in self._found:
            self._found[token] = self._search(token.encode(errors="surrogatepass") + TOKEN_END)
        return self._found[token]

    @cached_property
    def _bracketed(self) -> dict[str, int]:
        """The tokens that start with a bracket. Nearly every lookup is for one of these."""
        return dict(self.starting_with(b"<", b"["))

    def _search(self, ended: bytes) -> int | None:
        if self.text.startswith(ended):
            return self.ids[0]
        start = self.text.find(TOKEN_END + ended) + 1
        self._bytes_to_search -= 2 * start or len(self.text)
        return self.ids[self._position_at(start)] if start else None

    def __contains__(self, token: str) -> bool:
        return self.id_of(token) is not None

    def has_alphabet(self, letters: Iterable[str]) -> bool:
        """Return whether every letter is a token. Most vocabularies begin with their alphabet."""
        first = _unpack_text(self.text[:_ALPHABET_BYTES])
        return all(letter in self for letter in set(letters).difference(first))

    def _position_at(self, offset: int, earlier: int = 0, its_position: int = 0) -> int:
        """Count the tokens before an offset, from an earlier offset or from the end if nearer."""
        if len(self.text) - offset < offset - earlier:
            return self.size - self.text.count(TOKEN_END, offset)
        return its_position + self.text.count(TOKEN_END, earlier, offset)

    def starting_with(self, *prefixes: bytes) -> Iterator[tuple[str, int]]:
        """Yield for each prefix the tokens that have it, with their ids, and unpack no others."""
        text = self.text
        for prefix in prefixes:
            counted = position = end = 0
            # A search for the prefix alone is far quicker than one for TOKEN_END and the prefix.
            while (start := text.find(prefix, end)) >= 0:
                end = text.index(TOKEN_END, start)
                if start == 0 or text.startswith(TOKEN_END, start - 1):
                    position, counted = self._position_at(start, counted, position), start
                    yield text[start:end].decode(), self.ids[position]

    def tokens_at(self, token_id: int) -> list[str]:
        first, last = bisect_left(self.ids, token_id), bisect_right(self.ids, token_id)
        if first == last:
            return []
        if self._bytes_to_search <= 0:
            return self.tokens[first:last]
        self._bytes_to_search -= 2 * len(self.text)
        # Special tokens lie near one end or the other, so only that end is split.
        if last < self.size / 2:
            found = self.text.split(TOKEN_END, last)[first:last]
        else:
            from_end = self.text.rsplit(TOKEN_END, self.size - first + 1)
            found = from_end[first - self.size - 1 : last - self.size - 1]
        return list(map(bytes.decode, found))

    def memory(self) -> int:
        """Estimate how many bytes the vocabulary holds now, with what has been unpacked."""
        is_unpacked = "tokens" in vars(self)
        few = len(self._found) + len(vars(self).get("_bracketed", ()))
        return len(self.text) + _BYTES_UNPACKED * (few + self.size * is_unpacked)

    def starts_with(self, other: "Vocabulary") -> bool:
        """Return whether this is the other vocabulary, or the other with tokens appended."""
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
        return Vocabulary, (self.fingerprint, self.text, self.packed_ids, self.size)


# Many files spell one vocabulary in different ways.
_vocabularies_in_use: WeakValueDictionary[str, Vocabulary] = WeakValueDictionary()


class Merges:
    """The merge rules of a BPE tokenizer in order of rank, each written "left right".

    They are made from their text or from its compressed form, and give the other on demand.
    """

    def __init__(
        self, fingerprint: str, count: int, compressed: bytes = b"", text: bytes = b""
    ) -> None:
        self.fingerprint = fingerprint
        self.count = count
        self._compressed = compressed
        self._text = text

    @classmethod
    def from_rules(cls, rules: Iterable[str]) -> "Merges":
        return cls.from_text(pack_text(list(rules)))

    @classmethod
    def from_text(cls, text: bytes) -> "Merges":
        """Make merges from packed text: each rule in UTF-8, followed by TOKEN_END."""
        fingerprint = _fingerprint(text)
        if (merges := _merges_in_use.get(fingerprint)) is None:
            merges = cls(fingerprint, text.count(TOKEN_END), text=text)
            _merges_in_use[fingerprint] = merges
        return merges

    @property
    def compressed(self) -> bytes:
        if not self._compressed:
            # Looking for repeats would nearly double the time, and save only a fifth of the size.
            compressor = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
            self._compressed = compressor.compress(self._text) + compressor.flush()
        return self._compressed

    def text(self) -> bytes:
        return self._text or zlib.decompress(self.compressed)

    def rules(self) -> list[str]:
        return _unpack_text(self.text())

    def memory(self) -> int:
        return len(self._text) + len(self._compressed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Merges) and other.fingerprint == self.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __reduce__(self) -> tuple[Any, ...]:
        return Merges, (self.fingerprint, self.count, self.compressed)


# A folder often has the same merges in two files, which then share one text and one compression.
_merges_in_use: WeakValueDictionary[str, Merges] = WeakValueDictionary()


def are_pairs(rules: bytes) -> bool:
    """Return whether each of these packed rules holds exactly one space."""
    marks = rules.translate(None, _NEITHER_SPACE_NOR_END)
    return marks == (b" " + TOKEN_END) * (len(marks) // 2)
