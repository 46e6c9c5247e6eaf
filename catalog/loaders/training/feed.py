"""Builds a batch of rows as TRL's trainers do: their ids, and which of those are trained."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from msgspec.structs import replace

from catalog.core.chat import Conversation
from catalog.core.dataset import MASKED, Chat, DataRow, Ids, Sample, Text, samples_of
from catalog.core.training import Fed, FedRow, RowProblem, Run, TrainedBy, problem_of
from catalog.loaders.engines.encoder import Encoder
from catalog.loaders.engines.messages import Encoded, RowText
from catalog.loaders.templates.answers import trained_spans
from catalog.loaders.templates.sandbox import Rendered
from catalog.loaders.templates.turns import shared_length
from catalog.loaders.training.texts import rendered
from catalog.loaders.training.trainer import Trainer


class Draft(NamedTuple):
    """A sample as text, before it is tokenized."""

    whole: RowText
    prompt: RowText | None = None
    trained_by: TrainedBy = "whole row"
    knows_spans: bool = True


Drafts = Sequence[Draft | Ids | RowProblem]


def feed(
    trainer: Trainer, encoder: Encoder, rows: Sequence[DataRow], drafts: Drafts
) -> list[FedRow]:
    """`drafts` has what `drafts_of` gives for the samples of the rows."""
    texts = [t for d in drafts if isinstance(d, Draft) for t in (d.whole, d.prompt) if t]
    marker = trainer.response_template
    encoded = iter(encoder.encode([*([RowText(marker)] if marker else []), *texts]))
    marker_ids = next(encoded).ids if marker else None

    def built(sample: Sample, draft: Draft | Ids | RowProblem) -> Fed | RowProblem:
        if isinstance(draft, RowProblem):
            return draft
        if isinstance(draft, Ids):
            fed = _of_ids(draft)
        else:
            whole, prompt = next(encoded), next(encoded) if draft.prompt else None
            if cause := whole.problem or (prompt and prompt.problem) or refusal(encoder, sample):
                return RowProblem("not built", cause)
            fed = _of_text(sample, draft, whole, prompt)
        # Labels that are a plain copy of the ids leave the masking to the collator.
        has_masks = fed.trained_by == "labels" and fed.trained != _run(0, len(fed.ids))
        if marker_ids is None or has_masks:
            return fed
        return _after_marker(fed, marker_ids, trainer.max_length)

    results = map(built, samples_of(rows), drafts)
    return [_fed_row(row, list(islice(results, len(row.samples)))) for row in rows]


def refusal(encoder: Encoder, sample: Sample) -> str | None:
    return encoder.why_not_as_text(sample.conversation) if isinstance(sample, Chat) else None


def drafts_of(trainer: Trainer, samples: Sequence[Sample]) -> Drafts:
    chats = (each for sample in samples if isinstance(sample, Chat) for each in _to_render(sample))
    results = iter(rendered(trainer, list(chats)))

    def draft_of(sample: Sample) -> Draft | Ids | RowProblem:
        if not isinstance(sample, Chat):
            return _text_draft(trainer, sample) if isinstance(sample, Text) else sample
        whole, prompt = next(results), next(results) if sample.prompt_messages else Rendered("")
        if isinstance(whole, RowProblem):
            return whole
        return (
            prompt
            if isinstance(prompt, RowProblem)
            else _chat_draft(trainer, sample, whole, prompt)
        )

    return list(map(draft_of, samples))


def _to_render(chat: Chat) -> Iterator[Conversation]:
    yield chat.conversation
    if chat.prompt_messages:
        asking = chat.conversation.messages[: chat.prompt_messages]
        yield replace(chat.conversation, messages=asking, generation_prompt=True)


def _chat_draft(trainer: Trainer, chat: Chat, whole: Rendered, prompt: Rendered) -> Draft:
    text, template = whole.text or "", trainer.template_for(chat.conversation)
    if chat.prompt_messages is not None:
        return Draft(RowText(text), RowText(prompt.text or ""), "completion")
    if trainer.response_template or isinstance(template, str):
        return Draft(RowText(text))
    spans, trained_by = trained_spans(template, chat.conversation, whole, trainer.now)
    return Draft(RowText(text, spans=spans or ()), None, trained_by, spans is not None)


def _text_draft(trainer: Trainer, sample: Text) -> Draft:
    """TRL appends the eos to a text that lacks it, and adds nothing to one that starts with bos."""
    eos, prompt = trainer.eos or "", sample.text[: sample.prompt_length or 0]
    text = sample.text if sample.text[len(prompt) :].endswith(eos) else sample.text + eos
    whole = RowText(text, special=not trainer.starts_with_bos(text))
    if sample.prompt_length is None:
        return Draft(whole)
    return Draft(whole, RowText(prompt, special=not trainer.starts_with_bos(prompt)), "completion")


def _of_text(sample: Sample, draft: Draft, whole: Encoded, prompt: Encoded | None) -> Fed:
    ids, start = whole.ids, 0
    if prompt:
        is_prefix = ids[: len(prompt.ids)] == prompt.ids
        start = len(prompt.ids) if is_prefix else shared_length(prompt.ids, ids)
    trained = whole.runs if draft.knows_spans else None
    if draft.trained_by in ("completion", "whole row"):
        trained = _run(start, len(ids))
    left_out = prompt.ids[start:] if prompt else ()
    facts = left_out, whole.tally.unknown, whole.lost
    return Fed(sample, draft.whole.text, ids, trained, draft.trained_by, *facts)


def _of_ids(sample: Ids) -> Fed:
    ids, labels = sample.ids, sample.labels
    if labels is None:
        return Fed(sample, None, ids, _run(0, len(ids)), "whole row")
    if len(labels) != len(ids):
        return Fed(sample, None, ids, None, "labels")
    runs, at = [], 0
    for is_masked, same in groupby(labels, MASKED.__eq__):
        start, at = at, at + len(list(same))
        runs += [] if is_masked else [(start, at)]
    return Fed(sample, None, ids, runs, "labels")


def _after_marker(fed: Fed, marker: Sequence[int], max_length: int | None) -> Fed:
    """Train what follows the marker's last occurrence, as TRL's completion-only collator did.

    The collator sees only what the cut leaves, so an occurrence there comes first.
    """
    ids, wanted = list(fed.ids), list(marker)
    places = range(len(wanted), len(ids) + 1) if wanted else ()
    ends = [
        at for at in places if ids[at - 1] == wanted[-1] and ids[at - len(wanted) : at] == wanted
    ]
    kept = [end for end in ends if max_length is None or end <= max_length]
    start = max(kept or ends, default=None)
    trained = _run(start, len(ids)) if start else []
    found = {"trained_by": "response template", "lacks_marker": not start, "prompt_left_out": ()}
    return replace(fed, trained=trained, **found)


def _run(start: int, end: int) -> list[Run]:
    return [(start, end)] if start < end else []


def _fed_row(row: DataRow, results: Sequence[Fed | RowProblem]) -> FedRow:
    if problem := problem_of(row, results):
        return FedRow(row, problem=problem)
    sequences = tuple(each for each in results if isinstance(each, Fed))
    return FedRow(row, _from_one_start(sequences) if sequences[1:] else sequences)


def _from_one_start(pair: tuple[Fed, ...]) -> tuple[Fed, ...]:
    """Start both answers of a pair at the first place where either parts from the prompt."""
    starts = [fed.trained[0][0] for fed in pair if fed.prompt_left_out and fed.trained]
    if not starts:
        return pair
    return tuple(replace(fed, trained=_run(min(starts), len(fed.ids))) for fed in pair)
