"""Finds where a prompt has the assistant's turns: by generation blocks, or else by itself."""

import json
import re
import secrets
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import msgspec
from msgspec.structs import replace

from catalog.core.chat import Conversation, Message
from catalog.core.text import Span
from catalog.core.training import TrainedBy
from catalog.loaders.templates.probed import probe
from catalog.loaders.templates.probes import DATE, PROBES, TOOL_ARGUMENT
from catalog.loaders.templates.prompts import BoundTemplate, reasoning_of
from catalog.loaders.templates.sandbox import Rendered
from catalog.loaders.templates.turns import MARKER, between, shared_length

# Finding an answer by its prefix takes two renderings of all that comes before it.
_MOST_RENDERED_CHARACTERS = 5_000_000
_TEMPLATES_KEPT = 64
_PROBES_OF_PART = {
    "answers": ("system and answer", "second answer"),
    "tool calls": ("tool call", "tool answer"),
    "reasoning": ("reasoning", "reasoning content"),
}
# Only letters and digits pass through every filter, and no conversation holds these.
_SIGN = f"q{secrets.token_hex(8)}"
_SIGNS = re.compile(rf"{_SIGN}(\d+)([se])")


def trained_spans(
    bound: BoundTemplate, conversation: Conversation, rendered: Rendered, now: datetime
) -> tuple[Sequence[Span] | None, TrainedBy]:
    """Return the parts of a prompt that a trainer of answers learns, and what marks them."""
    if rendered.generated or probe(bound).results["answer"].generated:
        return rendered.generated, "generation blocks"
    return _answer_spans(bound, conversation, rendered.text or "", now), "assistant turns"


def _answer_spans(
    bound: BoundTemplate, conversation: Conversation, prompt: str, now: datetime
) -> list[Span] | None:
    """Return the start and end of each answer, with its turn end, or None if any is in doubt."""
    if not (turns := _answers_in(conversation)):
        return []
    finder = _Finder(bound, conversation, prompt, now)
    if _markers_tell(bound, _parts_of(conversation)) and (marked := finder.by_markers(turns)):
        return marked
    return finder.by_rendering(turns)


def _parts_of(conversation: Conversation) -> frozenset[str]:
    """Return the parts of a conversation that a template may write in a way of their own."""
    parts = {"answers"}
    for message in conversation.messages:
        if message.get("tool_calls") or message["role"] == "tool":
            parts.add("tool calls")
        if reasoning_of(message) is not None or "</think>" in str(message.get("content")):
            parts.add("reasoning")
    if conversation.variables or conversation.generation_prompt:
        parts.add("options")
    return frozenset(parts)


@lru_cache(_TEMPLATES_KEPT)
def _markers_tell(bound: BoundTemplate, parts: frozenset[str]) -> bool:
    """Return whether markers find the answers that prefixes find, in the probes of these parts."""
    if not parts <= _PROBES_OF_PART.keys():
        return False
    for name in (name for part in parts for name in _PROBES_OF_PART[part]):
        conversation, prompt = PROBES[name].conversation, probe(bound).as_written[name].text
        if prompt is None:
            return False
        finder, turns = _Finder(bound, conversation, prompt, DATE), _answers_in(conversation)
        if finder.by_markers(turns) != finder.by_rendering(turns):
            return False
    return True


def _answers_in(conversation: Conversation) -> list[int]:
    return [i for i, message in enumerate(conversation.messages) if message["role"] == "assistant"]


@lru_cache(_TEMPLATES_KEPT)
def _request_and_header(bound: BoundTemplate) -> tuple[str, str]:
    probed = probe(bound)
    asked, bare = probed.prompt("question") or "", probed.prompt("bare question") or ""
    start = probed.assistant_start or ""
    request = (asked.removeprefix(bare) if asked.startswith(bare) else "") or start
    pieces = probed.cutter.pieces(start)
    shared = shared_length(pieces, probed.cutter.pieces(request))
    return request, "".join(pieces[:shared]) or start


