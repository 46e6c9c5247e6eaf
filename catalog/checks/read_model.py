"""Reads one model in three stages: parse its files, work out its facts, and run the rules."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice

from catalog.checks.registry import run_checks
from catalog.core.candidate import Candidate
from catalog.core.decoding import DecodeCache
from catalog.core.documents import File, ModelFiles
from catalog.core.model import FileFacts, Model
from catalog.core.recent import Recent
from catalog.formats.model_files import read_files, unreadable_files
from catalog.formats.settings import settings_of
from catalog.loaders.facts import ModelFacts
from catalog.loaders.resolve import resolve_each
from catalog.sources.remote import is_read_in_threads

_REMOTE_MODELS_AT_ONCE = 32
# Running one stage or rule for many models before the next keeps its code in the processor's
# caches.
_MODELS_IN_STEP = 125


def read_model(
    candidate: Candidate, cache: DecodeCache, edited: Mapping[str, bytes] | None = None
) -> Model:
    """Read and check a model. `edited` gives, by location, bytes to read in place of a file's."""
    return _models_of([read_files(candidate, cache, edited or {})], cache.recent)[0]


def read_together(
    candidates: Sequence[Candidate], cache: DecodeCache
) -> Iterator[Model | Exception]:
    """Yield for each candidate its model, or what `read_model` would raise."""
    with closing(_read_each(candidates, cache)) as reads:
        while step := list(islice(reads, _MODELS_IN_STEP)):
            models = iter(_check_each([f for f in step if isinstance(f, ModelFiles)], cache.recent))
            yield from (next(models) if isinstance(f, ModelFiles) else f for f in step)


def _read_each(
    candidates: Sequence[Candidate], cache: DecodeCache
) -> Generator[ModelFiles | Exception, None, None]:
    def read(candidate: Candidate) -> ModelFiles | Exception:
        try:
            return read_files(candidate, cache, {})
        except Exception as error:
            # The traceback would keep the bytes of the file until the whole step is done.
            return error.with_traceback(None)

    remote = [candidate for candidate in candidates if is_read_in_threads(candidate.path)]
    if len(remote) < 2:
        yield from map(read, candidates)
        return
    from multiprocessing.pool import ThreadPool

    # Threads fetch and parse the remote ones ahead, since that is mostly waiting.
    with ThreadPool(min(len(remote), _REMOTE_MODELS_AT_ONCE)) as pool:
        ahead = pool.imap(read, remote)
        yield from (next(ahead) if is_read_in_threads(c.path) else read(c) for c in candidates)


def _check_each(all_files: Sequence[ModelFiles], recent: Recent) -> Sequence[Model | Exception]:
    try:
        return _models_of(all_files, recent)
    except Exception as error:
        if len(all_files) == 1:
            return [error]
    # Trying each model alone tells which of them is the cause.
    return [_check_each([files], recent)[0] for files in all_files]


def unreadable_model(candidate: Candidate, reason: str) -> Model:
    """Return what is known of a model when, for one reason, none of its files can be used."""
    return _models_of([unreadable_files(candidate, reason)], Recent())[0]


def _models_of(all_files: Sequence[ModelFiles], recent: Recent) -> list[Model]:
    models = resolve_each(all_files, recent)
    return [
        Model(model.tokenizer, tuple(_facts_of(file, model) for file in model.files.files), found)
        for model, found in zip(models, run_checks(models), strict=True)
    ]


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
