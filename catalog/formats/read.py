"""Reads one file: decides its kind, runs that kind's parser, and records what went wrong."""

import errno
import hashlib
from typing import BinaryIO

from msgspec.structs import replace

from catalog.core import limits
from catalog.core.candidate import SourceFile
from catalog.core.decoding import DecodeCache
from catalog.core.documents import Document, File, FileProblem
from catalog.core.file_kinds import KINDS, FileKind, kind_of, usual_name_of
from catalog.formats import recognise
from catalog.formats.registry import OpenFile, all_parsers
from catalog.formats.window import Window
from catalog.formats.wrong_content import refuse_wrong_content


def read_file(source: SourceFile, stream: BinaryIO, cache: DecodeCache) -> File:
    """Return the file with its document, or with its problem.

    Raises NotATokenizerFile if the content shows that the file is something else, and OSError if
    the system fails or runs out of memory, which says nothing about the file.
    """
    window = Window(stream, source.size)
    head = window.head(limits.SNIFF_BYTES)
    file = _described(source, recognise.kind_by_head(source.usual_name, head))
    try:
        if not KINDS[file.kind].header_only:
            if len(head) == limits.SNIFF_BYTES:
                window.read_all()
            file = replace(file, sha256=hashlib.sha256(window.data).hexdigest())
            refuse_wrong_content(head)
        if source.usual_name is None:
            kind = recognise.kind_by_content(file.kind, OpenFile(file.usual_name, window, cache))
            file = replace(file, kind=kind, usual_name=usual_name_of(kind))
        return replace(file, document=_parse(file, window, cache))
    except FileProblem as problem:
        return replace(
            file, problem=str(problem), problem_kind=problem.kind, problem_line=problem.line
        )
    except MemoryError:
        raise OSError(errno.ENOMEM, "not enough memory to read it") from None


def unreadable_file(source: SourceFile, cause: str) -> File:
    """Describe a file that could not be opened. Its kind is taken from its name."""
    kind = kind_of(source.usual_name or "") or "tokenizer_config"
    return replace(_described(source, kind), problem=cause, problem_kind="unreadable")


def _described(source: SourceFile, kind: FileKind) -> File:
    return File(source.name, source.usual_name or usual_name_of(kind), kind, source.size)


def _parse(file: File, window: Window, cache: DecodeCache) -> Document:
    return all_parsers()[file.kind].parse(OpenFile(file.usual_name, window, cache))
