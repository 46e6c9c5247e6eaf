"""The base class of records, and how results are shown in a notebook or at a prompt."""

import html
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from operator import attrgetter
from typing import Any

from catalog.core.text import printable, visible

ROWS_SHOWN = 10
_LONGEST_CELL = 100
_LONGEST_REPR = 1_000
# A dollar sign would start a formula in Jupyter.
_TABLE = '<table class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap">'


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = 2 * _LONGEST_CELL

    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, tuple) and len(x) > 1 and is_dataclass(x[0]):
            return f"({len(x):,} of {type(x[0]).__name__})"
        return super().repr1(x, level)


class Record:
    """The base of the public dataclasses. It gives them a short repr and a table in a notebook."""

    __slots__ = ()

    def __repr__(self) -> str:
        brief = _Brief()
        values = (f"{name}={brief.repr(value)}" for name, value in _named_values(self))
        return f"{type(self).__name__}({', '.join(values)})"

    def _repr_html_(self) -> str:
        """Return a table of the single values, followed by a table for each list of records."""
        plain, lists = [], []
        for name, value in _named_values(self):
            if isinstance(value, tuple) and value and is_dataclass(value[0]):
                lists.append(f"<p><b>{name}</b></p>{items_html(value, len(value))}")
            else:
                plain.append(f"<tr><th>{name}</th><td>{_cell(name, value)}</td></tr>")
        return f"{_TABLE}{''.join(plain)}</table>{''.join(lists)}"


def field_rows(records: Sequence[Any]) -> list[tuple[Any, ...]]:
    """Return the values of some records of one class. `dataclasses.astuple` is slow."""
    return list(map(attrgetter(*records[0].__slots__), records)) if records else []


def items_repr(items: Sequence[Any]) -> str:
    """Return a repr like a tuple's, cut short if it would be long."""
    shown, room = [], _LONGEST_REPR
    for item in items:
        shown.append(repr(item)[: 2 * _LONGEST_REPR])
        if (room := room - len(shown[-1])) < 0:
            break
    more = [f"… and {len(items) - len(shown):,} more"] if len(shown) < len(items) else []
    return f"({', '.join(shown + more)}{',' * (len(items) == 1)})"


def _named_values(item: Any) -> list[tuple[str, Any]]:
    if is_dataclass(item):
        return [(field.name, getattr(item, field.name)) for field in fields(item)]
    if isinstance(item, tuple):
        return list(zip(getattr(item, "_fields", ()), item, strict=False))
    return [("name", item)]


def items_html(items: Sequence[Any], total: int | None, unknown: int = 0) -> str:
    """Return a table of the first items.

    If `total` is unknown, pass one more item than is shown.
    """
    rows = [_named_values(item) for item in items[:ROWS_SHOWN]]
    notes = [] if rows else ["No rows."]
    if total is None and len(items) > len(rows):
        notes.append("… and more.")
    elif total is not None and total > len(rows):
        notes.append(f"… and {total - len(rows):,} more.")
    notes += [f"Unknown for {unknown:,} more models."] if unknown else []
    header = _row("th", (_escaped(name) for name, _ in rows[0])) if rows else ""
    body = "".join(_row("td", (_cell(*pair) for pair in row)) for row in rows)
    table = f"{_TABLE}{header}{body}</table>" if rows else ""
    return table + (f"<p>{' '.join(notes)}</p>" if notes else "")


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"


def _cell(name: str, value: object) -> str:
    return "<i>None</i>" if value is None else _escaped(_text(name, value))


def _text(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        firsts = [_text(name, item) for item in value[:3]]
        return ", ".join(firsts) + (f" and {len(value) - 3:,} more" if len(value) > 3 else "")
    if is_dataclass(value):
        return _text(*_named_values(value)[0])
    if not isinstance(value, str):
        return _Brief().repr(value)
    longest = _LONGEST_CELL * (4 if name in ("message", "reason", "fix", "summary") else 1)
    text = value[:longest] + "…" * (len(value) > longest)
    return visible(text) if "token" in name.split("_") or name == "tokens" else text


def _escaped(text: str) -> str:
    return html.escape(printable(text))
