"""What a worker that is not our own is asked, and how it answers. It has no catalog.

A vocabulary or a merge list is nearly all of a result's bytes, so it travels apart from the rest,
and only if the writer has no other way to come by it.
"""

import errno
import io
import os
import pickle
import socket
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import xxhash

from catalog.core.candidate import Candidate, SourceFile
from catalog.core.decoding import Decoded
from catalog.core.reader_version import reader_version
from catalog.core.vocabulary import Merges, Vocabulary
from catalog.db.packing import PackedModel
from catalog.ingest import worker
from catalog.ingest.worker import BatchReader, BatchResult, Failed, Result

Part = Vocabulary | Merges
# Whether it is a Vocabulary or Merges, and its fingerprint.
PartName = tuple[type[Part], str]
# Given a part's name, and the number of the errand whose answer was to carry it, if any.
FindPart = Callable[[PartName, int | None], Part]

_INGESTS_REMEMBERED = 8
_this_thread = threading.local()


@dataclass(frozen=True)
class Errand:
    ingest: str
    number: int
    batch: Sequence[Candidate]
    writer_has: set[int] | None
    """The marks of the parts to leave out. None asks for every part, even those sent before."""

    def sealed(self) -> bytes:
        """To unpickle this is to run the errand.

        An executor is thus handed only `pickle.loads` and bytes: a scheduler needs nothing
        installed, and a worker that lacks this module fails in its task and not before it.
        """
        return pickle.dumps(_Call(run, (release(), pickle.dumps(self))))


@dataclass(frozen=True)
class Answer:
    host: str
    doubts: dict[int, str]
    """By place in the batch, why a result may tell of the worker and not of the model."""
    parts: dict[PartName, Part]
    rest: bytes

    def open(self, find: FindPart) -> BatchResult:
        result: BatchResult = _Joiner(self.rest, find).load()
        return result


@cache
def release() -> str:
    """A digest of the code that reads and answers. Version numbers miss what lies between them."""
    code = (Path(module).read_bytes() for module in (__file__, worker.__file__))
    return xxhash.xxh3_64_hexdigest(b"".join([reader_version(), *code]))


def mark_of(fingerprint: str) -> int:
    """Short, because each errand lists them all. A clash costs only a second errand."""
    return int(fingerprint[:7], 16)


def run(writers_release: str, request: bytes) -> Answer | tuple[str, str]:
    """Every release must keep this name, these arguments and this way to refuse."""
    if writers_release != release():
        return socket.gethostname(), release()
    errand: Errand = pickle.loads(request)
    if not hasattr(_this_thread, "reader"):
        _this_thread.reader = BatchReader()
    read: BatchResult = _this_thread.reader.read(errand.batch)
    causes = map(doubt_about, errand.batch, read.results)
    doubts = {at: cause for at, cause in enumerate(causes) if cause}
    results = [Failed(doubts[at]) if at in doubts else r for at, r in enumerate(read.results)]

    # What a spare file decodes to is not worth sending.
    used = {part for r in results if isinstance(r, PackedModel) for part in _parts_of(r)}
    decodes = {
        key: decoded
        for key, decoded in read.decodes.items()
        if used >= _parts_of(decoded) and _carrier_of(key, errand) == errand.number
    }
    splitter = _Splitter(rest := io.BytesIO(), errand)
    splitter.dump(BatchResult(results, decodes))
    return Answer(socket.gethostname(), doubts, splitter.parts, rest.getvalue())


def doubt_about(candidate: Candidate, result: Result) -> str | None:
    """Why another machine, with other mounts or credentials, might read something else."""
    if isinstance(result, Failed):
        return result.cause
    for file, _ in result.files if isinstance(result, PackedModel) else ():
        if file.problem and not file.sha256 and not file.spare:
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


@lru_cache(_INGESTS_REMEMBERED)
def _sent_from_this_process(ingest: str) -> dict[PartName | bytes, int]:
    return {}


def _carrier_of(thing: PartName | bytes, errand: Errand) -> int:
    """The number of the errand whose answer holds it: the first here that needed it."""
    if errand.writer_has is None:
        return errand.number
    return _sent_from_this_process(errand.ingest).setdefault(thing, errand.number)


@dataclass(frozen=True)
class _Call:
    function: Callable[..., object]
    arguments: tuple[object, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


class _Splitter(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, errand: Errand) -> None:
        super().__init__(stream)
        self._errand = errand
        self.parts: dict[PartName, Part] = {}

    def persistent_id(self, value: object) -> tuple[PartName, int | None] | None:
        if not isinstance(value, Part):
            return None
        name = type(value), value.fingerprint
        if mark_of(value.fingerprint) in (self._errand.writer_has or ()):
            return name, None
        if (carrier := _carrier_of(name, self._errand)) == self._errand.number:
            self.parts[name] = value
        return name, carrier


class _Joiner(pickle.Unpickler):
    def __init__(self, data: bytes, find: FindPart) -> None:
        super().__init__(io.BytesIO(data))
        self._find = find
        self._found: dict[PartName, Part] = {}

    def persistent_load(self, reference: tuple[PartName, int | None]) -> Part:
        name, carrier = reference
        if name not in self._found:
            self._found[name] = self._find(name, carrier)
        return self._found[name]
