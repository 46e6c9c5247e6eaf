"""What a text, or the rows of a dataset, cost in each model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from catalog.core.text import counted
from catalog.records import Count
from catalog.ui.text.splits import by_engine, model_names, remarks
from catalog.ui.text.table import Cell, more_rows, spaced, table
from catalog.ui.text.wrap import Heading, prose

_INDENT = "  "
_LONGEST_BAR = 30


def counts(found: Sequence[Count], limit: int | None, names_each: int | None) -> Iterator[str]:
    """Show the counts as a table, in which models with the same figures share a row."""
    alike: defaultdict[Count, list[Count]] = defaultdict(list)
    for each in found:
        if each.tokens is not None:
            alike[replace(each, model="", files_changed=False)].append(each)
    groups = list(alike.values())
    sections = [
        list(_table(groups, limit, names_each)),
        list(_histogram(groups[0][0])) if len(groups) == 1 else [],
        list(_rows_left_out(found, names_each)),
    ]
    return spaced([*sections, *remarks(found, names_each)])


def _table(groups: list[list[Count]], limit: int | None, names_each: int | None) -> Iterator[str]:
    if not groups:
        return
    shown, first = groups[:limit], groups[0][0]
    loses_text = any(group[0].lost_share or group[0].unknown_share for group in shown)
    figures = [_figures(group[0], loses_text) for group in shown]
    rows: list[Sequence[Cell]] = [
        (*own.values(), model_names([each.model for each in group], names_each))
        for own, group in zip(figures, shown, strict=True)
    ]
    keeping = Counter(group[0].drops_text for group in shown)[False]
    if 0 < keeping < len(rows) and first.rows is None:
        rows.insert(keeping, ())
    yield from table((*figures[0], "models"), rows)
    yield from more_rows(len(shown), len(groups))
    engines = ", ".join(by_engine(group[0] for group in groups))
    if first.rows is None:
        yield f"{counted(first.bytes, 'byte')} of text, counted with {engines}."
    else:
        yield from prose(
            f"Counted with {engines}. A conversation is counted with the chat template applied. "
            "Plain text is counted without the bos and eos that a trainer adds.",
            "",
        )
    if loses_text:
        yield from prose(
            '"unknown" is the share of the tokens that are the unknown token. "lost" is the share '
            "of the text that was dropped or became unknown tokens."
        )
    if keeping < len(shown):
        yield "Models that lose over 0.1% of the text come last, because their counts are too low."


def _figures(count: Count, loses_text: bool) -> dict[str, Cell]:
    losses = {"unknown": _percent(count.unknown_share), "lost": _percent(count.lost_share)}
    if count.rows is None:
        ratio = f"{count.bytes_per_token:.2f}" if count.bytes_per_token else ""
        return {"tokens": count.tokens or 0, "bytes/token": ratio, **losses, "engine": count.engine}
    lengths = {
        "rows": count.rows,
        "tokens": count.tokens,
        "median": count.median,
        "p95": count.p95,
        "p99": count.p99,
        "longest": count.longest,
        f"rows over {count.max_length}": count.rows_over,
    }
    known: dict[str, Cell] = {name: n for name, n in lengths.items() if n is not None}
    return known | losses if loses_text else known


def _percent(share: float | None) -> str:
    if not share:
        return "" if share is None else "0"
    return f"{share:.1%}" if share >= 0.001 else "<0.1%"


def _histogram(count: Count) -> Iterator[str]:
    if bars := count.histogram:
        most, digits = max(rows for *_, rows in bars), len(str(bars[-1][1]))
        lines = (
            (f"{least:>{digits}} to {greatest:>{digits}}", rows, _bar(rows / most))
            for least, greatest, rows in bars
        )
        yield from table(("tokens per row", "rows", ""), lines)


def _bar(share: float) -> str:
    return "#" * ceil(share * _LONGEST_BAR)


def _rows_left_out(found: Sequence[Count], names_each: int | None) -> Iterator[str]:
    alike: defaultdict[tuple[int, str | None], list[str]] = defaultdict(list)
    for each in found:
        if each.rows_left_out:
            alike[each.rows_left_out, each.why_left_out].append(each.model)
    if alike:
        yield Heading("Rows that could not be counted")
    for (rows, why), models in alike.items():
        yield from prose(f"{counted(rows, 'row')}. The first is in {why}", _INDENT)
        yield from prose(model_names(models, names_each), _INDENT * 2)
