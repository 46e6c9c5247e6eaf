"""Aligned columns. No cell is ever cut: a wide table runs past the edge instead."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from catalog.domain.text import first_few, printable, visible

Cell = str | int | float
UNKNOWN = "unknown"
_GAP = "  "
_NARROWEST_PROSE = 30


class Heading(str):
    """A line to be shown in bold."""


def table(
    header: Sequence[str] | None, rows: Iterable[Sequence[Cell]], indent: str = ""
) -> Iterator[str]:
    """Numbers are set to the right, and text to the left."""
    body = list(rows)
    if not body:
        return
    texts = [[printable(str(cell)) for cell in row] for row in ([header] if header else []) + body]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    numeric = [any(not isinstance(c, str) for c in column) for column in zip(*body, strict=True)]
    for index, row in enumerate(texts):
        cells = []
        for text, width, to_right in zip(row, widths, numeric, strict=True):
            padding = " " * (width - _width(text))
            cells.append(padding + text if to_right else text + padding)
        line = (indent + _GAP.join(cells)).rstrip(" ")
        yield Heading(line) if header and index == 0 else line


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def prose(text: str, first: str = "", rest: str | None = None) -> list[str]:
    """A sentence after a label, wrapped only on a terminal so that `grep` gets whole lines."""
    text, rest = printable(text), " " * len(first) if rest is None else rest
    width = shutil.get_terminal_size().columns
    if not sys.stdout.isatty() or width - len(rest) < _NARROWEST_PROSE:
        return [first + text]
    wrapper = textwrap.TextWrapper(
        width, first, rest, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.wrap(text)


def name_cell(name: str, stale: bool = False) -> str:
    return text_cell(name) + (" (stale)" if stale else "")


def names_cell(names: Sequence[str], size: int) -> str:
    """The names that were fetched, of `size` in all."""
    return first_few([name_cell(name) for name in names], len(names), size)


def text_cell(text: str) -> str:
    """Like `visible`, but single spaces between words need no quotes."""
    words = text.split(" ")
    return text if all(word and word.isprintable() for word in words) else visible(text)


def source_cell(source: str | None) -> str:
    return text_cell(source) if source else ""


def token_cell(token: str | None) -> str:
    if token is None:
        return UNKNOWN
    # A token may well be the word that stands for a missing one.
    return f'"{token}"' if token in (UNKNOWN, "none") else visible(token)


def known(value: Cell | None) -> Cell:
    return UNKNOWN if value is None else value


def more_rows(shown: int, total: int) -> list[str]:
    if total <= shown:
        return []
    return [f"… and {total - shown:,} more. --limit changes how many are shown."]
