"""Reads batches of candidates, in this process or as a process of its own."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import msgspec

from catalog.checks.read_model import read_together
from catalog.core.candidate import Candidate
from catalog.core.decoding import Decoded
from catalog.core.model import Model
from catalog.core.workers.pipe import given_end
from catalog.db.decodes import find_decoded
from catalog.db.packing import PackedModel, pack
from catalog.errors import CatalogError
from catalog.formats.decode_cache import RecentDecodes
from catalog.formats.model_files import NotAModel, NotRead

_NICENESS = 10


class NoModel(msgspec.Struct, frozen=True):
    """The files are not a model, and need not be read again until they change."""

    cause: str


class Failed(msgspec.Struct, frozen=True):
    """The files could not be read, so the next ingest tries again."""

    cause: str

    @classmethod
    def by_a_bug(cls, error: Exception) -> "Failed":
        """Record an unexpected error, so that one model does not stop the whole ingest."""
        return cls(f"it failed with {error!r:.200}. This is a bug: please report it")


Result = PackedModel | NoModel | Failed


class BatchResult(msgspec.Struct, frozen=True):
    results: list[Result]
    decodes: dict[bytes, Decoded]


class BatchReader:
    def __init__(self, find_stored: Callable[[bytes], Decoded | None] | None = None) -> None:
        self._cache = RecentDecodes(find_stored)

    def read(self, batch: Sequence[Candidate]) -> BatchResult:
        results = list(map(self._result_of, read_together(batch, self._cache)))
        return BatchResult(results, self._cache.take_used())

    def _result_of(self, read: Model | Exception) -> Result:
        if isinstance(read, Exception):
            return _failure(read)
        try:
            return pack(read, self._cache.recent)
        except Exception as error:
            return _failure(error)


def _failure(error: Exception) -> NoModel | Failed:
    if isinstance(error, NotRead | CatalogError):
        return Failed(str(error))
    if isinstance(error, NotAModel):
        return NoModel(str(error))
    if isinstance(error, MemoryError):
        return Failed("there is not enough memory to read it")
    return Failed.by_a_bug(error)


def serve() -> None:
    """Answer batches until the pipe closes, which it does however the parent ends."""
    parent = given_end()
    if hasattr(os, "nice"):
        # There is only one writer, so it should never wait for a core while workers run ahead.
        os.nice(_NICENESS)
    reader = BatchReader(partial(find_decoded, Path(sys.argv[1])))
    # Parsing makes millions of objects and no cycles, so looking for cycles often is waste.
    gc.set_threshold(200_000)
    try:
        while True:
            parent.send(reader.read(parent.recv()))
    except (EOFError, OSError):
        # Leaving at once skips freeing the vocabularies one token at a time.
        os._exit(0)
