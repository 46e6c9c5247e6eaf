"""One loaded tokenizer, as the work on a dataset's rows asks it. Threads may share it."""

import json
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, cast

import msgspec

from catalog.core.chat import Conversation
from catalog.core.wording import shown
from catalog.loaders.engines.messages import (
    Answer,
    CannotSplit,
    Describe,
    EncodeAgain,
    Encoded,
    EncodeRows,
    Habits,
    RowTask,
    RowText,
    SpellIds,
    Task,
)

Ask = Callable[[Task], Answer]


class Encoder:
    """Each method raises CannotSplit if the engine cannot load the model, or crashes."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self._lock = threading.Lock()
        self._failure: str | None = None
        self.version: str | None = None

    def encode(self, texts: Sequence[RowText], *, with_ids: bool = True) -> list[Encoded]:
        return cast(list[Encoded], self._result(EncodeRows(texts, with_ids)))

    def tokens(self, ids: Sequence[int]) -> tuple[str, ...]:
        return cast(tuple[str, ...], self._result(SpellIds(ids))[0])

    def text(self, ids: Sequence[int]) -> str:
        return cast(str, self._result(SpellIds(ids))[1])

    def encoded_again(
        self, rows: Sequence[Sequence[int]], special_ids: frozenset[int]
    ) -> list[tuple[int, int]]:
        return cast(list[tuple[int, int]], self._result(EncodeAgain(rows, special_ids)))

    def why_not_as_text(self, conversation: Conversation) -> str | None:
        """Return why the ids of a conversation are not those of its rendered text, if so."""
        if self.habits.ignores_template:
            return (
                "transformers leaves this model's chats to mistral-common, which ignores the "
                "template. Only apply_chat_template can split them"
            )
        if not self.habits.sanitized:
            return None
        given = json.dumps(msgspec.to_builtins(conversation), ensure_ascii=False)
        if token := next((token for token in self.habits.sanitized if token in given), None):
            return (
                f"the model sets sanitize_control_tokens, and a message holds {shown(token)}. "
                "Only apply_chat_template can split that"
            )
        return None

    @cached_property
    def habits(self) -> Habits:
        return cast(Habits, self._result(Describe()))

    def _result(self, task: RowTask) -> Any:
        with self._lock:
            # After a crash the worker is gone, and a second request would hide the first cause.
            answer = Answer(problem=self._failure) if self._failure else self._ask(task)
            self._failure, self.version = answer.problem, answer.version or self.version
        if answer.problem:
            raise CannotSplit(answer.problem)
        return answer.result
