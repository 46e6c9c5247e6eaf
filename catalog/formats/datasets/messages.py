"""Makes the usual messages and tools out of a row's columns, in each style that datasets have."""

from typing import Any

import msgspec

from catalog.core.chat import Conversation
from catalog.core.documents import FileProblem
from catalog.core.wording import as_json
from catalog.formats.conversation import checked_conversation
from catalog.formats.datasets import cells, records
from catalog.formats.datasets.records import Columns
from catalog.formats.json.shapes import describe

Messages = list[dict[str, Any]]

_ROLES = {"human": "user", "gpt": "assistant", "observation": "tool"}


def conversation(row: Columns, messages: Messages, wraps_tools: bool = False) -> Conversation:
    """Add the row's tools and variables. LLaMA-Factory's shapes have bare functions as tools."""
    tools = _json_in(row, "tools") or None
    if wraps_tools and isinstance(tools, list):
        tools = [
            {"type": "function", "function": tool}
            if isinstance(tool, dict) and "function" not in tool
            else tool
            for tool in tools
        ]
    variables = _json_in(row, "chat_template_kwargs")
    request = {"messages": messages, "tools": tools, "chat_template_kwargs": variables}
    return checked_conversation(request | {"add_generation_prompt": False})


def _json_in(row: Columns, name: str) -> Any:
    if cells.is_unreadable(value := row.get(name)):
        raise cells.wrong(row, name, "JSON")
    if isinstance(value, str):
        return _decoded(value, as_json(name)) if value.strip() else None
    return value


def _decoded(text: str, subject: str) -> Any:
    try:
        value = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        raise FileProblem(f"{subject} is text that is not valid JSON") from None
    if records.is_too_deep([value]):
        raise FileProblem(records.TOO_DEEP)
    return value


def usual(row: Columns, name: str) -> Messages:
    """Return messages as they are. A trainer maps no role here, so neither does this."""
    messages = cells.items(row, name, "a list of messages")
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict):
            place = _place(number, name)
            raise FileProblem(f"{place} is {describe(message)}, and not an object")
        if not isinstance(message.get("role"), str):
            hint = ', but the "from" of ShareGPT' if "from" in message else ""
            raise FileProblem(f'{_place(number, name)} has no "role"{hint}')
    return messages


def _place(number: int, name: str) -> str:
    return f"message {number} of {as_json(name)}"


def is_sharegpt(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and "from" in first and "role" not in first


def either_style(row: Columns, name: str) -> Messages:
    """Return the messages of a column that may have ShareGPT's turns, or a single message."""
    value = row.get(name)
    is_single = isinstance(value, dict) and ("from" in value or "role" in value)
    turns: list[Any] = [value] if is_single else cells.items(row, name, "a list of messages")
    mapped = [
        _from_turn(turn, _place(number, name)) if is_sharegpt([turn]) else turn
        for number, turn in enumerate(turns, 1)
    ]
    return usual({name: mapped}, name)


def _from_turn(turn: dict[str, Any], place: str) -> dict[str, Any]:
    for key in ("from", "value"):
        if not isinstance(turn.get(key), str):
            raise FileProblem(f'{place} has no text as its "{key}"')
    speaker, value = turn["from"], turn["value"]
    if speaker != "function_call":
        return {"role": _ROLES.get(speaker, speaker), "content": value}
    calls = _decoded(value, f"the function call in {place}")
    calls = calls if isinstance(calls, list) else [calls]
    if not calls or not all(isinstance(call, dict) and "name" in call for call in calls):
        raise FileProblem(f'the function call in {place} has no "name"')
    functions = [{"name": call["name"], "arguments": call.get("arguments", {})} for call in calls]
    tool_calls = [{"type": "function", "function": function} for function in functions]
    return {"role": "assistant", "content": "", "tool_calls": tool_calls}


def with_system(row: Columns, messages: Messages) -> Messages:
    """Put the `system` column first, unless the messages have a system message of their own."""
    system = cells.optional_text(row, "system")
    if not system or not messages or messages[0]["role"] == "system":
        return messages
    return [{"role": "system", "content": system}, *messages]


def alpaca_prompt(row: Columns) -> Messages:
    messages = []
    for pair in cells.items(row, "history", "a list of pairs") if row.get("history") else ():
        if not isinstance(pair, list) or [type(part) for part in pair] != [str, str]:
            raise FileProblem(f'"history" holds {describe(pair)}, which is not a pair of texts')
        messages += [{"role": "user", "content": pair[0]}, answer(pair[1])]
    parts = (cells.text(row, "instruction"), cells.optional_text(row, "input"))
    messages.append({"role": "user", "content": "\n".join(filter(None, parts))})
    return with_system(row, messages)


def answer(text: str) -> dict[str, Any]:
    return {"role": "assistant", "content": text}
