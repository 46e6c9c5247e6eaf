"""Gives a template the same variables as `apply_chat_template` does."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from catalog.core.chat import DEFAULT_TEMPLATE, TOOL_TEMPLATE, Conversation, Message
from catalog.core.tokenizer import Role, Template
from catalog.loaders.templates import sandbox

# transformers takes a message's reasoning from the first of these that it has.
REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")


class BoundTemplate(NamedTuple):
    """A template with the special tokens that it names. Equal ones give equal prompts."""

    text: str
    tokens: tuple[tuple[str, str], ...]
    """Each variable, such as `eos_token`, with its text."""
    unknown: tuple[str, ...]
    """The variables whose text no readable file gives. Each has a stand-in in `tokens`."""

    def render(
        self, conversations: Iterable[Conversation], now: datetime
    ) -> list[sandbox.Rendered]:
        contexts = [{**dict(self.tokens), **_variables(each)} for each in conversations]
        return sandbox.render(self.text, contexts, now)


def bind(text: str, roles: Iterable[Role]) -> BoundTemplate:
    tokens, unknown = {}, []
    for role in roles:
        if role.role == "additional" or (name := f"{role.role}_token") not in text:
            continue
        if role.token is not None:
            tokens[name] = role.token
        elif role.status == "unknown":
            tokens[name] = f"<{name}>"
            unknown.append(name)
    return BoundTemplate(text, tuple(sorted(tokens.items())), tuple(sorted(unknown)))


def template_for(templates: Sequence[Template], conversation: Conversation) -> Template | None:
    """Return the template that transformers picks when the caller names none."""
    by_name = {template.name: template for template in templates}
    for_tools = by_name.get(TOOL_TEMPLATE) if conversation.tools is not None else None
    return for_tools or by_name.get(DEFAULT_TEMPLATE)


def reasoning_of(message: Message) -> Any:
    for key in REASONING_KEYS:
        if (reasoning := message.get(key)) is not None:
            return reasoning
    return None


def _variables(conversation: Conversation) -> Mapping[str, Any]:
    return {
        "documents": None,
        **conversation.variables,
        "messages": list(map(_normalized, conversation.messages)),
        "tools": conversation.tools,
        "add_generation_prompt": conversation.generation_prompt,
    }


def _normalized(message: Message) -> Message:
    """Drop the keys that are null, and give the reasoning under the names that templates read."""
    kept = {key: value for key, value in message.items() if value is not None}
    if (reasoning := reasoning_of(kept)) is None:
        return kept
    return {"thinking": reasoning, **kept, "reasoning_content": reasoning}
