"""Reads batches of candidates, in this process or as a process of its own."""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from catalog.checks.read_model import read_together
from catalog.core.candidate import Candidate
from catalog.core.memory import tune_memory
from catalog.core.model import Model
from catalog.core.workers.pipe import given_end
from catalog.db.decodes import StoredDecodes
from catalog.db.packing import pack
from catalog.errors import CatalogError
from catalog.formats.decode_cache import RecentDecodes
from catalog.formats.model_files import NotAModel, NotRead
from catalog.ingest.results import BatchResult, Failed, NoModel, Result

_NICENESS = 10


class BatchReader:
    def __init__(self, catalog: Path | None = None) -> None:
        """Given a catalog, the reader reuses what is already decoded there."""
        self._stored = StoredDecodes(catalog) if catalog else None
        self._cache = RecentDecodes(self._stored.find if self._stored else None)

    def read(self, batch: Sequence[Candidate]) -> BatchResult:
        with self._stored or nullcontext():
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
    reader = BatchReader(Path(sys.argv[1]))
    tune_memory()
    try:
        while True:
            parent.send(reader.read(parent.recv()))
    except (EOFError, OSError):
        # Leaving at once skips freeing the vocabularies one token at a time.
        os._exit(0)
