"""Finds the parts of conversations that a template leaves out of the prompt.

A text that is not in the prompt as it stands may only have been escaped or trimmed. So each such
text is replaced by a sign, and counts as dropped only if the sign does not reach the prompt either.
"""

import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from catalog.core.chat import Conversation, Message
from catalog.core.dataset import Chat
from catalog.core.training import FedRow
from catalog.loaders.templates.probed import probe
from catalog.loaders.templates.prompts import REASONING_KEYS
from catalog.loaders.templates.sandbox import Rendered
from catalog.loaders.training.texts import rendered
from catalog.loaders.training.trainer import Trainer

SYSTEM, TEXT, REASONING = "system", "text", "reasoning"
TOOLS, TOOL_CALLS, TOOL_RESULTS = "tools", "tool_calls", "tool_results"
_PART_OF_ROLE = {"system": SYSTEM, "developer": SYSTEM, "tool": TOOL_RESULTS}
_THINKING = re.compile(r"(\s*<think>)(.*?)(</think>)(.*)", re.DOTALL)
# These are switches of some templates, which take them out of the message.
_SWITCHES = ("/think", "/no_think", "/nothink", "/system_override")
_SIGN = f"q{secrets.token_hex(8)}"
_SIGNS = re.compile(rf"{_SIGN}(\d+)e", re.IGNORECASE)
# A search that fails reads the rest of the prompt, so after this many every text gets a sign.
_MOST_FAILED_SEARCHES = 20

_Swap = Callable[[str, str], str]
"""Takes a part's name and one of its texts, and returns the text to put in its place."""


class _Doubt(NamedTuple):
    row: FedRow
    signed: Conversation
    texts: Sequence[tuple[str, str]]
    """The part and the text that each sign stands for."""


def note_dropped(trainer: Trainer, rows: Sequence[FedRow]) -> None:
    """Set `dropped` in each row."""
    doubts = [doubt for row in rows for doubt in _doubts(trainer, row)]
    results = rendered(trainer, [doubt.signed for doubt in doubts])
    for (row, _, texts), result in zip(doubts, results, strict=True):
        if isinstance(result, Rendered):
            kept = set(map(int, _SIGNS.findall(result.text or "")))
            gone = [each for at, each in enumerate(texts) if at not in kept]
            row.dropped = {**dict(reversed(gone)), **row.dropped}


def _sign(index: int) -> str:
    return f"{_SIGN}{index}e"


def _doubts(trainer: Trainer, row: FedRow) -> Iterator[_Doubt]:
    for fed in row.sequences:
        if isinstance(fed.sample, Chat) and (doubt := _doubt(trainer, row, fed.sample, fed.text)):
            yield doubt


def _doubt(trainer: Trainer, row: FedRow, chat: Chat, prompt: str | None) -> _Doubt | None:
    template = trainer.template_for(chat.conversation)
    if isinstance(template, str) or prompt is None:
        return None
    format, texts = probe(template).format, list[tuple[str, str]]()
    # A short text may be in the prompt by chance, and a call's name is also among the tools.
    is_expected = {
        TEXT: True,
        SYSTEM: format.system_in_training == "kept",
        TOOL_RESULTS: format.tool_results == "kept",
    }

    place = failures = 0

    def is_next_in_prompt(part: str, text: str) -> bool:
        nonlocal place, failures
        found = prompt.find(text, place) if failures < _MOST_FAILED_SEARCHES else -1
        failures += found < 0
        # Some templates move the system message to the last question.
        if found >= 0 and part != SYSTEM:
            place = found + len(text)
        return found >= 0

    def swap(part: str, text: str) -> str:
        bare = text.strip()
        if (
            not bare
            or bare in _SWITCHES
            or (is_expected.get(part) and is_next_in_prompt(part, bare))
        ):
            return text
        texts.append((part, bare))
        return _sign(len(texts) - 1)

    conversation, prompt_messages = chat.conversation, chat.prompt_messages or 0
    # A prompt's own reasoning is dropped at inference too, and is never trained.
    messages = [
        _swapped(message, swap, keeps_reasoning=at >= prompt_messages)
        for at, message in enumerate(conversation.messages)
    ]
    tools = conversation.tools and [_named(tool, TOOLS, swap) for tool in conversation.tools]
    signed = replace(conversation, messages=messages, tools=tools)
    return _Doubt(row, signed, texts) if texts else None


def _swapped(message: Message, swap: _Swap, *, keeps_reasoning: bool) -> Message:
    swapped, part = dict(message), _PART_OF_ROLE.get(message["role"], TEXT)

    def reasoning(text: str) -> str:
        return swap(REASONING, text) if keeps_reasoning else text

    def content(text: str) -> str:
        if message["role"] == "assistant" and (found := _THINKING.match(text)):
            return found[1] + reasoning(found[2]) + found[3] + swap(part, found[4])
        return swap(part, text)

    if isinstance(given := message.get("content"), str):
        swapped["content"] = content(given)
    elif isinstance(given, list):
        swapped["content"] = [_with(each, "text", content) for each in given]
    if key := next((key for key in REASONING_KEYS if message.get(key) is not None), None):
        swapped = _with(swapped, key, reasoning)
    if isinstance(calls := message.get("tool_calls"), list):
        swapped["tool_calls"] = [_named(call, TOOL_CALLS, swap) for call in calls]
    return swapped


def _named(holder: Any, part: str, swap: _Swap) -> Any:
    """Swap the name of a tool or a call, which may or may not be wrapped in "function"."""
    if isinstance(holder, dict) and isinstance(holder.get("function"), dict):
        return {**holder, "function": _named(holder["function"], part, swap)}
    return _with(holder, "name", lambda name: swap(part, name))


def _with(holder: Any, key: str, change: Callable[[str], str]) -> Any:
    is_text = isinstance(holder, dict) and isinstance(holder.get(key), str)
    return {**holder, key: change(holder[key])} if is_text else holder
