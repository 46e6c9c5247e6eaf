"""The fixed conversations that are rendered to learn what a template does.

Each part has a text that no template holds, so that it can be found again in the prompt. A format
is a digest of these prompts, so any change here renames every format.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from msgspec.structs import replace

from catalog.core.chat import Conversation, Message

# Otherwise a template that prints the date would have a new format every day.
DATE = datetime(2025, 1, 15, 12, 0)

SYSTEM = "Speak like a lighthouse keeper."
QUESTION = "Where do herons nest?"
ANSWER = "High up in trees."
SECOND_QUESTION = "And plovers?"
SECOND_ANSWER = "On the shingle."
REASONING = "Herons need height."
TOOL_NAME = "find_colony"
TOOL_ARGUMENT = "Ardea"
TOOL_RESULT = "Forty nests by the weir."

_TOOLS = [
    {
        "type": "function",
        "function": {
            "name": TOOL_NAME,
            "description": "Finds the nearest colony of a bird.",
            "parameters": {
                "type": "object",
                "properties": {"genus": {"type": "string", "description": "In Latin."}},
                "required": ["genus"],
            },
        },
    }
]
# Mistral's templates want an id of nine letters or digits.
_CALL_ID = "call00001"


def _says(role: str, content: object, **more: Any) -> Message:
    return {"role": role, "content": content, **more}


def _calls(arguments: object) -> Message:
    function = {"name": TOOL_NAME, "arguments": arguments}
    call = {"id": _CALL_ID, "type": "function", "function": function}
    return _says("assistant", "", tool_calls=[call])


_SYSTEM, _ASKS, _ANSWERS = (
    _says("system", SYSTEM),
    _says("user", QUESTION),
    _says("assistant", ANSWER),
)
_ASKS_AGAIN = _says("user", SECOND_QUESTION)
_THINKS = _says("assistant", f"<think>\n{REASONING}\n</think>\n\n{ANSWER}")
_THINKS_APART = _says("assistant", ANSWER, reasoning_content=REASONING)
_CALLS = _calls({"genus": TOOL_ARGUMENT})
_RESULT = _says("tool", TOOL_RESULT, name=TOOL_NAME, tool_call_id=_CALL_ID)


class Probe(NamedTuple):
    description: str
    """What the conversation holds, to follow "a conversation with"."""
    conversation: Conversation


def _asked(description: str, *messages: Message, tools: bool = False, **variables: Any) -> Probe:
    return Probe(description, Conversation(messages, _TOOLS if tools else None, True, variables))


def _finished(description: str, *messages: Message, tools: bool = False) -> Probe:
    return Probe(description, Conversation(messages, _TOOLS if tools else None, False))


PROBES: Mapping[str, Probe] = {
    "question": _asked("one question", _ASKS),
    "answer": _finished("a question and its answer", _ASKS, _ANSWERS),
    "bare question": _finished("one question and no generation prompt", _ASKS),
    "system": _asked("a system message", _SYSTEM, _ASKS),
    "system and answer": _finished("a system message and an answer", _SYSTEM, _ASKS, _ANSWERS),
    "second question": _asked("a second question", _ASKS, _ANSWERS, _ASKS_AGAIN),
    "second answer": _finished(
        "two answers", _ASKS, _ANSWERS, _ASKS_AGAIN, _says("assistant", SECOND_ANSWER)
    ),
    "white space": _asked(
        "white space round its messages",
        _says("system", f" {SYSTEM}\n"),
        _says("user", f" {QUESTION}\n"),
        _says("assistant", f"\n{ANSWER} "),
        _ASKS_AGAIN,
    ),
    "signs": _asked(
        "white space, quotes and letters outside ASCII",
        _says("user", f' {QUESTION} "Héron" & <鷺>\n'),
        _says("assistant", f"\n{ANSWER}\r\n\n🪺 "),
        _ASKS_AGAIN,
    ),
    "tools": _asked("tools", _ASKS, tools=True),
    "system and tools": _asked("a system message and tools", _SYSTEM, _ASKS, tools=True),
    "tool call": _finished("a tool call", _ASKS, _CALLS, tools=True),
    "tool result": _asked("a tool call and its result", _ASKS, _CALLS, _RESULT, tools=True),
    "tool call as text": _asked(
        "a tool call whose arguments are a JSON string",
        *(_ASKS, _calls(f'{{"genus": "{TOOL_ARGUMENT}"}}'), _RESULT),
        tools=True,
    ),
    "tool answer": _finished(
        "an answer after a tool call", _ASKS, _CALLS, _RESULT, _ANSWERS, tools=True
    ),
    "reasoning": _finished("a <think> block in its last answer", _ASKS, _THINKS),
    "earlier reasoning": _asked(
        "a <think> block in an earlier answer", _ASKS, _THINKS, _ASKS_AGAIN
    ),
    "reasoning content": _finished("reasoning_content in its last answer", _ASKS, _THINKS_APART),
    "earlier reasoning content": _asked(
        "reasoning_content in an earlier answer", _ASKS, _THINKS_APART, _ASKS_AGAIN
    ),
    "thinking on": _asked("enable_thinking set to true", _ASKS, enable_thinking=True),
    "thinking off": _asked("enable_thinking set to false", _ASKS, enable_thinking=False),
    "parts": _asked("content as parts", _says("user", [{"type": "text", "text": QUESTION}])),
    "image": _asked(
        "an image", _says("user", [{"type": "image"}, {"type": "text", "text": QUESTION}])
    ),
    "documents": _asked("documents", _ASKS, documents=[{"title": "Weir", "text": TOOL_RESULT}]),
}
"""Simplest first, so that the first on which two templates differ is the easiest to read."""


def in_parts(conversation: Conversation) -> Conversation:
    """Return a probe for a template that reads a message's content only as a list of parts."""
    messages = [
        {**message, "content": [{"type": "text", "text": message["content"]}]}
        if isinstance(message["content"], str)
        else message
        for message in conversation.messages
    ]
    return replace(conversation, messages=messages)


def with_tools(conversation: Conversation) -> Conversation:
    return replace(conversation, tools=_TOOLS)
