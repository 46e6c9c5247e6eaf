"""A conversation, and what a chat template is found to do with one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import msgspec

from catalog.core.record import Record

DEFAULT_TEMPLATE = "default"
TOOL_TEMPLATE = "tool_use"

Message = Mapping[str, Any]
Handling = Literal["kept", "dropped", "refused"]
"""Whether a part of a conversation reaches the prompt, vanishes, or makes the template raise."""


class Conversation(msgspec.Struct, frozen=True):
    """The arguments of one call of `apply_chat_template`, as JSON data."""

    messages: Sequence[Message]
    tools: Sequence[Mapping[str, Any]] | None = None
    generation_prompt: bool = True
    variables: Mapping[str, Any] = {}


@dataclass(frozen=True, slots=True, repr=False, kw_only=True)
class ChatFormat(Record):
    """What the probes show of one template. `db/views.py` says what each field means."""

    format: str | None = None
    system: Handling | None = None
    tools: Handling | None = None
    tool_calls: Handling | None = None
    tool_results: Handling | None = None
    reasoning: Handling | None = None
    earlier_reasoning: Handling | None = None
    reasoning_content: Handling | None = None
    system_in_training: Handling | None = None
    adds_system_prompt: bool | None = None
    needs_parts: bool | None = None
    needs_string_arguments: bool | None = None
    user_start: str | None = None
    assistant_start: str | None = None
    assistant_end: str | None = None
    why_unknown: str | None = None

    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FORMAT_FIELDS}


FORMAT_FIELDS = tuple(field.name for field in fields(ChatFormat))
FORMAT_FLAGS = ("adds_system_prompt", "needs_parts", "needs_string_arguments")
NOT_PROBED = ChatFormat(why_unknown="the template was not probed")
