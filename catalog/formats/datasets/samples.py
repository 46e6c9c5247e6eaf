"""Makes the samples of one row, with a function for each shape. A broken row raises FileProblem."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

from catalog.core.dataset import MASKED, Chat, Ids, Sample, Text
from catalog.core.documents import FileProblem
from catalog.core.text import counted
from catalog.formats.datasets import cells, messages
from catalog.formats.datasets.messages import Messages
from catalog.formats.datasets.records import Columns

Samples = tuple[Sample, ...]
_PAIR = ("chosen", "rejected")


def conversation(row: Columns, column: str) -> Samples:
    return (Chat(messages.conversation(row, messages.usual(row, column))),)


def sharegpt(row: Columns, column: str) -> Samples:
    turns = messages.with_system(row, messages.either_style(row, column))
    return (Chat(messages.conversation(row, turns, wraps_tools=True)),)


def alpaca(row: Columns, _column: str) -> Samples:
    turns = [*messages.alpaca_prompt(row), messages.answer(cells.text(row, "output"))]
    return (Chat(messages.conversation(row, turns, wraps_tools=True)),)


def text(row: Columns, column: str) -> Samples:
    return (Text(cells.text(row, column)),)


def completion(row: Columns, column: str) -> Samples:
    if isinstance(row.get("prompt"), list):
        return (_answered(row, messages.usual(row, "prompt"), messages.usual(row, column)),)
    prompt = cells.text(row, "prompt")
    return (Text(prompt + cells.text(row, column), len(prompt)),)


def _answered(row: Columns, prompt: Messages, answer: Messages, wraps_tools: bool = False) -> Chat:
    return Chat(messages.conversation(row, prompt + answer, wraps_tools), len(prompt))


def preference(row: Columns, _column: str) -> Samples:
    chosen, prompt = row.get("chosen"), row.get("prompt")
    if isinstance(chosen, str) and prompt is None and row.get("instruction") is not None:
        asked = messages.alpaca_prompt(row)
        answers = [[messages.answer(cells.text(row, name))] for name in _PAIR]
        return tuple(_answered(row, asked, answer, True) for answer in answers)
    if isinstance(chosen, dict) and (source := _prompt_of_single_answers(row)):
        asked = messages.with_system(row, messages.either_style(row, source))
        return tuple(_answered(row, asked, messages.either_style(row, n), True) for n in _PAIR)
    if prompt is not None and (isinstance(prompt, list) or not isinstance(chosen, list)):
        return (*completion(row, "chosen"), *completion(row, "rejected"))
    if not isinstance(chosen, list):
        texts = [cells.text(row, name) for name in _PAIR]
        return tuple(Text(whole, _shared_start(*texts), is_prompt_implied=True) for whole in texts)
    pair = [messages.either_style(row, name) for name in _PAIR]
    shared = _shared_start(*pair)
    if prompt and not shared and pair[0] and pair[0][0]["role"] == "assistant":
        raise FileProblem('"prompt" is text, while "chosen" is an answer as messages')
    return tuple(Chat(messages.conversation(row, turns), shared) for turns in pair)


def _prompt_of_single_answers(row: Columns) -> str | None:
    names = ("conversations", "messages", "prompt")
    return next((name for name in names if isinstance(row.get(name), list)), None)


def _shared_start(chosen: Sequence[Any], rejected: Sequence[Any]) -> int:
    """Return the length of an implicit prompt, as TRL's `extract_prompt` finds it."""
    index = 0
    for index, (one, other) in enumerate(zip(chosen, rejected, strict=False)):
        if one != other:
            return index - 1 if index and chosen[index - 1] == " " else index
    return index


def ids_alone(row: Columns, column: str) -> Samples:
    return (Ids(cells.integers(row, column)),)


def tokenized(row: Columns, column: str) -> Samples:
    ids = cells.integers(row, column)
    labels = None
    if isinstance(row.get("labels"), list) or cells.is_unreadable(row.get("labels")):
        labels = cells.integers(row, "labels")
    else:
        for name in ("completion_mask", "assistant_masks"):
            if (mask := _mask(row, name, len(ids))) is not None:
                pairs = zip(labels or ids, mask, strict=True)
                labels = [label if is_trained else MASKED for label, is_trained in pairs]
    if (attended := _mask(row, "attention_mask", len(ids))) and not all(attended):
        if labels is not None and len(labels) == len(ids):
            labels = list(compress(labels, attended))
        ids = list(compress(ids, attended))
    return (Ids(ids, labels),)


def _mask(row: Columns, name: str, length: int) -> list[int] | None:
    if (mask := row.get(name)) is None:
        return None
    if not isinstance(mask, list) or not set(map(type, mask)) <= {int, bool, float}:
        mask = cells.integers(row, name)
    if len(mask) != length:
        raise FileProblem(f'"{name}" has {counted(len(mask), "value")} for {counted(length, "id")}')
    return mask
