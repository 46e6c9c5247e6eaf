"""Finds where a prompt has the assistant's turns, for a template without generation blocks."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from catalog.core.chat import Conversation
from catalog.loaders.templates.probed import probe
from catalog.loaders.templates.prompts import BoundTemplate
from catalog.loaders.templates.turns import shared_length

Span = tuple[int, int]

# Each answer takes two renderings of all that comes before it.
_MOST_RENDERED_CHARACTERS = 5_000_000


def answer_spans(
    bound: BoundTemplate, conversation: Conversation, prompt: str, now: datetime
) -> list[Span] | None:
    """Return the start and end of each answer, with its turn end, or None if they are in doubt."""
    turns = [i for i, message in enumerate(conversation.messages) if message["role"] == "assistant"]
    if not turns:
        return []
    if turns[0] and len(turns) * len(prompt) <= _MOST_RENDERED_CHARACTERS:
        spans = list(_by_prefixes(bound, conversation, turns, prompt, now))
        if len(spans) == len(turns):
            return spans
    spans = list(_by_markers(bound, prompt))
    return spans if len(spans) == len(turns) else None


def _by_prefixes(
    bound: BoundTemplate, conversation: Conversation, turns: list[int], prompt: str, now: datetime
) -> Iterator[Span]:
    """Yield what each answer adds to the prompt that asks for it, while both start the whole."""
    parts = [
        replace(
            conversation, messages=conversation.messages[: turn + more], generation_prompt=not more
        )
        for turn in turns
        for more in (0, 1)
    ]
    texts = [rendered.text for rendered in bound.render(parts, now)]
    header, end = probe(bound).assistant_start or "", 0
    for asked, answered in zip(texts[::2], texts[1::2], strict=True):
        if asked is None or answered is None or not prompt.startswith(answered):
            return
        if answered.startswith(asked):
            # A template that ignores add_generation_prompt leaves the header out of the question.
            lacks_header = not asked.endswith(header) and prompt.startswith(header, len(asked))
            start = len(asked) + len(header) * lacks_header
        else:
            # The generation prompt may open a reasoning block that this answer lacks.
            start = shared_length(asked, answered)
            if not header or (at := answered.rfind(header, end, start)) < 0:
                return
            start = at + len(header)
        if start < end:
            return
        yield start, (end := len(answered))


def _by_markers(bound: BoundTemplate, prompt: str) -> Iterator[Span]:
    """Yield the text between the turn markers, for a template that rewrites earlier turns."""
    probed = probe(bound)
    header, (turn_end, _) = probed.assistant_start, probed.after_answer or ("", "")
    if not (header and header.strip() and turn_end.strip()):
        return
    last_end = probed.closing or turn_end
    _, *turns = parts = prompt.split(header)
    start = len(parts[0])
    for turn in turns:
        start += len(header)
        if ending := next((each for each in (turn_end, last_end) if each in turn), None):
            yield start, start + turn.index(ending) + len(ending)
        start += len(turn)
