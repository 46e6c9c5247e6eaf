"""Opens a candidate's files and hands them to the parsers."""

import errno
import io
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import filterfalse

from msgspec.structs import replace

from catalog.core.candidate import Candidate, SourceFile
from catalog.core.decoding import DecodeCache
from catalog.core.documents import File, ModelFiles, WeightIndex, Weights
from catalog.core.file_kinds import MODEL_KINDS, kind_of
from catalog.core.text import storable
from catalog.formats.read import read_file, unreadable_file
from catalog.formats.recognise import NotATokenizerFile
from catalog.formats.unrecognised import why_unrecognised
from catalog.sources import FileChanged, is_remote, open_file
from catalog.sources.remote_file import FirstBlock, ask_ahead

_ATTEMPTS = 3
_BYTES_GLANCED_AT = 1 << 20
# These errors describe the file or its path. Any other, such as a lack of memory or of file handles
# or a network file system that does not answer, belongs to this run and must not be stored.
_ERRORS_OF_THE_FILE = {
    *(None, errno.EACCES, errno.EPERM, errno.EINVAL, errno.EISDIR),
    *(errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG),
}


class NotAModel(Exception):
    """The candidate's files turned out to be something else. The message says why."""


class NotRead(NotAModel):
    """The files could not be read this time, so nothing is known of them. A later try may work."""


def read_files(candidate: Candidate, cache: DecodeCache, edited: Mapping[str, bytes]) -> ModelFiles:
    """Read a candidate's files. `edited` gives, by location, bytes to read in place of a file's.

    Raises NotAModel unless at least one of them is certainly a tokenizer's file.
    """
    files: list[File] = []
    refusal = NotAModel("it has no tokenizer file")
    certain: list[File] = []
    asked = _ask_ahead(candidate) if is_remote(candidate.path) else {}
    for source in _worth_opening(candidate, files, cache):
        try:
            file = _read(source, cache, edited.get(source.location), asked.pop(source.name, None))
        except NotATokenizerFile as error:
            # An earlier file that could not be opened may be a model's, so NotRead is kept.
            if not isinstance(refusal, NotRead):
                refusal = NotAModel(str(error))
            continue
        except OSError as error:
            cause = error.strerror or str(error)
            if error.errno not in _ERRORS_OF_THE_FILE:
                raise NotRead(f"{storable(source.name)}: {cause}") from error
            file = unreadable_file(_with_storable_name(source), cause)
            # A file that cannot be opened is certainly a model's only if it has a usual name and
            # still exists.
            if source.usual_name is None or not os.path.lexists(source.location):
                files.append(file)
                refusal = NotRead(cause)
                continue
        files.append(file)
        certain.append(file)
    unrecognised = {file.name: why for file in files if (why := why_unrecognised(file, files))}
    if not any(file.kind in MODEL_KINDS and file.name not in unrecognised for file in certain):
        causes = (unrecognised[file.name] for file in certain if file.kind in MODEL_KINDS)
        raise next(map(NotAModel, causes), refusal)
    return _model_files(candidate, [file for file in files if file.name not in unrecognised])


def seems_to_have_template(candidate: Candidate) -> bool:
    """Glance at a local model's files. The answer is a hint for timing, and never a fact."""
    for source in candidate.files:
        kind = kind_of(source.usual_name or "")
        if kind == "chat_template":
            return True
        if kind == "tokenizer_config":
            with suppress(OSError, FileChanged), open_file(source, None) as stream:
                if b'"chat_template"' in stream.read(_BYTES_GLANCED_AT):
                    return True
    return False


def unreadable_files(candidate: Candidate, cause: str) -> ModelFiles:
    return _model_files(
        candidate, [unreadable_file(_with_storable_name(file), cause) for file in candidate.files]
    )


def _model_files(candidate: Candidate, files: list[File]) -> ModelFiles:
    return ModelFiles(
        tuple(files),
        loose=candidate.layout == "loose",
        not_downloaded=candidate.not_downloaded,
        hub_id=candidate.hub_id,
        in_ollama=candidate.in_ollama,
    )


def _ask_ahead(candidate: Candidate) -> dict[str, FirstBlock]:
    """Start to fetch all remote files at once, except the shards that an index may rule out."""
    has_index = any(kind_of(f.usual_name or "") == "safetensors_index" for f in candidate.files)
    return {
        file.name: ask_ahead(file)
        for file in candidate.files
        if file.size and not (has_index and _is_safetensors(file))
    }


def _is_safetensors(source: SourceFile) -> bool:
    return kind_of(source.usual_name or "") == "safetensors"


def _worth_opening(
    candidate: Candidate, read: list[File], cache: DecodeCache
) -> Iterator[SourceFile]:
    """Yield the files to read. Shards come last, since an index in `read` rules out most."""
    yield from filterfalse(_is_safetensors, candidate.files)
    indexes = [file.document for file in read if isinstance(file.document, WeightIndex)]
    with_embedding = {shard for index in indexes for shard in index.shards}
    for source in filter(_is_safetensors, candidate.files):
        name = source.name.rpartition("/")[2]
        is_ruled_out = indexes and "-of-" in name and name not in with_embedding
        if not is_ruled_out or (not is_remote(candidate.path) and _is_damaged(source, cache)):
            yield source


def _is_damaged(shard: SourceFile, cache: DecodeCache) -> bool:
    """Return whether a shard is cut off or unreadable. Without an embedding, only that matters."""
    try:
        file = _read(shard, cache, None, None)
    except OSError:
        return True
    if isinstance(file.document, Weights):
        return file.size < file.document.end
    return file.problem_kind != "lfs-pointer"


def _with_storable_name(source: SourceFile) -> SourceFile:
    """Return the file under a name that can be stored and printed."""
    usual_name = source.usual_name and storable(source.usual_name)
    return replace(source, name=storable(source.name), usual_name=usual_name)


def _read(
    source: SourceFile, cache: DecodeCache, edited: bytes | None, first_block: FirstBlock | None
) -> File:
    """Read one file, again if it changes meanwhile. Raises OSError if it keeps changing."""
    for _ in range(_ATTEMPTS):
        failure: Exception = OSError("it kept changing while it was read: ingest again later")
        try:
            with open_file(source, first_block) if edited is None else io.BytesIO(edited) as stream:
                # The size may have changed since the file was listed.
                size = stream.seek(0, io.SEEK_END)
                stream.seek(0)
                try:
                    return read_file(replace(_with_storable_name(source), size=size), stream, cache)
                except NotATokenizerFile as error:
                    # A log that never stops growing is no tokenizer file, and no problem either.
                    failure = error
                    raise
        except FileChanged:
            continue
    raise failure
