"""A model's files as they would be after some edits. Nothing here writes."""

import hashlib
import io
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from catalog.checks.fix import CannotFix
from catalog.checks.fix.json_edits import KeyEdit, edited
from catalog.checks.fix.save_cleanly import saved_cleanly
from catalog.core.candidate import Candidate, SourceFile
from catalog.core.decoding import DecodeCache
from catalog.core.edits import Edit, SaveCleanly
from catalog.core.file_kinds import USUAL_NAMES, holds_tensors
from catalog.core.text import storable
from catalog.formats.read import read_file
from catalog.sources import FileChanged, open_file

_EMPTY_OBJECT = b"{}\n"


class FileChange(NamedTuple):
    path: str
    new_path: str
    before: bytes | None
    """The old content, or None if the file does not exist yet."""
    after: bytes


class Draft(msgspec.Struct, frozen=True):
    candidate: Candidate
    """The model's files. A renamed file has its new name here, but its old location."""
    digests: Mapping[str, str | None]
    """The SHA-256 of each file when the model was read, by name."""
    contents: Mapping[str, bytes] = {}
    """The bytes to read in place of those on disk, by location."""
    originals: Mapping[str, bytes | None] = {}

    def with_edits(self, edits: Iterable[Edit], cache: DecodeCache) -> "Draft":
        by_file = defaultdict(list)
        for edit in edits:
            by_file[edit.file].append(edit)
        files = {storable(file.name): file for file in self.candidate.files}
        contents, originals = dict(self.contents), dict(self.originals)
        for name, its_edits in by_file.items():
            try:
                before = self._content(files[name]) if name in files else None
                file = files.get(name) or self._new_file(name)
                data = _EMPTY_OBJECT if before is None else before
                files[name], contents[file.location] = _edited_file(file, data, its_edits, cache)
            except CannotFix as refusal:
                raise CannotFix(f"{name}: {refusal}") from None
            originals.setdefault(file.location, before)
        candidate = replace(self.candidate, files=tuple(files.values()))
        return replace(self, candidate=candidate, contents=contents, originals=originals)

    def changes(self) -> Iterator[FileChange]:
        for file in self.candidate.files:
            if file.location in self.originals:
                before, after = self.originals[file.location], self.contents[file.location]
                new_path = _beside(file.location, file.name)
                if before != after or new_path != file.location:
                    yield FileChange(file.location, new_path, before, after)

    def _new_file(self, name: str) -> SourceFile:
        if self.candidate.layout != "folder" or name not in USUAL_NAMES:
            raise CannotFix("the model has no such file")
        return SourceFile(name, name, os.path.join(self.candidate.path, name), 0)

    def _content(self, file: SourceFile) -> bytes:
        if holds_tensors(file.usual_name or ""):
            raise CannotFix("weights are never changed")
        if file.location in self.contents:
            return self.contents[file.location]
        try:
            with open_file(file) as stream:
                data = stream.read()
            if hashlib.sha256(data).hexdigest() == self.digests.get(storable(file.name)):
                return data
        except OSError as error:
            raise CannotFix(error.strerror) from None
        except FileChanged:
            pass
        raise CannotFix("it changed since it was read")


def _edited_file(
    file: SourceFile, data: bytes, edits: list[Edit], cache: DecodeCache
) -> tuple[SourceFile, bytes]:
    """Return a file under the name that the edits give it, and its new content."""
    renamed = file
    key_edits: list[KeyEdit] = []
    for edit in edits:
        if isinstance(edit, SaveCleanly):
            read = read_file(replace(file, size=len(data)), io.BytesIO(data), cache)
            data = saved_cleanly(read, data)
            if (new_name := _beside(edit.file, edit.name)) != edit.file:
                renamed = replace(file, name=new_name)
        else:
            key_edits.append(edit)
    return renamed, edited(_as_text(data), key_edits).encode() if key_edits else data


def _beside(path: str, name: str) -> str:
    """Return the path with a new last part, so that a renamed file never leaves its folder."""
    return path.removesuffix(os.path.basename(path)) + os.path.basename(name)


def _as_text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise CannotFix("it is not UTF-8, so badly-saved-file must be fixed first") from None
