"""Counts the tokens that some text files, or the rows of some datasets, cost in each model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from catalog.core.choices import EngineChoice
from catalog.core.data_options import DataOptions
from catalog.core.dataset import Shape
from catalog.core.text import printable
from catalog.core.workers.executors import Executors
from catalog.errors import CatalogError, SourceError, UsageError
from catalog.formats.datasets import is_dataset
from catalog.formats.datasets.forms import is_copy_of_rows
from catalog.loaders.engines.encoder import Ask
from catalog.loaders.engines.messages import Answer, CountPassages, Tally
from catalog.loaders.engines.passages import blocks
from catalog.loaders.engines.splitter import Advance, Outcome, Splitter
from catalog.loaders.training.trainer import Trainer
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.chat.targets import as_they_are_now, chat_models
from catalog.queries.data.count import CountedRows, CountPass
from catalog.queries.data.passes import Progress, Reading, run_passes, shape_of
from catalog.queries.data.trainers import trainer_of
from catalog.queries.splittable import models_to_split
from catalog.queries.targets.paths import Target
from catalog.records import Count
from catalog.results import Listing
from catalog.sources.datasets import Shard, found_shards
from catalog.sources.datasets.finding import distinct

_HARMLESS_LOSS = 0.001
_BARS = 10


class Counting(NamedTuple):
    catalog: CatalogFile
    splitter: Splitter
    executors: Executors
    targets: Sequence[Target]
    engine: EngineChoice | None
    timeout: float | None
    progress: Progress | None


def count(how: Counting, files: Sequence[Any], options: DataOptions, plain: bool) -> Listing[Count]:
    with found_shards(files, keeps_repeats=True) as shards:
        is_read_as_rows = [not plain and (bool(options.field) or is_dataset(s)) for s in shards]
        if all(is_read_as_rows):
            found = _of_rows(how, distinct(shards), options)
        elif any(is_read_as_rows):
            data, text = (shards[is_read_as_rows.index(kind)].name for kind in (True, False))
            cause = f"{data} is a dataset, and {text} is plain text."
            raise UsageError(printable(f"{cause} Count them apart, or all as text with --plain."))
        elif any(shard.rows is not None for shard in shards):
            raise UsageError("Only a file can be counted as plain text.")
        else:
            options.refuse_without("rows, and these files are counted as plain text")
            how.executors.refuse_without("rows, and these files are counted as plain text")
            found = _of_text(how, shards)
    return Listing(sorted(found, key=_rank), of=Count)


def _of_text(how: Counting, files: Sequence[Shard]) -> list[Count]:
    models = models_to_split(how.catalog, how.targets)
    # This also refuses a file that is not text, before any engine starts.
    size = sum(block.size for block in blocks(files))
    works = [partial(_count_passages, files)] * len(models)
    outcomes = how.splitter.run(models, works, how.engine, how.timeout, size, how.progress)
    return [_count_of(outcome, outcome.answer.result or Tally(), size) for outcome in outcomes]


def _count_passages(files: Sequence[Shard], ask: Ask, advance: Advance) -> Answer:
    answer, tally = Answer(), Tally()
    for block in blocks(files):
        if (answer := ask(CountPassages(block.passages))).problem:
            return answer
        tally = tally.plus(answer.result)
        advance(block.size)
    return Answer(answer.version, result=tally)


def _shape(shard: Shard, field: str | None) -> Shape:
    try:
        return shape_of(shard, field)
    except (SourceError, UsageError) as error:
        if field is None and _is_text(shard):
            raise type(error)(f"{error} To count the file as text, add --plain.") from error
        raise


def _is_text(shard: Shard) -> bool:
    with suppress(CatalogError):
        return shard.rows is None and not is_copy_of_rows(shard) and any(blocks([shard]))
    return False


def _of_rows(how: Counting, shards: Sequence[Shard], options: DataOptions) -> list[Count]:
    shapes = {_shape(shard, options.field) for shard in shards}
    has_chats, now = not shapes <= {"text", "tokenized"}, datetime.now()
    models, files = as_they_are_now(how.catalog, chat_models(how.catalog, how.targets))
    # What a count does not use is left out, so that more models are counted together.
    trainers = (trainer_of(model, DataOptions(), now) for model in models)
    templates = ((t.plain, t.for_tools) if has_chats else ("", "") for t in trainers)
    passes = [CountPass(Trainer(plain=a, for_tools=b, now=now)) for a, b in templates]
    reading = Reading(shards, options.field, files, passes, how.engine, how.timeout)
    outcomes = run_passes(reading, how.splitter, how.executors, how.progress)
    return [_count_of_rows(outcome, shards, options.max_length) for outcome in outcomes]


def _count_of_rows(outcome: Outcome, shards: Sequence[Shard], max_length: int | None) -> Count:
    whole, why_left_out = CountedRows(), None
    for shard, counted in zip(shards, outcome.answer.result or (), strict=False):
        whole.add(counted)
        if counted.first_left_out and not why_left_out:
            number, problem = counted.first_left_out
            why_left_out = printable(f"{shard.name}, row {number}: {problem.cause}")
    lengths = whole.lengths
    if not lengths:
        problem = whole.first_left_out[1] if whole.first_left_out else None
        cause = problem.cause if problem and problem.kind == "not built" else why_left_out
        answer = Answer(outcome.answer.version, problem=outcome.answer.problem or cause)
        return _count_of(outcome._replace(answer=answer), Tally(), 0)
    return replace(
        _count_of(outcome, whole.tally, whole.bytes),
        rows=lengths.total(),
        median=lengths.percentile(50),
        p95=lengths.percentile(95),
        p99=lengths.percentile(99),
        longest=max(lengths),
        max_length=max_length,
        rows_over=None if max_length is None else lengths.over(max_length),
        histogram=lengths.histogram(_BARS),
        rows_left_out=whole.left_out,
        why_left_out=why_left_out,
    )


def _count_of(outcome: Outcome, tally: Tally, size: int) -> Count:
    model, engine, answer = outcome
    known, has_text = answer.problem is None, bool(size and tally.tokens)
    lost_share = min(max(tally.lost_bytes, 0) / size, 1.0) if known and size else None
    return Count(
        model=model.name,
        engine=engine,
        engine_version=answer.version,
        tokens=tally.tokens if known else None,
        bytes=size,
        bytes_per_token=size / tally.tokens if has_text else None,
        unknown_share=max(tally.unknown, 0) / tally.tokens if has_text else None,
        lost_share=lost_share,
        drops_text=(lost_share or 0) > _HARMLESS_LOSS if known else None,
        problem=answer.problem,
        files_changed=model.changed,
    )


def _rank(count: Count) -> tuple[bool, int, bool, float]:
    """Rank models that drop rows or text after the others. A dropped byte counts as a token."""
    lost = (count.lost_share or 0) * count.bytes if count.drops_text else 0
    cost = (count.tokens or 0) + lost
    return count.tokens is None, count.rows_left_out or 0, bool(count.drops_text), cost
