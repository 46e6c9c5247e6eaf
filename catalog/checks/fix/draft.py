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
        draft = self
        for name, its_edits in by_file.items():
            try:
                draft = draft._with_file_edited(name, its_edits, cache)
            except CannotFix as refusal:
                raise CannotFix(f"{name}: {refusal}") from None
        return draft

    def changes(self) -> Iterator[FileChange]:
        for file in self.candidate.files:
            if file.location in self.originals:
                before, after = self.originals[file.location], self.contents[file.location]
                new_path = _beside(file.location, file.name)
                if before != after or new_path != file.location:
                    yield FileChange(file.location, new_path, before, after)

    def _with_file_edited(self, name: str, edits: list[Edit], cache: DecodeCache) -> "Draft":
        files = list(self.candidate.files)
        file = next((file for file in files if storable(file.name) == name), None)
        if file is None:
            files.append(file := self._new_file(name))
            before, data = None, _EMPTY_OBJECT
        else:
            before = data = self._content(file)
        key_edits: list[KeyEdit] = []
        for edit in edits:
            if isinstance(edit, SaveCleanly):
                read = read_file(replace(file, size=len(data)), io.BytesIO(data), cache)
                data = saved_cleanly(read, data)
                if (new_name := _beside(name, edit.name)) != name:
                    files = [replace(f, name=new_name) if f is file else f for f in files]
            else:
                key_edits.append(edit)
        if key_edits:
            data = edited(_as_text(data), key_edits).encode()
        return replace(
            self,
            candidate=replace(self.candidate, files=tuple(files)),
            contents={**self.contents, file.location: data},
            originals={file.location: before, **self.originals},
        )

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


def _beside(path: str, name: str) -> str:
    """Return the path with a new last part, so that a renamed file never leaves its folder."""
    return path.removesuffix(os.path.basename(path)) + os.path.basename(name)


def _as_text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise CannotFix("it is not UTF-8, so badly-saved-file must be fixed first") from None
