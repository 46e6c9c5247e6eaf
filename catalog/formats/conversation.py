"""Reads a conversation, in the shapes that `apply_chat_template` and chat servers take."""

from collections.abc import Mapping
from typing import Any

from catalog.core.chat import Conversation
from catalog.core.documents import Document, FileProblem
from catalog.core.limits import CONVERSATION_BYTES, MEGABYTE
from catalog.core.repairs import Repairs
from catalog.formats.json.shapes import describe
from catalog.formats.json.strict import load, plain, read_json

_SHAPE = 'A conversation is a list of messages, or an object that has that list as "messages"'
_MESSAGE = 'A message is an object such as {"role": "user", "content": "Hello"}'
_OWN_ARGUMENTS = ("messages", "tools", "add_generation_prompt")
_NOT_SUPPORTED = ("continue_final_message", "chat_template")


def parse_conversation(data: bytes) -> Conversation:
    """Raise FileProblem if the bytes are not one conversation in JSON."""
    if len(data) > CONVERSATION_BYTES:
        raise FileProblem(f"it is over the limit of {CONVERSATION_BYTES // MEGABYTE} MB")
    return checked_conversation(read_json(data, _request).values)


def _request(data: bytes, repairs: Repairs) -> Document:
    value = load(data, repairs)
    return Document(
        values=plain(value if isinstance(value, dict) else {"messages": value}, repairs)
    )


def checked_conversation(request: Mapping[str, Any]) -> Conversation:
    """Raise FileProblem if this JSON data is not one conversation."""
    if not isinstance(messages := request.get("messages"), list):
        raise FileProblem(f"it has no list of messages. {_SHAPE}")
    if not messages:
        raise FileProblem("it has no message, and apply_chat_template needs at least one")
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict):
            raise FileProblem(f"message {number} is {describe(message)}. {_MESSAGE}")
        if not isinstance(message.get("role"), str):
            raise FileProblem(f'message {number} has no "role". {_MESSAGE}')
    variables = request.get("chat_template_kwargs") or {}
    if not isinstance(variables, dict):
        raise FileProblem(f'"chat_template_kwargs" is {describe(variables)}, and not an object')
    if (documents := _objects(request, "documents")) is not None:
        variables = {"documents": documents, **variables}
    if reserved := [name for name in _OWN_ARGUMENTS if name in variables]:
        raise FileProblem(f"{reserved[0]} is not a variable that can be set")
    if asked := [name for name in _NOT_SUPPORTED if request.get(name) or variables.get(name)]:
        raise FileProblem(f"{asked[0]} changes the prompt, and is not supported")
    asks_for_answer = request.get("add_generation_prompt") is not False
    return Conversation(messages, _objects(request, "tools"), asks_for_answer, variables)


def _objects(request: Mapping[str, Any], key: str) -> list[dict[str, Any]] | None:
    value = request.get(key)
    if value is None or (isinstance(value, list) and all(isinstance(i, dict) for i in value)):
        return value
    raise FileProblem(f'"{key}" must be a list of objects')


def as_request(conversation: Conversation) -> dict[str, Any]:
    """Return the JSON object that `parse_conversation` reads as this conversation."""
    request: dict[str, Any] = {"messages": conversation.messages}
    if conversation.tools is not None:
        request["tools"] = conversation.tools
    if not conversation.generation_prompt:
        request["add_generation_prompt"] = False
    if conversation.variables:
        request["chat_template_kwargs"] = conversation.variables
    return request
