"""Reads the conversation from what was typed in the form."""

import json
import re
from dataclasses import dataclass
from typing import Any, Self

from catalog.core.documents import FileProblem
from catalog.errors import UsageError
from catalog.formats.conversation import as_request, parse_conversation
from catalog.queries.chat.conversation import SAMPLE
from catalog.ui.web.links import Query

# The conversation travels in the address, and the page's own links repeat it.
LONGEST = 20_000
ROLES = ("system", "developer", "user", "assistant", "tool")
_MESSAGE_KEY = re.compile(r"(?:role|text)([0-9]{1,9})")


@dataclass(frozen=True)
class Typed:
    """The form's texts, which go back into it whether or not they can be used."""

    messages: list[dict[str, str]]
    tools: str
    variables: str
    json: str

    @classmethod
    def of(cls, query: Query) -> Self:
        def text(key: str) -> str:
            # A form sends each line break as CRLF, which is not what was typed.
            return query.get(key, "").replace("\r\n", "\n")

        numbers = {match[1] for match in map(_MESSAGE_KEY.fullmatch, query) if match}
        messages = [
            {"role": query.get(f"role{number}") or "user", "content": text(f"text{number}")}
            for number in sorted(numbers, key=int)
        ]
        return cls(messages or list(SAMPLE), text("tools"), text("variables"), text("json"))

    def request(self) -> dict[str, Any]:
        """Return the conversation as a dict, because `chat` would take a string for a path."""
        self._check_size()
        request: dict[str, Any] = {"messages": self.messages}
        if self.json.strip():
            request = _whole(self.json)
        if self.tools.strip():
            tools = _parsed("The tools", self.tools)
            if not (isinstance(tools, list) and all(isinstance(tool, dict) for tool in tools)):
                raise UsageError('The tools must be a list of objects: [{"type": "function", …}].')
            request["tools"] = tools
        if self.variables.strip():
            if not isinstance(variables := _parsed("The variables", self.variables), dict):
                raise UsageError('The variables must be an object: {"enable_thinking": false}.')
            request["chat_template_kwargs"] = request.get("chat_template_kwargs", {}) | variables
        return request

    def _check_size(self) -> None:
        texts = [text for message in self.messages for text in message.values()]
        if (size := sum(map(len, [*texts, self.tools, self.variables, self.json]))) > LONGEST:
            raise UsageError(
                f"This page takes {LONGEST:,} characters, and the form has {size:,}."
                " Use `tokcat chat` for a longer conversation."
            )


def _whole(text: str) -> dict[str, Any]:
    try:
        return as_request(parse_conversation(text.encode()))
    except FileProblem as problem:
        raise UsageError(f"The whole request cannot be used: {problem}.") from problem


def _parsed(subject: str, text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UsageError(f"{subject} are not valid JSON at {place}: {error.msg}.") from error
    except RecursionError:
        raise UsageError(f"{subject} are nested too deeply.") from None
    except ValueError:
        raise UsageError(f"{subject} have a number with too many digits.") from None
