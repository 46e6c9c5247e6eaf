"""The process in which engines run. It keeps the tokenizers that it used last."""

import faulthandler
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import compress

from catalog.core.text import printable
from catalog.core.workers.pipe import given_end
from catalog.loaders.engines.backends import ENGINES, auto_tokenizer
from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.messages import (
    Answer,
    CannotSplit,
    CountPassages,
    Decoded,
    DecodeIds,
    Load,
    ReadModelConfig,
    Request,
    Split,
    SplitTexts,
)
from catalog.loaders.engines.offsets import ids_and_offsets, pieces_of
from catalog.loaders.engines.rows import answer_about_rows
from catalog.loaders.engines.tally import tally

# A loaded token takes about a kilobyte.
_TOKENS_KEPT = 500_000
_LEAST_TOKENS = 20_000
_MOST_MEMORY = 4 * 2**30
_LONGEST_CAUSE = 300
_ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    # Transformer-XL's class unpickles its vocabulary if this is true.
    "TRUST_REMOTE_CODE": "False",
    # tiktoken would remember a file by its path, whatever it holds now.
    "TIKTOKEN_CACHE_DIR": "",
    "OMP_NUM_THREADS": "1",
    "GGML_NO_BACKTRACE": "1",
}
_recent: dict[str, tuple[Loaded, int]] = {}


def serve() -> None:
    """Answer requests until the input ends, as it does however the parent dies."""
    parent = given_end()
    _confine()
    # Importing and encoding make many objects and few cycles, so looking for cycles often is waste.
    gc.set_threshold(200_000)
    try:
        while True:
            request: Request | None = parent.recv()
            if request is None:
                with suppress(Exception):  # The first real request reports it.
                    auto_tokenizer.warm_up()
                continue
            # This ends even a loop in an engine's own code, and even with the parent gone.
            faulthandler.dump_traceback_later(request.seconds, exit=True)
            answer = _answer(request)
            faulthandler.cancel_dump_traceback_later()
            parent.send(answer)
    except (EOFError, OSError):
        os._exit(0)


def _confine() -> None:
    os.environ.update(_ENVIRONMENT)
    # transformers quotes this address, password and all, when it does not find a file.
    os.environ.pop("HF_ENDPOINT", None)
    # No tokenizer needs these, and transformers would spend seconds on importing them.
    sys.modules.update(dict.fromkeys(("torch", "tensorflow", "jax")))  # type: ignore[arg-type]
    sys.addaudithook(_refuse_network)
    if sys.platform != "win32":
        import resource

        # Some vocabularies make llama.cpp fill memory without end. A lower limit is left alone.
        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, _MOST_MEMORY)):
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))


def _refuse_network(event: str, _: object) -> None:
    """Block all connections, because a config can give an address in place of a file's name."""
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise PermissionError("an engine may not use the network")


def _answer(request: Request) -> Answer:
    load, task, version = request.load, request.task, None
    # A panic in Rust is a BaseException, and not an Exception.
    try:
        version = ENGINES[load.engine].version()
        if isinstance(task, ReadModelConfig):
            os.chdir(load.folder)
            auto_tokenizer.read_model_config(load)
            return Answer(version)
        tokenizer = _loaded(load, 0 if isinstance(task, CountPassages) else _TOKENS_KEPT)
    except BaseException as error:
        return Answer(version, problem=_problem(load, "cannot load it", error))
    if isinstance(task, SplitTexts):
        return Answer(version, [_split(load, tokenizer, text, task) for text in task.texts])
    failure = "cannot decode the ids" if isinstance(task, DecodeIds) else "cannot encode the text"
    explain = partial(_problem, load, failure)
    try:
        if isinstance(task, DecodeIds):
            return Answer(version, result=_decoded(tokenizer, task.ids))
        if isinstance(task, CountPassages):
            return Answer(version, result=tally(tokenizer, task.passages))
        return Answer(version, result=answer_about_rows(tokenizer, task, explain))
    except BaseException as error:
        return Answer(version, problem=explain(error))


def _loaded(load: Load, tokens_kept: int) -> Loaded:
    if load.key not in _recent:
        size = max(load.base_size or 0, _LEAST_TOKENS)
        while _recent and size + sum(kept for _, kept in _recent.values()) > tokens_kept:
            del _recent[next(iter(_recent))]
            gc.collect()
        os.chdir(load.folder)
        made = ENGINES[load.engine].load(load)
        _recent[load.key] = made._replace(token=cache(made.token)), size
    _recent[load.key] = _recent.pop(load.key)
    return _recent[load.key][0]


def _split(load: Load, tokenizer: Loaded, text: str, task: SplitTexts) -> Split:
    try:
        if task.with_offsets:
            ids, offsets = ids_and_offsets(tokenizer, text, task.special)
        else:
            ids, offsets = tokenizer.encode([text], task.special)[0], None
        tokens = tuple(map(tokenizer.token, ids))
        return Split(tuple(ids), tokens, pieces_of(tokenizer, ids), offsets)
    except BaseException as error:
        return Split(problem=_problem(load, "cannot encode the text", error))


def _decoded(tokenizer: Loaded, ids: Sequence[int]) -> Decoded:
    tokens = tuple(tokenizer.token(id_) or None for id_ in ids)
    text = tokenizer.decode(list(compress(ids, tokens)))
    return Decoded(text, tokens, frozenset(ids) & frozenset(tokenizer.special_ids()))


def _problem(load: Load, failure: str, error: BaseException) -> str:
    if isinstance(error, CannotSplit):
        return str(error)
    cause = str(error)
    if load.engine == "transformers" and os.path.isabs(load.path):
        # Models with the same files share this answer, so it must not name the path of one.
        cause = cause.replace(load.path, ".")
    cause = " ".join(cause.split())
    if "trust_remote_code" in cause:
        return "the tokenizer is custom code"
    if isinstance(error, LookupError) or not cause:
        cause = f"{type(error).__name__} {cause}".strip()
    if len(cause) > _LONGEST_CAUSE:
        cause = cause[:_LONGEST_CAUSE] + "…"
    return printable(f"{load.engine} {failure}: {cause}")
