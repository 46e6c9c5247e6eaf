"""Groups candidates into batches. Each batch is one task for a worker, and one transaction."""

from collections.abc import Iterable, Iterator

from catalog.core.candidate import Candidate
from catalog.sources.remote import is_in_this_process, is_remote

# With larger batches, workers more often decode the same vocabulary before it is stored.
BATCH_BYTES = 8_000_000
# The fixed cost of reading a model, as a number of bytes that would take as long.
_EACH_MODEL = 32_000
_LARGEST_HEADER = 8_000_000
# The remote models of a batch are fetched together, so a batch holds this many times more.
_REMOTE_ROOM = 8


def work_in(candidate: Candidate) -> int:
    """Estimate the cost of reading a candidate, in bytes."""
    if is_in_this_process(candidate.path):
        return 0
    return _EACH_MODEL + _bytes_in(candidate) // (_REMOTE_ROOM if is_remote(candidate.path) else 1)


def _bytes_in(candidate: Candidate) -> int:
    if candidate.layout == "gguf":
        return min(candidate.files[0].size, _LARGEST_HEADER)
    return sum(file.size for file in candidate.files if not file.name.endswith(".safetensors"))


def in_batches(candidates: Iterable[Candidate]) -> Iterator[list[Candidate]]:
    batch: list[Candidate] = []
    # The first batch is small, so that the writer has something to do sooner.
    work = BATCH_BYTES * 3 // 4
    for candidate in candidates:
        batch.append(candidate)
        work += work_in(candidate)
        if work >= BATCH_BYTES:
            yield batch
            batch, work = [], 0
    if batch:
        yield batch
