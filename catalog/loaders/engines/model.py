"""A model as the engines need it: where its files are now, and what they hold."""

from collections.abc import Mapping
from typing import cast

import msgspec
from msgspec.structs import replace

from catalog.core.candidate import Candidate
from catalog.core.file_kinds import FileKind, usual_name_of
from catalog.core.model import Model
from catalog.core.spelling import Spelling
from catalog.core.text import storable


class Splittable(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    candidate: Candidate | None = None
    """The model's files, or None if they cannot be reached. Then `problem` says why."""
    problem: str | None = None
    changed: bool = False
    """Whether the files differ from those that were ingested."""
    is_gguf: bool = False
    digests: Mapping[str, str | None] = {}
    """The SHA-256 of each file, by name."""
    why_incomplete: str | None = None
    base_size: int | None = None
    spelling: Spelling = "plain"


def splittable(name: str, candidate: Candidate, model: Model, changed: bool = False) -> Splittable:
    """Describe a model that has just been read."""
    tokenizer = model.tokenizer
    # The usual name of a loose file is known only once the file has been read.
    by_content = {file.name: usual_name_of(cast(FileKind, file.kind)) for file in model.files}
    files = tuple(
        replace(file, usual_name=file.usual_name or by_content.get(storable(file.name)))
        for file in candidate.files
    )
    return Splittable(
        name=name,
        candidate=replace(candidate, files=files),
        changed=changed,
        is_gguf=tokenizer.is_gguf,
        digests={file.name: file.sha256 for file in model.files},
        why_incomplete=tokenizer.why_incomplete,
        base_size=tokenizer.vocabulary.size if tokenizer.vocabulary else None,
        spelling=tokenizer.spelling,
    )
