"""The requests that a worker gets, and its answers."""

from collections.abc import Sequence

import msgspec

from catalog.core.spelling import Spelling
from catalog.records import EngineName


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
    problem: str | None = None
    offsets: Sequence[tuple[int, int]] | None = None
    """Where each token starts and ends. It is looked for only in a prompt."""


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


class SplitPrompt(msgspec.Struct, frozen=True):
    """Splits a rendered chat, which has its special tokens already."""

    text: str
    given: str
    """The conversation that it was rendered from, as JSON."""


class CountPassages(msgspec.Struct, frozen=True):
    passages: Sequence[Passage]


class ReadModelConfig(msgspec.Struct, frozen=True):
    """Asks only whether transformers takes the folder's config.json, which loads no tokenizer."""


Task = SplitTexts | SplitPrompt | CountPassages | ReadModelConfig


class Request(msgspec.Struct, frozen=True):
    load: Load
    task: Task
    seconds: float
    """After this long the worker ends itself."""


class Answer(msgspec.Struct, frozen=True):
    version: str | None = None
    splits: Sequence[Split] = ()
    tally: Tally = Tally()
    problem: str | None = None