class _Finder:
    def __init__(
        self, bound: BoundTemplate, conversation: Conversation, prompt: str, now: datetime
    ) -> None:
        self._bound, self._conversation, self._prompt, self._now = bound, conversation, prompt, now
        self._probed = probe(bound)
        # The request is the generation prompt, which may go on to open a reasoning block. The
        # header starts every answer, whether it calls a tool, reasons or does neither.
        self._request, self._header = _request_and_header(bound)

    def by_markers(self, turns: Sequence[int]) -> list[Span] | None:
        """Return what lies between each header and its turn's end, which takes no rendering."""
        prompt, header, messages = self._prompt, self._header, self._conversation.messages
        turn_end = (self._probed.after_answer or ("", ""))[0]
        if not (header.strip() and turn_end.strip()) or prompt.count(header) != len(turns):
            return None
        quoted, encode = msgspec.json.encode(messages), msgspec.json.encode
        if any(encode(marker.strip())[1:-1] in quoted for marker in (header, turn_end)):
            return None
        spans, at = [], prompt.find(header)
        for turn in turns:
            start = at + max(len(self._request) * prompt.startswith(self._request, at), len(header))
            at = prompt.find(header, start)
            if turn == len(messages) - 1:
                spans.append((start, len(prompt)))
            elif (end := prompt.find(turn_end, start, None if at < 0 else at)) >= 0:
                spans.append((start, end + len(turn_end)))
            else:
                return None
        return spans

    def by_rendering(self, turns: Sequence[int]) -> list[Span] | None:
        is_affordable = len(turns) * len(self._prompt) <= _MOST_RENDERED_CHARACTERS
        found = dict(self._by_prefixes(turns if is_affordable else turns[-1:]))
        if len(found) < len(turns):
            found = dict(self._by_neighbours()) | found
        spans = [found[turn] for turn in turns if turn in found]
        are_in_order = all(a[1] <= b[0] for a, b in pairwise(spans))
        return spans if len(spans) == len(turns) and are_in_order else None

    def _render(self, conversations: Sequence[Conversation]) -> list[str | None]:
        return [rendered.text for rendered in self._bound.render(conversations, self._now)]

    def _by_prefixes(self, turns: Sequence[int]) -> Iterator[tuple[int, Span]]:
        """Yield what an answer adds to the prompt that asks for it, if later turns leave it so."""
        whole, header, turns = self._conversation, self._header, [turn for turn in turns if turn]
        texts = self._render(
            [
                replace(whole, messages=whole.messages[: turn + more], generation_prompt=not more)
                for turn in turns
                for more in (0, 1)
            ]
        )
        for turn, asked, answered in zip(turns, texts[::2], texts[1::2], strict=True):
            if asked is None or answered is None or not self._prompt.startswith(answered):
                continue
            end = len(answered.removesuffix(self._probed.forced_header or ""))
            if answered.startswith(asked):
                # A template that ignores add_generation_prompt leaves the header to the answer.
                lacks_header = not asked.endswith(self._request)
                lacks_header &= answered.startswith(header, len(asked))
                start = len(asked) + len(header) * lacks_header
            elif (
                header
                and header in asked
                and answered.startswith(lead := _up_to_last(header, asked))
            ):
                # The generation prompt opens a reasoning block that this answer lacks.
                start = len(lead)
            else:
                continue
            if start < end:
                yield turn, (start, end)

    def _by_neighbours(self) -> Iterator[tuple[int, Span]]:
        """Yield the answers that lie between the other messages, whose texts may quote markers."""
        places = self._places_of_others()
        if places is None or not self._header.strip():
            return
        messages = self._conversation.messages
        order = [i for i, m in enumerate(messages) if i in places or m["role"] == "assistant"]
        runs = [list(run) for _, run in groupby(order, lambda i: i in places)]
        for at, run in enumerate(runs):
            if run[0] not in places:
                start = places[runs[at - 1][-1]][1] if at else 0
                end = places[runs[at + 1][0]][0] if at + 1 < len(runs) else None
                yield from self._in_gap(run, start, end)

    def _places_of_others(self) -> dict[int, Span] | None:
        """Return where the texts of users and tools lie, by rendering them between signs."""
        signed = [
            {**m, "content": _signed(m.get("content"), i)} if m["role"] in ("user", "tool") else m
            for i, m in enumerate(self._conversation.messages)
        ]
        [text] = self._render([replace(self._conversation, messages=signed)])
        if text is None or _SIGNS.sub("", text) != self._prompt:
            return None
        found: dict[int, list[int]] = {}
        removed = 0
        for sign in _SIGNS.finditer(text):
            found.setdefault(int(sign[1]), []).append(sign.start() - removed)
            removed += len(sign[0])
        return {i: (at[0], at[1]) for i, at in found.items() if len(at) == 2}

    def _in_gap(self, turns: list[int], start: int, end: int | None) -> Iterator[tuple[int, Span]]:
        gap = self._prompt[start:end]
        if end is None and (self._conversation.generation_prompt or self._probed.forced_header):
            gap = gap[: gap.rfind(self._header)] if gap.count(self._header) > len(turns) else gap
        # One answer may quote the header. Of several, none can be told from the next if it does.
        lead, *bodies = gap.split(self._header, 1 if len(turns) == 1 else -1)
        if len(bodies) != len(turns):
            return
        start += len(lead)
        for turn, body in zip(turns, bodies, strict=True):
            is_asked_so = self._prompt.startswith(self._request, start)
            skipped = max(len(self._request) * is_asked_so, len(self._header))
            is_last = end is None and turn == turns[-1]
            if length := self._length(body, self._conversation.messages[turn], is_last):
                yield turn, (start + skipped, start + len(self._header) + length)
            start += len(self._header) + len(body)

    def _length(self, body: str, message: Message, is_last: bool) -> int | None:
        """Return how much of the text after a header is the answer and the end of its turn."""
        turn_end, user_start = self._probed.after_answer or ("", "")
        quoted = json.dumps(message, ensure_ascii=False)
        for ending in filter(str.strip, (turn_end, self._probed.closing or "")):
            if 0 < body.count(ending) <= 1 + quoted.count(ending.strip()):
                return body.rindex(ending) + len(ending)
        if (call_end := self._call_end(message)) and call_end in body:
            return body.rindex(call_end) + len(call_end)
        # Some templates end a turn only by starting the next.
        if not turn_end.strip() and (is_last or body.endswith(user_start)):
            return len(body) - len(user_start) * (not is_last)
        return None

    def _call_end(self, message: Message) -> str:
        """Return the last marker of a turn that calls a tool, if this message is one."""
        tail = between(self._probed.prompt("tool call"), TOOL_ARGUMENT, None) or ""
        markers = list(MARKER.finditer(tail)) if message.get("tool_calls") else []
        return tail[markers[-1].start() :] if markers else ""


def _up_to_last(header: str, text: str) -> str:
    return text[: text.rindex(header) + len(header)]


def _signed(content: Any, index: int) -> Any:
    """Put a sign at each end of a message's text, inside the white space that may be trimmed."""
    if isinstance(content, str) and (text := content.strip()):
        return content.replace(text, f"{_SIGN}{index}s{text}{_SIGN}{index}e", 1)
    parts = content if isinstance(content, list) else []
    texts = [at for at, part in enumerate(parts) if isinstance(part, dict) and "text" in part]
    if not texts:
        return content
    last = parts[texts[-1]]
    return [
        *parts[: texts[-1]],
        {**last, "text": _signed(last["text"], index)},
        *parts[texts[-1] + 1 :],
    ]
