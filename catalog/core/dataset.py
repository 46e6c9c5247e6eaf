"""The rows of a dataset, in the three forms that every shape of row comes down to."""

from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from catalog.core.chat import Conversation

MASKED = -100
"""The label of a token that is not trained."""

Shape = Literal[
    "conversation",
    "prompt and completion",
    "preference",
    "text",
    "tokenized",
    "ShareGPT",
    "Alpaca",
]


class Chat(msgspec.Struct, frozen=True):
    conversation: Conversation
    """All the messages, a completion's included, without a generation prompt."""
    prompt_messages: int | None = None
    """How many of the messages are the prompt, if the row has a prompt and a completion."""


class Text(msgspec.Struct, frozen=True):
    text: str
    """The whole text, a completion's included."""
    prompt_length: int | None = None
    """How many of the characters are the prompt, if the row has a prompt and a completion."""
    is_prompt_implied: bool = False
    """Whether the prompt is only what the two texts of a pair start with, even inside a word."""


class Ids(msgspec.Struct, frozen=True):
    ids: Sequence[int]
    """Without the padding that an attention mask marks."""
    labels: Sequence[int] | None = None
    """The row's own, or else those that its masks imply. None if the row has neither."""


Sample = Chat | Text | Ids
"""What a trainer makes one sequence of ids from."""


class DataRow(msgspec.Struct, frozen=True):
    number: int
    """Counted from 1 in its file. A broken row counts, and a blank line does not."""
    line: int | None = None
    """The line on which it starts, in a file that has lines."""
    samples: tuple[Sample, ...] = ()
    """One, or the chosen and the rejected one of a preference pair. A broken row has none."""
    problem: str | None = None
    """Why the row is broken, as a clause such as "it is not valid JSON"."""


def samples_of(rows: Iterable[DataRow]) -> list[Sample]:
    return [sample for row in rows for sample in row.samples]
