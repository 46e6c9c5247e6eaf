"""Takes each model once over the rows of some shards, here or on an executor."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from catalog.core.choices import EngineChoice
from catalog.core.dataset import Shape
from catalog.core.limits import MEGABYTE
from catalog.core.workers.cores import jobs_by_default
from catalog.core.workers.executors import Executors
from catalog.errors import SourceError
from catalog.formats.datasets import open_rows
from catalog.loaders.engines.model import Splittable
from catalog.loaders.engines.splitter import Outcome, Splitter, scratch_folder
from catalog.queries.data.batches import Pass, over_shards
from catalog.sources import is_remote
from catalog.sources.datasets import Shard
from catalog.sources.remote import is_in_this_process

Progress = Callable[[int, int | None], None]

_log = logging.getLogger(__name__)
# Each task loads its tokenizers anew, so small shards go together.
_TASK_BYTES = 4 * MEGABYTE
# A tokenizer that is written in Python can take a minute for a batch.
_SECONDS_FOR_A_BATCH = 300.0


class Reading(NamedTuple):
    shards: Sequence[Shard]
    field: str | None
    models: Sequence[Splittable]
    passes: Sequence[Pass]
    engine: EngineChoice | None = None
    timeout: float | None = None


def shape_of(shard: Shard, field: str | None) -> Shape:
    """Open a shard, so that one that is no dataset is refused before any row is tokenized."""
    with open_rows(shard, field) as rows:
        return rows.shape


def run_passes(
    reading: Reading, splitter: Splitter, executors: Executors, progress: Progress | None
) -> list[Outcome]:
    """Return an outcome for each model and engine. Its result has a summary for each shard."""
    tasks = [reading._replace(shards=shards) for shards in _in_tasks(reading.shards)]
    # Each process keeps about two cores busy with its tokenizer's threads.
    jobs = min(executors.jobs or jobs_by_default() // 2, len(tasks))
    only_here = next(filter(_is_only_here, reading.shards), None)
    if only_here and executors.is_given:
        _log.warning("No worker can reach %s, so all rows are read here.", only_here.name)
    if only_here or not (executors.is_given or jobs > 1):
        return _read(reading, splitter, progress)
    outcomes: list[Outcome] = []
    done, total = 0, _size(reading.shards)
    with ExitStack() as stack:
        # Ctrl-C kills our own processes, so they cannot be left to remove their folders.
        scratch = None if executors.is_given else stack.enter_context(scratch_folder())
        read = partial(_read_elsewhere, scratch)
        results = stack.enter_context(closing(executors.map(read, tasks, jobs=max(jobs, 1))))
        for task, later in zip(tasks, results, strict=True):
            outcomes = list(map(_joined, outcomes, later)) if outcomes else later
            done += _size(task.shards)
            if progress:
                progress(done, total)
    return outcomes


def _size(shards: Iterable[Shard]) -> int:
    return sum(shard.extent for shard in shards)


def _is_only_here(shard: Shard) -> bool:
    return not shard.has_path or is_in_this_process(shard.location)


def _in_tasks(shards: Sequence[Shard]) -> Iterator[list[Shard]]:
    task: list[Shard] = []
    size = 0
    for shard in shards:
        task.append(shard)
        if (size := size + (shard.size or _TASK_BYTES)) >= _TASK_BYTES:
            yield task
            task, size = [], 0
    if task:
        yield task


def _joined(earlier: Outcome, later: Outcome) -> Outcome:
    if earlier.answer.problem or later.answer.problem:
        return earlier if earlier.answer.problem else later
    earlier.answer.result.extend(later.answer.result)
    return earlier


def _read_elsewhere(scratch: str | None, reading: Reading) -> list[Outcome]:
    paths = (model.candidate.path for model in reading.models if model.candidate)
    if missing := next((p for p in paths if not (is_remote(p) or os.path.exists(p))), None):
        raise SourceError(f"{missing}: there is no such model here.")
    with closing(Splitter(scratch)) as splitter:
        outcomes = _read(reading, splitter, None)
    # Models that were read together share one list, and each is to be extended on its own.
    answers = (replace(each.answer, result=list(each.answer.result or ())) for each in outcomes)
    return [each._replace(answer=answer) for each, answer in zip(outcomes, answers, strict=True)]


def _read(reading: Reading, splitter: Splitter, progress: Progress | None) -> list[Outcome]:
    work_of = {
        each: partial(over_shards, reading.shards, reading.field, each)
        for each in set(reading.passes)
    }
    works = [work_of[each] for each in reading.passes]
    size, timeout = _size(reading.shards), reading.timeout or _SECONDS_FOR_A_BATCH
    return splitter.run(reading.models, works, reading.engine, timeout, size, progress)
