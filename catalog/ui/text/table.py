"""Aligned columns. No cell is ever cut: one that is too long pushes the next to a new line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from catalog.core.text import first_few, printable, visible
from catalog.ui.text.columns import GAP, Column, widths
from catalog.ui.text.wrap import NO_EDGE, Heading, edge, width, wrapped

Cell = str | int | float
UNKNOWN = "unknown"


class _Names(str):
    """A cell that holds names or paths, which stay in one piece so that they can be copied."""


def table(
    header: Sequence[str] | None, rows: Iterable[Sequence[Cell]], indent: str = ""
) -> Iterator[str]:
    """Lay out rows with numbers aligned right and text left. An empty row gives an empty line."""
    body = list(rows)
    cells = list(zip(*filter(None, body), strict=True))
    if not cells:
        return
    titles = [printable(title) for title in header or [""] * len(cells)]
    numeric = [any(not isinstance(cell, str) for cell in column) for column in cells]
    columns = []
    for title, column, is_numeric in zip(titles, cells, numeric, strict=True):
        lengths = Counter(width(_text(cell)) for cell in column)
        numbers = (len(str(cell)) for cell in column if is_numeric and not isinstance(cell, str))
        holds_names = any(isinstance(cell, _Names) for cell in column)
        columns.append(Column(max(1, width(title), *numbers), lengths, holds_names))
    room = edge()
    chosen = widths(columns, room - len(indent))
    if chosen is None and header and len(columns) > 2:
        yield from _one_below_another(titles, body, indent)
        return
    layout = list(zip(chosen or [column.least for column in columns], numeric, strict=True))
    if header:
        yield from map(Heading, _row(titles, layout, indent, room))
    for row in body:
        yield from _row(row, layout, indent, room) if row else [""]


def _text(cell: Cell) -> str:
    return printable(str(cell))


def _row(row: Sequence[Cell], layout: list[tuple[int, bool]], indent: str, room: int) -> list[str]:
    lines, start = [""], len(indent)
    for cell, (column_width, to_right) in zip(row, layout, strict=True):
        if text := _text(cell):
            at = start + max(column_width - width(text), 0) * to_right
            used = width(lines[-1])
            if used and used + GAP > at:
                if room == NO_EDGE:
                    at = used + GAP
                else:
                    lines.append("")
                    used = 0
            first = lines.pop() + " " * (at - used)
            lines += wrapped(text, first, " " * at, room, isinstance(cell, _Names))
        start += column_width + GAP
    return lines


def _one_below_another(titles: list[str], rows: list[Sequence[Cell]], indent: str) -> Iterator[str]:
    """Show each field on its own line, for rows with more columns than the terminal can hold."""
    room = edge()
    layout = [(min(max(map(width, titles)), room // 3), False), (0, False)]
    for index, row in enumerate(filter(None, rows)):
        yield from [""] * bool(index)
        for pair in zip(titles, row, strict=True):
            yield from _row(pair, layout, indent, room)


def name_cell(name: str, stale: bool = False) -> str:
    return _Names(text_cell(name) + (" (stale)" if stale else ""))


def names_cell(names: Sequence[str], size: int) -> str:
    """Return a cell that lists the names, and says how many more of `size` there are."""
    return _Names(first_few([name_cell(name) for name in names], len(names), size))


def text_cell(text: str) -> str:
    """Quote a text as `visible` does, except that single spaces between words need no quotes."""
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


def more_rows(shown: int, total: int, *, at_least: bool = False, unit: str = "") -> list[str]:
    if total <= shown:
        return []
    more = f"{'at least ' * at_least}{total - shown:,}"
    return [f"… and {more} more{unit and ' '}{unit}. --limit changes how many are shown."]


def spaced(sections: Iterable[list[str]]) -> Iterator[str]:
    """Yield the lines of the sections that have any, with an empty line between them."""
    for index, lines in enumerate(filter(None, sections)):
        yield from [""] * bool(index) + lines
