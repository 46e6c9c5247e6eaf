"""Adds to each prompt its ids, and which of them are trained."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache

from catalog.core.chat import Conversation
from catalog.formats.conversation import as_request
from catalog.loaders.engines.messages import Split
from catalog.loaders.engines.splitter import Splitter
from catalog.loaders.templates.answers import Span, answer_spans
from catalog.loaders.templates.prompts import BoundTemplate
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.chat.prompts import Prompted
from catalog.queries.splittable import stored_to_split
from catalog.records import Prompt

_NO_SPANS = (
    "the assistant's turns cannot be told apart in this prompt. A template with {% generation %}"
    " blocks would mark them"
)
_NO_OFFSETS = "the engine does not tell where in the prompt each token lies"


def with_tokens(
    catalog: CatalogFile,
    splitter: Splitter,
    found: Sequence[Prompted],
    conversation: Conversation,
    now: datetime,
) -> list[Prompt]:
    by_prompt: defaultdict[str, list[int]] = defaultdict(list)
    for place, each in enumerate(found):
        if each.prompt.prompt is not None:
            by_prompt[each.prompt.prompt].append(place)
    names = [f.model.name for f in found if f.model.files is None and f.prompt.prompt is not None]
    stored = {each.name: each for each in stored_to_split(catalog.database, names)} if names else {}
    given = json.dumps(as_request(conversation), ensure_ascii=False)

    @cache
    def answers_in(bound: BoundTemplate, prompt: str) -> list[Span] | None:
        return answer_spans(bound, conversation, prompt, now)

    prompts = [each.prompt for each in found]
    for text, places in by_prompt.items():
        models = [found[p].model.files or stored[found[p].model.name] for p in places]
        for place, outcome in zip(places, splitter.split_prompt(models, text, given), strict=True):
            _, prompt, bound, rendered = found[place]
            split = outcome.split(0)
            prompt = replace(prompt, files_changed=outcome.model.changed)
            if split.problem or bound is None:
                prompts[place] = replace(prompt, tokens_problem=split.problem)
            else:
                spans = rendered.generated or answers_in(bound, text)
                prompts[place] = _marked(prompt, split, spans, bool(rendered.generated))
    return prompts


def _marked(prompt: Prompt, split: Split, spans: Sequence[Span] | None, has_blocks: bool) -> Prompt:
    prompt = replace(prompt, ids=split.ids, tokens=split.tokens)
    if spans is None or (spans and split.offsets is None):
        return replace(prompt, tokens_problem=_NO_SPANS if spans is None else _NO_OFFSETS)
    return replace(
        prompt,
        trained=_overlapping(split.offsets or [(0, 0)] * len(split.ids or ()), spans),
        trained_by="generation blocks" if has_blocks else "assistant turns",
    )


def _overlapping(offsets: Sequence[Span], spans: Sequence[Span]) -> tuple[bool, ...]:
    """Return for each token whether any of it lies in a span, as transformers' mask does."""
    marks, left = [], sorted(spans, reverse=True)
    for start, end in offsets:
        while left and left[-1][1] <= start:
            left.pop()
        marks.append(bool(left) and end > left[-1][0])
    return tuple(marks)
