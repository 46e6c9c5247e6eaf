"""Reads a conversation, in the shapes that `apply_chat_template` and chat servers take."""

import json
from collections.abc import Mapping
from typing import Any

from catalog.core.chat import Conversation
from catalog.core.documents import FileProblem
from catalog.core.limits import CONVERSATION_BYTES, MEGABYTE
from catalog.formats.guards import too_deep
from catalog.formats.json.shapes import describe

_SHAPE = 'A conversation is a list of messages, or an object that has that list as "messages"'
_MESSAGE = 'A message is an object such as {"role": "user", "content": "Hello"}'
_OWN_ARGUMENTS = ("messages", "tools", "add_generation_prompt")


def parse_conversation(data: bytes) -> Conversation:
    """Raise FileProblem if the bytes are not one conversation in JSON."""
    if len(data) > CONVERSATION_BYTES:
        raise FileProblem(f"it is over the limit of {CONVERSATION_BYTES // MEGABYTE} MB")
    try:
        value = json.loads(data)
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise FileProblem(_why_not_json(error)) from None
    except UnicodeDecodeError:
        raise FileProblem("it is not text in UTF-8, UTF-16 or UTF-32. Save it as UTF-8") from None
    except UnicodeEncodeError:
        raise FileProblem("it has half of a surrogate pair, which is not text") from None
    except ValueError:
        raise FileProblem("it has a number with too many digits") from None
    except RecursionError:
        raise too_deep() from None
    return _conversation(value)


def _why_not_json(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return f"it is empty. {_SHAPE}"
    if error.msg == "Extra data":
        return f"more follows the first JSON value, at line {error.lineno}. Give one conversation"
    return f"it is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}"


def _conversation(value: Any) -> Conversation:
    request = value if isinstance(value, dict) else {"messages": value}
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
    return Conversation(messages, _objects(request, "tools"), variables=variables)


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
    if conversation.variables:
        request["chat_template_kwargs"] = conversation.variables
    return request
