"""Reads one file: settles its kind, runs that kind's parser, and names what went wrong."""

import errno
import hashlib
import io
from collections.abc import Callable, Mapping
from typing import BinaryIO

from msgspec.structs import replace

from catalog.core import limits
from catalog.core.candidate import SourceFile
from catalog.core.decoding import DecodeCache
from catalog.core.documents import Document, File, FileProblem
from catalog.core.file_kinds import FileKind, kind_of, usual_name_of
from catalog.formats import recognise
from catalog.formats.guards import check_bytes
from catalog.formats.parsers import configs
from catalog.formats.parsers.gguf import read_gguf
from catalog.formats.parsers.merges import read_merges
from catalog.formats.parsers.safetensors import read_safetensors, read_weight_index
from catalog.formats.parsers.sentencepiece import read_sentencepiece
from catalog.formats.parsers.tekken import read_tekken
from catalog.formats.parsers.templates import read_chat_template
from catalog.formats.parsers.tiktoken import read_tiktoken
from catalog.formats.parsers.token_list import read_token_list
from catalog.formats.parsers.tokenizer_json import read_tokenizer_json
from catalog.formats.parsers.vocab_json import read_vocab_json
from catalog.formats.parsers.vocab_txt import read_vocab_txt
from catalog.formats.window import Window
from catalog.formats.wrong_content import refuse_wrong_content

_SMALL_PARSERS: Mapping[FileKind, Callable[[bytes], Document]] = {
    "tokenizer_config": configs.read_tokenizer_config,
    "special_tokens_map": configs.read_special_tokens_map,
    "added_tokens": configs.read_added_tokens,
    "model_config": configs.read_model_config,
    "generation_config": configs.read_generation_config,
    "adapter_config": configs.read_adapter_config,
    "processor_config": configs.read_processor_config,
    "safetensors_index": read_weight_index,
}
_VOCABULARY_PARSERS: Mapping[FileKind, Callable[[bytes, DecodeCache], Document]] = {
    "tokenizer_json": read_tokenizer_json,
    "vocab_json": read_vocab_json,
    "vocab_txt": read_vocab_txt,
    "merges": read_merges,
    "sentencepiece": read_sentencepiece,
    "tiktoken": read_tiktoken,
    "tekken": read_tekken,
}


def read_file(source: SourceFile, stream: BinaryIO, cache: DecodeCache) -> File:
    """Give the file with its document, or with its problem.

    Raises NotATokenizerFile if the content shows that the file is something else, and OSError if
    the system fails or runs out of memory, which says nothing about the file.
    """
    window = Window(stream, source.size)
    head = window.head(limits.SNIFF_BYTES)
    file = _described(source, recognise.kind_by_head(source.usual_name, head))
    try:
        if file.kind == "gguf":
            return replace(file, document=read_gguf(window, cache))
        if file.kind == "safetensors":
            return replace(file, document=read_safetensors(window))
        data = _whole(stream, head, source.size)
        file = replace(file, sha256=hashlib.sha256(data).hexdigest())
        refuse_wrong_content(head)
        if source.usual_name is None:
            kind = recognise.kind_by_content(file.kind, data, cache)
            file = replace(file, kind=kind, usual_name=usual_name_of(kind))
        return replace(file, document=_parse(file, data, cache))
    except FileProblem as problem:
        return replace(
            file, problem=str(problem), problem_kind=problem.kind, problem_line=problem.line
        )
    except MemoryError:
        raise OSError(errno.ENOMEM, "not enough memory to read it") from None


def unreadable_file(source: SourceFile, cause: str) -> File:
    """A file that could not be opened, so that only its name tells its kind."""
    kind = kind_of(source.usual_name or "") or "tokenizer_config"
    return replace(_described(source, kind), problem=cause, problem_kind="unreadable")


def _described(source: SourceFile, kind: FileKind) -> File:
    return File(source.name, source.usual_name or usual_name_of(kind), kind, source.size)


def _whole(stream: BinaryIO, head: bytes, listed_size: int) -> bytes:
    if len(head) < limits.SNIFF_BYTES:
        return head
    # The file may have grown since it was listed.
    size = max(listed_size, stream.seek(0, io.SEEK_END))
    check_bytes("the file", size, limits.FILE_BYTES)
    stream.seek(0)
    return stream.read(size)


def _parse(file: File, data: bytes, cache: DecodeCache) -> Document:
    if file.kind == "chat_template":
        return read_chat_template(data, file.usual_name)
    if file.kind == "token_list":
        return read_token_list(data, file.usual_name, cache)
    if parse_small := _SMALL_PARSERS.get(file.kind):
        return parse_small(data)
    return _VOCABULARY_PARSERS[file.kind](data, cache)
