"""The file and line that a finding is about, as the files are now."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from catalog.checks.project.checkout import checkout_of
from catalog.formats.json.places import line_of
from catalog.records import Finding
from catalog.sources.credentials import bare_address
from catalog.sources.opening import read_small_file
from catalog.sources.real_paths import real_path

# Where a finding about a whole model, or about a file that it lacks, is shown.
_STAND_INS = ("tokenizer_config.json", "config.json", "tokenizer.json")
_LINES_KEPT = 1024


class FileLine(NamedTuple):
    file: Path
    """From the top of the repository, or without one from the working folder; else absolute."""
    line: int
    """1 where no line is to blame."""
    exists: bool = True
    """If not, `file` is where it was, or an address spelt as a path, such as `s3/bucket/key`."""


class Places:
    def __init__(self) -> None:
        here = Path(real_path(os.curdir))
        self._top = checkout_of(here) or here
        self._line_of_key = lru_cache(_LINES_KEPT)(_line_of_key)

    def of(self, finding: Finding, model_path: str, line: int | None) -> FileLine:
        """Return where a finding is.

        For a finding about rows, `model_path` is their file. `line` is the one that the finding's
        rule knew of. A key's line is looked up.
        """
        if model_path.startswith("file://"):
            model_path = os.path.abspath(model_path.removeprefix("file://"))
        if not (os.path.isabs(model_path) and os.path.lexists(model_path)):
            return FileLine(self._from_top(_absent_file(finding, model_path)), line or 1, False)
        file = Path(model_path)
        folder = file if os.path.isdir(file) else file.parent
        named = Path(os.path.normpath(folder / (finding.file or "")))
        if finding.file and not finding.rows and os.path.lexists(named):
            file = named
            if finding.key is not None and file.suffix.lower() == ".json":
                line = self._line_of_key(file, finding.key)
        elif folder == file:
            file, line = next(filter(os.path.isfile, _stand_ins(folder)), folder), None
        return FileLine(self._from_top(file), line or 1)

    def _from_top(self, file: Path) -> Path:
        return file.relative_to(self._top) if file.is_relative_to(self._top) else file


def _absent_file(finding: Finding, model_path: str) -> Path:
    model = Path(model_path)
    if not os.path.isabs(model_path):
        parts = bare_address(model_path).replace("://", "/", 1).split("/")
        model = Path(*(part for part in parts if part != os.pardir))
    # A model that is one file, such as a GGUF file, has that file's path.
    is_the_file = finding.rows or model.name.partition("@")[0] == finding.file
    return Path(os.path.normpath(model if is_the_file else model / (finding.file or "")))


def _stand_ins(folder: Path) -> Iterator[Path]:
    yield from (folder / name for name in _STAND_INS)
    with suppress(OSError):
        yield from sorted(folder.glob("[!.]*"))


def _line_of_key(file: Path, key: str) -> int | None:
    try:
        data = read_small_file(str(file))
    except OSError:
        return None
    parts = (part for part in re.split(r"[].[]", key) if part)
    nested = tuple(int(part) if f"[{part}]" in key and part.isdecimal() else part for part in parts)
    # The key may be a token, and a token may hold a dot.
    return line_of(data, (key,)) or (line_of(data, nested) if nested != (key,) else None)
