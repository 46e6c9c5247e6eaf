"""The requests that a worker gets, and its answers."""

from collections.abc import Sequence
from typing import Any

import msgspec

from catalog.core.choices import EngineName
from catalog.core.spelling import Spelling
from catalog.core.text import Span


class CannotSplit(Exception):
    """A model cannot split text. The message becomes that model's `problem`."""


class Load(msgspec.Struct, frozen=True):
    engine: EngineName
    key: str
    """Two models have the same key only if the engine makes the same tokenizer of both."""
    folder: str
    path: str
    """The path that the engine opens, relative to `folder`."""
    base_size: int | None
    spelling: Spelling


class Split(msgspec.Struct, frozen=True):
    """One text as one tokenizer splits it. Either `problem` is set, or the other fields are."""

    ids: tuple[int, ...] | None = None
    tokens: tuple[str, ...] | None = None
    pieces: tuple[str, ...] | None = None
    offsets: tuple[Span, ...] | None = None
    problem: str | None = None


class Passage(msgspec.Struct, frozen=True):
    before: str
    """The end of the previous passage, which has been counted already."""
    text: str


class Tally(msgspec.Struct, frozen=True):
    tokens: int = 0
    unknown: int = 0
    lost_bytes: int = 0

    def plus(self, other: "Tally", times: int = 1) -> "Tally":
        return Tally(
            self.tokens + times * other.tokens,
            self.unknown + times * other.unknown,
            self.lost_bytes + times * other.lost_bytes,
        )


class SplitTexts(msgspec.Struct, frozen=True):
    texts: Sequence[str]
    special: bool
    with_offsets: bool = False


class DecodeIds(msgspec.Struct, frozen=True):
    """Its result is a `Decoded`."""

    ids: Sequence[int]


class Decoded(msgspec.Struct, frozen=True):
    text: str
    """The engine's own text for those of the ids that have a token."""
    tokens: tuple[str | None, ...]
    special_ids: frozenset[int]


class RowText(msgspec.Struct, frozen=True, gc=False):
    """The text of a dataset's row, or a rendered chat."""

    text: str
    special: bool = False
    """Whether to add the special tokens, which a rendered chat has already."""
    spans: Sequence[Span] = ()
    """The parts of the text whose tokens are wanted, in order."""


class Encoded(msgspec.Struct, frozen=True, gc=False):
    ids: Sequence[int] = ()
    runs: Sequence[Span] | None = ()
    """The tokens of each span, or None if the engine does not tell where its tokens lie."""
    tally: Tally = Tally()
    lost: str = ""
    """The characters of the text that its ids do not spell, each once."""
    problem: str | None = None


class EncodeRows(msgspec.Struct, frozen=True):
    """Its result is an `Encoded` for each text."""

    texts: Sequence[RowText]
    with_ids: bool = True


class SpellIds(msgspec.Struct, frozen=True):
    """Its result is each id's token, and the text that they spell. An id may have no token."""

    ids: Sequence[int]


class EncodeAgain(msgspec.Struct, frozen=True):
    """Its result is, for each row, how many ids were encoded again and how many changed."""

    rows: Sequence[Sequence[int]]
    special_ids: frozenset[int]


class Describe(msgspec.Struct, frozen=True):
    """Its result is a `Habits`."""


class Habits(msgspec.Struct, frozen=True):
    """What a loaded tokenizer does to any text."""

    unknown_ids: frozenset[int]
    sanitized: Sequence[str]
    """The tokens that `apply_chat_template` may split as plain text if a message holds them."""
    first_id: int | None
    """The special token that it puts before a text, if any."""
    keeps_line_breaks: bool
    ignores_template: bool


class CountPassages(msgspec.Struct, frozen=True):
    """Its result is a `Tally`."""

    passages: Sequence[Passage]


class ReadModelConfig(msgspec.Struct, frozen=True):
    """Asks only whether transformers takes the folder's config.json, which loads no tokenizer."""


RowTask = EncodeRows | SpellIds | EncodeAgain | Describe
Task = SplitTexts | DecodeIds | CountPassages | ReadModelConfig | RowTask


class Request(msgspec.Struct, frozen=True):
    load: Load
    task: Task
    seconds: float
    """After this long the worker ends itself."""


class Answer(msgspec.Struct, frozen=True):
    version: str | None = None
    splits: Sequence[Split] = ()
    result: Any = None
    """What the task says that it gives, or what the caller's own work made of such answers."""
    problem: str | None = None
