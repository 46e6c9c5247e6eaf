"""Reads text files in passages, as often as there are tokenizers to count them."""

import io
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.formats.wrong_content import refuse_compressed
from catalog.loaders.engines.messages import Passage
from catalog.sources.datasets import Shard, found_shards
from catalog.sources.datasets.opening import opened
from catalog.sources.file_errors import explaining

_PASSAGE_CHARACTERS = 2**14
_CHARACTERS_BEFORE = 2**8
_BLOCK_BYTES = 2**19


class Block(NamedTuple):
    passages: Sequence[Passage]
    size: int
    """The size of the passages in bytes of UTF-8."""


def blocks(files: Sequence[Shard]) -> Iterator[Block]:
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
    with found_shards([name]) as files:
        return "".join(text for file in files for text in read_text(file))


def read_text(file: Shard) -> Iterator[str]:
    """Yield a file's text in pieces, with its line ends unchanged and without a byte order mark."""
    with explaining(file.name), opened(file) as data:
        refuse_compressed(data.head)
        with io.TextIOWrapper(data.content, json.detect_encoding(data.head), newline="") as stream:
            while text := stream.read(_PASSAGE_CHARACTERS):
                if "\0" in text:
                    raise ValueError("it is not a text file: it has NUL bytes")
                yield text
