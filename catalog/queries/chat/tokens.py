"""Adds to each prompt its ids, and which of them are trained."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from catalog.core.chat import Conversation
from catalog.core.training import Run, TrainedBy
from catalog.loaders.engines.encoder import Ask, Encoder
from catalog.loaders.engines.messages import Answer, RowText
from catalog.loaders.engines.splitter import Advance, Splitter, Work
from catalog.loaders.templates.answers import trained_spans
from catalog.loaders.templates.prompts import BoundTemplate
from catalog.loaders.templates.sandbox import Rendered
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.chat.prompts import Prompted
from catalog.queries.chat.targets import files_of
from catalog.records import Prompt

_NO_SPANS = (
    "the assistant's turns cannot be told apart in this prompt. A template with {% generation %}"
    " blocks would mark them"
)
_NO_OFFSETS = "the engine does not tell where in the prompt each token lies"
_OTHER_LABELS = "the row does not have one label for each id"


def with_tokens(
    catalog: CatalogFile,
    splitter: Splitter,
    found: Sequence[Prompted],
    conversation: Conversation,
    now: datetime,
) -> list[Prompt]:
    @cache
    def work_of(bound: BoundTemplate, rendered: Rendered) -> Work:
        return partial(_encode, conversation, bound, rendered, now)

    wanted = {
        at: work_of(each.bound, each.rendered)
        for at, each in enumerate(found)
        if each.bound and each.prompt.prompt is not None
    }
    files = files_of(catalog, [found[at].model for at in wanted])
    prompts = [each.prompt for each in found]
    for at, outcome in zip(wanted, splitter.run(files, list(wanted.values())), strict=True):
        prompt, answer = replace(prompts[at], files_changed=outcome.model.changed), outcome.answer
        if answer.problem:
            prompts[at] = replace(prompt, tokens_problem=answer.problem)
        else:
            prompts[at] = with_marks(prompt, *answer.result)
    return prompts


def _encode(
    conversation: Conversation,
    bound: BoundTemplate,
    rendered: Rendered,
    now: datetime,
    ask: Ask,
    _: Advance,
) -> Answer:
    encoder = Encoder(ask)
    spans, trained_by = trained_spans(bound, conversation, rendered, now)
    [encoded] = encoder.encode([RowText(rendered.text or "", spans=spans or ())])
    if problem := encoded.problem or encoder.why_not_as_text(conversation):
        return Answer(problem=problem)
    runs, why_none = (None, _NO_SPANS) if spans is None else (encoded.runs, _NO_OFFSETS)
    return Answer(result=(encoded.ids, encoder.tokens(encoded.ids), runs, trained_by, why_none))


def with_marks(
    prompt: Prompt,
    ids: Sequence[int],
    tokens: tuple[str, ...],
    runs: Sequence[Run] | None,
    trained_by: TrainedBy,
    why_no_runs: str = _NO_SPANS,
) -> Prompt:
    prompt = replace(prompt, ids=tuple(ids), tokens=tokens)
    if runs is None:
        return replace(
            prompt, tokens_problem=_OTHER_LABELS if trained_by == "labels" else why_no_runs
        )
    trained = {at for start, end in runs for at in range(start, end)}
    marks = tuple(at in trained for at in range(len(ids)))
    return replace(prompt, trained=marks, trained_by=trained_by)
