"""Finds the parser of each kind of file in `catalog.core.file_kinds.KINDS`."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

from catalog.core.decoding import DecodeCache
from catalog.core.documents import Document
from catalog.core.file_kinds import KINDS, FileKind
from catalog.formats import parsers
from catalog.formats.window import Window


class OpenFile(NamedTuple):
    """What a parser is given."""

    usual_name: str
    window: Window
    cache: DecodeCache

    @property
    def data(self) -> bytes:
        """The whole file. The parser of a `header_only` kind reads from `window` instead."""
        return self.window.data


HeadTest = Callable[[bytes], bool]
KeysTest = Callable[[Mapping[str, Any], str], bool]
P = TypeVar("P", bound=Callable[[OpenFile], Document])


class Parser(NamedTuple):
    parse: Callable[[OpenFile], Document]
    fits_head: HeadTest | None
    fits_keys: KeysTest | None


_registered: dict[FileKind, Parser] = {}


def parser(
    kind: FileKind, *, fits_head: HeadTest | None = None, fits_keys: KeysTest | None = None
) -> Callable[[P], P]:
    """Register a function that returns the document of one kind of file, or raises FileProblem.

    Give one of the tests if such a file should be recognised under any name. `fits_head` gets the
    file's first bytes. `fits_keys` gets the top-level keys of a JSON object, and their text.
    """

    def register(parse: P) -> P:
        _registered[kind] = Parser(parse, fits_head, fits_keys)
        return parse

    return register


@cache
def all_parsers() -> Mapping[FileKind, Parser]:
    """Import every module in `parsers`, and return the parsers in the order of KINDS."""
    for module in pkgutil.iter_modules(parsers.__path__):
        importlib.import_module(f"{parsers.__name__}.{module.name}")
    return {kind: _registered[kind] for kind in KINDS}
