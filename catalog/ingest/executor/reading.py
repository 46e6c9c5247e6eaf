"""The task that an executor's worker runs, and the answer that it sends back.

Such a worker cannot open the catalog. Vocabularies and merge lists are nearly all of a result's
bytes, so the task lists those that the writer has, and the answer only names them.
"""

import errno
import io
import os
import pickle
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from catalog.core.candidate import Candidate, SourceFile
from catalog.core.decoding import Decoded
from catalog.core.vocabulary import Merges, Vocabulary
from catalog.db.packing import PackedModel
from catalog.ingest.results import BatchResult, Failed, Result
from catalog.ingest.worker import BatchReader

Part = Vocabulary | Merges
PartName = tuple[type[Part], str]
"""A part's class and its fingerprint."""

_this_thread = threading.local()


@dataclass(frozen=True)
class Task:
    batch: Sequence[Candidate]
    writer_has: set[int]
    """The short fingerprints of the parts to leave out of the answer."""


@dataclass(frozen=True)
class Answer:
    read_failures: dict[int, str]
    """What `read_failure` said of each model that it applies to, by index in the batch."""
    parts: dict[PartName, Part]
    """The parts that the writer lacked."""
    pickled_result: bytes
    """A BatchResult in which every part is replaced by its name."""

    def result(self, load_stored: Callable[[PartName], Part]) -> BatchResult:
        result: BatchResult = _PartUnpickler(self, load_stored).load()
        return result


def short_fingerprint(fingerprint: str) -> int:
    """Shorten a fingerprint, because each task lists them all. A collision costs only a retry."""
    return int(fingerprint[:7], 16)


def read_task(task: Task) -> Answer:
    if not hasattr(_this_thread, "reader"):
        _this_thread.reader = BatchReader()
    read: BatchResult = _this_thread.reader.read(task.batch)
    causes = map(read_failure, task.batch, read.results)
    failures = {at: cause for at, cause in enumerate(causes) if cause}
    results = [Failed(failures[at]) if at in failures else r for at, r in enumerate(read.results)]

    # What a spare file decodes to is not worth sending.
    used = {part for r in results if isinstance(r, PackedModel) for part in _parts_of(r)}
    decodes = {key: each for key, each in read.decodes.items() if used >= _parts_of(each)}
    pickler = _PartPickler(stream := io.BytesIO(), task.writer_has)
    pickler.dump(BatchResult(results, decodes))
    return Answer(failures, pickler.parts, stream.getvalue())


def read_failure(candidate: Candidate, result: Result) -> str | None:
    """Return a failure that may be due to this machine's mounts or credentials, not the model."""
    if isinstance(result, Failed):
        return result.cause
    for file, _ in result.files if isinstance(result, PackedModel) else ():
        if file.is_needed_but_unreadable and not file.sha256:
            return f"{file.name}: {file.problem}"
    return next(filter(None, map(_why_not_as_listed, candidate.files)), None)


def _why_not_as_listed(file: SourceFile) -> str | None:
    if not os.path.isabs(file.location):
        return None
    try:
        status = os.stat(file.location)
    except OSError as error:
        return f"{file.name}: {error.strerror}"
    if not os.access(file.location, os.R_OK):
        return f"{file.name}: {os.strerror(errno.EACCES)}"
    if status.st_size != file.size or file.modified not in (None, status.st_mtime_ns):
        return f"{file.name} is not the file that was listed"
    return None


def _parts_of(holder: PackedModel | Decoded) -> set[Part]:
    return {part for part in (holder.vocabulary, holder.merges) if part}


class _PartPickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, writer_has: set[int]) -> None:
        super().__init__(stream)
        self._writer_has = writer_has
        self.parts: dict[PartName, Part] = {}

    def persistent_id(self, value: object) -> PartName | None:
        if not isinstance(value, Part):
            return None
        name = type(value), value.fingerprint
        if short_fingerprint(value.fingerprint) not in self._writer_has:
            self.parts[name] = value
        return name


class _PartUnpickler(pickle.Unpickler):
    def __init__(self, answer: Answer, load_stored: Callable[[PartName], Part]) -> None:
        super().__init__(io.BytesIO(answer.pickled_result))
        self._parts = dict(answer.parts)
        self._load_stored = load_stored

    def persistent_load(self, name: PartName) -> Part:
        if name not in self._parts:
            self._parts[name] = self._load_stored(name)
        return self._parts[name]
