"""Reads one model in three stages: parse its files, work out its facts, and run the rules."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from catalog.checks.registry import run_checks
from catalog.core.candidate import Candidate
from catalog.core.decoding import DecodeCache
from catalog.core.documents import File, ModelFiles
from catalog.core.model import FileFacts, Model
from catalog.formats.model_files import read_files, unreadable_files
from catalog.formats.settings import settings_of
from catalog.loaders.facts import ModelFacts
from catalog.loaders.resolve import resolve
from catalog.sources.remote import is_read_in_threads

_REMOTE_MODELS_AT_ONCE = 32


def read_model(
    candidate: Candidate, cache: DecodeCache, edited: Mapping[str, bytes] | None = None
) -> Model:
    """Read and check a model. `edited` gives, by location, bytes to read in place of a file's."""
    return _model_of(read_files(candidate, cache, edited or {}))


@contextmanager
def read_together(
    candidates: Sequence[Candidate], cache: DecodeCache
) -> Iterator[Iterator[Callable[[], Model]]]:
    """Give for each candidate a function that returns its model, or raises as `read_model` does.

    Threads fetch and parse the remote ones ahead, since that is mostly waiting.
    """
    remote = sum(is_read_in_threads(candidate.path) for candidate in candidates)
    if remote < 2:
        yield (partial(read_model, candidate, cache) for candidate in candidates)
        return
    from multiprocessing.pool import ThreadPool

    with ThreadPool(min(remote, _REMOTE_MODELS_AT_ONCE)) as pool:

        def start(candidate: Candidate) -> Callable[[], Model]:
            if not is_read_in_threads(candidate.path):
                return partial(read_model, candidate, cache)
            files = pool.apply_async(read_files, (candidate, cache, {}))
            return lambda: _model_of(files.get())

        # Each is dropped once it is handed over, and its files with it.
        started = [start(candidate) for candidate in candidates]
        yield (started.pop(0) for _ in candidates)


def unreadable_model(candidate: Candidate, reason: str) -> Model:
    """Return what is known of a model when, for one reason, none of its files can be used."""
    return _model_of(unreadable_files(candidate, reason))


def _model_of(files: ModelFiles) -> Model:
    model = resolve(files)
    facts = tuple(_facts_of(file, model) for file in files.files)
    return Model(model.tokenizer, facts, run_checks(model))


def _facts_of(file: File, model: ModelFacts) -> FileFacts:
    repairs = file.document.repairs if file.document else ()
    return FileFacts(
        name=file.name,
        kind=file.kind,
        size=file.size,
        sha256=file.sha256,
        repairs=", ".join(repairs) or None,
        problem=file.problem,
        spare=model.uses[file.name] != "loaded",
        settings=settings_of(file, model.tokenizer),
    )
