"""Reads text files in passages, as often as there are tokenizers to count them."""

import io
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import NamedTuple

from catalog.core.text import printable, storable
from catalog.errors import SourceError
from catalog.loaders.engines.messages import Passage
from catalog.sources.credentials import refuse_address

_PASSAGE_CHARACTERS = 2**14
_CHARACTERS_BEFORE = 2**8
_BLOCK_BYTES = 2**19


class Block(NamedTuple):
    passages: Sequence[Passage]
    size: int
    """The size of the passages in bytes of UTF-8."""


class TextFile(NamedTuple):
    name: str
    path: str


@contextmanager
def text_files(names: Sequence[str]) -> Iterator[list[TextFile]]:
    """Provide files that can be read many times, by copying any pipe. `-` is standard input."""
    with ExitStack() as copies:
        files = []
        for name in names:
            refuse_address(name, "A text file")
            path = name
            if name == "-" or not os.path.isfile(name):
                with _explaining(name):
                    path = os.path.join(copies.enter_context(tempfile.TemporaryDirectory()), "text")
                with (
                    _explaining(name),
                    nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as pipe,
                    open(path, "wb") as copy,
                ):
                    shutil.copyfileobj(pipe, copy)
            files.append(TextFile(name, path))
        yield files


def blocks(files: Sequence[TextFile]) -> Iterator[Block]:
    """Yield the text in blocks. There is always one, so that an empty text loads the tokenizer."""
    passages: list[Passage] = []
    size = 0
    for file in files:
        before = ""
        for text in read_text(file):
            if size >= _BLOCK_BYTES:
                yield Block(passages, size)
                passages, size = [], 0
            passages.append(Passage(before, text))
            size += len(text.encode())
            before = text[-_CHARACTERS_BEFORE:]
    yield Block(passages, size)


def whole_text(name: str) -> str:
    with text_files([name]) as (file,):
        return "".join(read_text(file))


def read_text(file: TextFile) -> Iterator[str]:
    """Yield a file's text in pieces, with its line ends unchanged and without a byte order mark."""
    with _explaining(file.name), open(file.path, "rb") as data:
        encoding = json.detect_encoding(data.peek(4)[:4])
        with io.TextIOWrapper(data, encoding, newline="") as stream:
            while text := stream.read(_PASSAGE_CHARACTERS):
                if "\0" in text:
                    raise ValueError("it is not a text file: it has NUL bytes")
                yield text


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        if isinstance(error, UnicodeError):
            cause = "it is not text in UTF-8, UTF-16 or UTF-32. If it is text, save it as UTF-8"
        message = f"{storable(name)}: {cause[:1].lower()}{cause[1:]}."
        raise SourceError(printable(message)) from error
