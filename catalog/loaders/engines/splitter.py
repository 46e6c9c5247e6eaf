"""Runs each distinct tokenizer once, in a worker, and gives its answer to all its models."""

import os
import pickle
import shutil
import tempfile
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from catalog.core.text import printable
from catalog.core.workers.cores import usable_cores
from catalog.core.workers.pool import Pending, Pool
from catalog.core.workers.worker import Worker
from catalog.errors import CatalogError, UsageError
from catalog.loaders.engines.backends import ENGINES
from catalog.loaders.engines.encoder import Ask
from catalog.loaders.engines.messages import (
    Answer,
    CannotSplit,
    Load,
    ReadModelConfig,
    Request,
    Split,
    SplitTexts,
    Task,
)
from catalog.loaders.engines.model import Splittable
from catalog.loaders.engines.plan import Opening, Planner, engines_for
from catalog.records import EngineChoice, EngineName
from catalog.sources import FileChanged, open_file

_MOST_JOBS = 8
_SECONDS = 60.0

Advance = Callable[[int], None]
Work = Callable[[Ask, Advance], Answer]
"""What is done with one loaded tokenizer. It may raise CannotSplit."""


class Outcome(NamedTuple):
    """What one engine made of one model."""

    model: Splittable
    engine: EngineName
    answer: Answer

    def split(self, index: int) -> Split:
        """Return the split of the text at this index, or the model's problem if it has one."""
        problem = self.answer.problem
        return Split(problem=problem) if problem else self.answer.splits[index]


class _Job(NamedTuple):
    place: int
    model: Splittable
    engine: EngineName
    opening: Opening
    work: Work


class _Meter:
    """Adds up the progress of works that run on several threads."""

    def __init__(self, size: int, runs: int, progress: Callable[[int, int], None]) -> None:
        self._size, self._done, self._total = size, 0, size * runs
        self._progress, self._lock = progress, threading.Lock()
        self.is_wanted = True
        """False once the caller has stopped waiting. The works then end at their next step."""
        self._add(0)

    def measured(self, work: Work, ask: Ask) -> Answer:
        left = self._size

        def advance(more: int) -> None:
            nonlocal left
            if not self.is_wanted:
                raise CancelledError
            left -= more
            if more:
                self._add(more)

        try:
            advance(0)
            answer = work(ask, advance)
        except CannotSplit as error:
            answer = Answer(problem=str(error))
        if left > 0:
            self._add(left)
        return answer

    def _add(self, more: int) -> None:
        with self._lock:
            self._done = min(self._done + more, self._total)
            self._progress(self._done, self._total)


class Splitter:
    """Splits text in worker processes, which keep their tokenizers until it is closed.

    Threads may share a Splitter. Its methods take as `engine` an engine's name, `all` for each
    engine that can read the model, or None for the model's usual engine.
    """

    def __init__(self, scratch_parent: str | None = None) -> None:
        self._scratch_parent = scratch_parent
        self._lock = threading.Lock()
        self._started: tuple[Pool, str] | None = None
        self._warming: Pending[None] | None = None
        self._users = 0
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)

    def close(self) -> None:
        with self._lock:
            self._started = self._warming = None
            self._resources.close()

    def warm_up(self, targets: object) -> None:
        """Have a worker import transformers now, while this process reads the models' files."""
        named = targets if isinstance(targets, list | tuple) else [targets]
        paths = (os.fspath(each) if isinstance(each, os.PathLike) else each for each in named)
        are_gguf = named and all(isinstance(p, str) and p.lower().endswith(".gguf") for p in paths)
        if not (are_gguf or ENGINES["transformers"].why_missing()):
            with self._running() as (pool, _):
                self._warming = pool.submit(lambda worker: worker.tell(pickle.dumps(None)))

    def split(
        self,
        models: Sequence[Splittable],
        texts: Sequence[str],
        engine: EngineChoice | None = None,
        special: bool = True,
        timeout: float | None = None,
        with_offsets: bool = False,
    ) -> list[Outcome]:
        """Split the texts with each model, in order. If one text crashes a model, all fail."""

        def work(ask: Ask, _: Advance) -> Answer:
            return ask(SplitTexts(texts, special, with_offsets))

        return self.run(models, [work] * len(models), engine, timeout)

    def run(
        self,
        models: Sequence[Splittable],
        works: Sequence[Work],
        engine: EngineChoice | None = None,
        timeout: float | None = None,
        size: int = 0,
        progress: Callable[[int, int], None] | None = None,
    ) -> list[Outcome]:
        """Do each model's work. Equal works are done once for the models that share a tokenizer.

        A work tells how much of `size` it has done, and `progress` gets the sum and the total.
        """
        outcomes, groups = _plan(models, works, engine)
        runs = sum(len({job.work for job in jobs}) for jobs in groups)
        meter = _Meter(size, runs, progress or (lambda done, total: None))
        with self._running() as (pool, scratch):
            warming, self._warming = self._warming, None
            if warming:  # Until that worker is handed back, a second one would be started.
                warming.result()
            answer_group = partial(_answer_group, meter, timeout or _SECONDS, scratch)
            futures = [pool.submit(partial(answer_group, jobs)) for jobs in groups]
            try:
                for jobs, future in zip(groups, futures, strict=True):
                    for job, answer in zip(jobs, future.result(), strict=True):
                        outcomes[job.place] = Outcome(job.model, job.engine, answer)
            finally:
                meter.is_wanted = False
        return outcomes

    @contextmanager
    def _running(self) -> Iterator[tuple[Pool, str]]:
        with self._lock:
            if self._started is None:
                scratch = self._resources.enter_context(scratch_folder(self._scratch_parent))
                jobs = min(usable_cores(), _MOST_JOBS)
                pool = Pool("catalog.loaders.engines.worker", jobs=jobs, quiet=True)
                self._resources.callback(pool.stop)
                self._started = pool, scratch
            started = self._started
            self._users += 1
        try:
            yield started
        except BaseException as error:
            # After Ctrl-C no work may go on, but one thread's error must not end another's work.
            if self._users == 1 or not isinstance(error, Exception):
                self.close()
            raise
        finally:
            with self._lock:
                self._users -= 1


@contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[str]:
    try:
        folder = tempfile.mkdtemp(prefix="tokcat-", dir=parent)
    except OSError as error:
        cause = f"A temporary folder cannot be made: {error.strerror}. Name another in TMPDIR."
        raise CatalogError(printable(cause)) from error
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _plan(
    models: Sequence[Splittable], works: Sequence[Work], asked: EngineChoice | None
) -> tuple[list[Outcome], list[list[_Job]]]:
    """Return an outcome for each model and engine, with any known problem, and the jobs by
    tokenizer.
    """
    wanted = [
        (model, work, engine)
        for model, work in zip(models, works, strict=True)
        for engine in engines_for(model, asked)
    ]
    missing = {engine: ENGINES[engine].why_missing() for engine in sorted({e for *_, e in wanted})}
    if missing and all(missing.values()):
        raise UsageError("\n".join(filter(None, missing.values())))
    planner = Planner()
    outcomes: list[Outcome] = []
    groups: defaultdict[str, list[_Job]] = defaultdict(list)
    for place, (model, work, engine) in enumerate(wanted):
        problem = missing[engine]
        try:
            opening = planner.opening(model, engine)
            if not problem:
                groups[opening.key].append(_Job(place, model, engine, opening, work))
        except CannotSplit as error:
            problem = str(error)
        outcomes.append(Outcome(model, engine, Answer(problem=problem)))
    return outcomes, list(groups.values())


def _answer_group(
    meter: _Meter, seconds: float, scratch: str, jobs: Sequence[_Job], worker: Worker
) -> list[Answer]:
    """Run the jobs that share a tokenizer, so that each gets the answer that it would get alone."""
    loads: dict[str, Load] = {}
    answers: dict[tuple[str, Work], Answer] = {}

    def answer_to(job: _Job) -> Answer:
        config = job.opening.model_config
        if config not in loads:
            try:
                load = _load(job, scratch)
            except CannotSplit as error:
                return Answer(problem=str(error))
            if config and (
                len(jobs) == 1 or _ask(worker, load, seconds, ReadModelConfig()).problem
            ):
                # Only loading this very folder tells whether its config.json is in the way.
                load = replace(load, key=load.key + config)
            loads[config] = load
        load = loads[config]
        if (load.key, job.work) not in answers:
            ask = partial(_ask, worker, load, seconds)
            answers[load.key, job.work] = meter.measured(job.work, ask)
        return answers[load.key, job.work]

    return [answer_to(job) for job in jobs]


def _ask(worker: Worker, load: Load, seconds: float, task: Task) -> Answer:
    start = time.monotonic()
    if answer := worker.ask(pickle.dumps(Request(load, task, seconds))):
        return pickle.loads(answer)  # type: ignore[no-any-return]
    if time.monotonic() - start >= seconds:
        return Answer(problem=f"{load.engine} gave no answer in {seconds:g} seconds")
    return Answer(problem=f"{load.engine} crashed, or ran out of memory")


def _load(job: _Job, scratch: str) -> Load:
    """Tell the worker what to open, after copying files that are not in a folder of their own."""
    opening, folder, path = job.opening, scratch, job.opening.path
    if opening.copies:
        folder = os.path.join(scratch, f"{opening.key[:32]}-{opening.model_config[:32]}")
        if not os.path.isdir(folder):
            _copy(opening, folder)
        if job.engine == "tokenizers":
            path = os.path.join(path, "tokenizer.json")
    return Load(job.engine, opening.key, folder, path, job.model.base_size, job.model.spelling)


def _copy(opening: Opening, folder: str) -> None:
    """Make the folder of copies in one rename, because another thread may want the same folder."""
    draft = tempfile.mkdtemp(dir=os.path.dirname(folder))
    os.makedirs(os.path.join(draft, opening.path))
    for file in opening.copies:
        target = os.path.join(draft, opening.path, file.usual_name or file.name)
        try:
            with open_file(file) as source, open(target, "wb") as copy:
                shutil.copyfileobj(source, copy, 2**24)
        except (OSError, FileChanged, CatalogError) as error:
            raise CannotSplit(f"{file.usual_name} cannot be read: {error}") from error
    try:
        os.rename(draft, folder)
    except OSError:
        shutil.rmtree(draft)
