"""Shows one row of a dataset as a trainer sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import Any, NamedTuple

from msgspec.structs import replace as changed

from catalog.core.arguments import check_numbers
from catalog.core.chat import Conversation
from catalog.core.data_options import DataOptions
from catalog.core.dataset import Chat, DataRow, Ids
from catalog.core.text import counted, printable
from catalog.core.training import Fed, RowProblem
from catalog.errors import SourceError, UsageError
from catalog.formats.datasets import open_rows
from catalog.loaders.engines.encoder import Ask, Encoder
from catalog.loaders.engines.messages import Answer
from catalog.loaders.engines.model import Splittable
from catalog.loaders.engines.splitter import Advance, Splitter, Work
from catalog.loaders.training.feed import drafts_of, feed
from catalog.loaders.training.trainer import Trainer
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.chat.conversation import conversation_from
from catalog.queries.chat.models import ChatModel
from catalog.queries.chat.prompts import prompts
from catalog.queries.chat.targets import as_they_are_now, chat_models
from catalog.queries.chat.tokens import with_marks
from catalog.queries.data.trainers import trainer_of
from catalog.queries.targets.paths import Target
from catalog.records import Prompt
from catalog.sources.datasets import found_shards


class RowQuestion(NamedTuple):
    dataset: Any
    number: int
    options: DataOptions
    template: str | None
    variables: Mapping[str, Any]
    wants_tokens: bool


def _row(question: RowQuestion, asked: Conversation) -> DataRow:
    """Return a row, counted from 1 through all the shards, with the variables of `asked`."""
    number, field, before = question.number, question.options.field, 0
    check_numbers(least=1, row=number)
    if question.dataset is None:
        raise UsageError("--row picks a row of a dataset. Give its file.")
    with found_shards([question.dataset]) as shards:
        for shard in shards:
            with open_rows(shard, field) as rows:
                for row in rows:
                    if (before := before + 1) < number:
                        continue
                    if row.problem:
                        raise SourceError(
                            printable(f"{shard.name}: row {row.number}: {row.problem}.")
                        )
                    return changed(row, samples=tuple(_with(asked, s) for s in row.samples))
    name = "The dataset" if shards[1:] else shards[0].name
    raise UsageError(
        printable(f"{name} has {counted(before, 'row')}, so there is no row {number}.")
    )


def _with(asked: Conversation, sample: Any) -> Any:
    if not isinstance(sample, Chat):
        return sample
    variables = {**sample.conversation.variables, **asked.variables}
    return changed(sample, conversation=changed(sample.conversation, variables=variables))


def prompts_of_row(
    catalog: CatalogFile, splitter: Splitter, targets: Sequence[Target], question: RowQuestion
) -> list[Prompt]:
    """Return a prompt for each model, or two for a pair."""
    asked = conversation_from(None, question.variables, generation_prompt=False)
    row, options, template = _row(question, asked), question.options, question.template
    models, now = chat_models(catalog, targets), datetime.now()
    # Only ids can show a cut, a trained span, or a row that has no text.
    is_about_ids = options.max_length or options.response_template
    files: list[Splittable] = []
    if question.wants_tokens or is_about_ids or isinstance(row.samples[0], Ids):
        models, files = as_they_are_now(catalog, models)
    trainers = [trainer_of(model, options, now, asked, template) for model in models]
    sides: list[list[Prompt]] = []
    for sample, side in zip(row.samples, _sides(row), strict=True):
        if isinstance(sample, Chat):
            found = [each.prompt for each in prompts(models, sample.conversation, template, now)]
        else:
            found = list(map(partial(_of_text, sample), models, trainers))
        sides.append([replace(prompt, side=side) for prompt in found])
    by_model = [list(own) for own in zip(*sides, strict=True)]
    if files:
        wanted = [at for at, own in enumerate(by_model) if not all(p.problem for p in own)]
        work_of = cache(lambda trainer: partial(_fed, row, trainer))
        works: list[Work] = [work_of(trainers[at]) for at in wanted]
        outcomes = splitter.run([files[at] for at in wanted], works)
        for at, outcome in zip(wanted, outcomes, strict=True):
            results = outcome.answer.result or [outcome.answer.problem] * len(row.samples)
            own = (replace(p, files_changed=outcome.model.changed) for p in by_model[at])
            by_model[at] = list(map(partial(_with_ids, options.max_length), own, results))
    return [prompt for own in by_model for prompt in own]


def _sides(row: DataRow) -> Sequence[Any]:
    return ("chosen", "rejected") if row.samples[1:] else (None,)


def _of_text(sample: Any, model: ChatModel, trainer: Trainer) -> Prompt:
    [draft] = drafts_of(trainer, [sample])
    text = None if isinstance(draft, Ids | RowProblem) else draft.whole.text
    is_longer = text is not None and text != sample.text
    note = "the eos at its end is appended, as TRL does" if is_longer else None
    return Prompt(model.name, text, None, stale=model.stale, note=note)


def _fed(row: DataRow, trainer: Trainer, ask: Ask, _: Advance) -> Answer:
    encoder, results = Encoder(ask), []
    [built] = feed(trainer, encoder, [row], drafts_of(trainer, row.samples))
    if built.problem:
        return Answer(encoder.version, problem=built.problem.cause)
    for fed in built.sequences:
        text = encoder.text(fed.ids) if fed.text is None else fed.text
        results.append((changed(fed, text=text), encoder.tokens(fed.ids)))
    return Answer(encoder.version, result=results)


def _with_ids(
    max_length: int | None, prompt: Prompt, result: tuple[Fed, tuple[str, ...]] | str
) -> Prompt:
    if prompt.problem:
        return prompt
    if isinstance(result, str):
        return replace(
            prompt, tokens_problem=result, problem=result if prompt.prompt is None else None
        )
    fed, tokens = result
    kept = fed.ids[:max_length]
    prompt = replace(prompt, prompt=fed.text, tokens_cut=len(fed.ids) - len(kept))
    return with_marks(prompt, kept, tokens[:max_length], fed.trained, fed.trained_by)
