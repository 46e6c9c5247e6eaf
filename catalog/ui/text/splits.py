"""How models split a text, and what a text costs in each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from catalog.core.text import counted, visible
from catalog.records import Count, Encoding
from catalog.ui.text.table import Cell, more_rows, names_cell, spaced, table
from catalog.ui.text.wrap import NO_EDGE, Heading, edge, prose, width

_INDENT = "  "
_MARKED_WIDTH = 100


def encodings(found: Sequence[Encoding], names_each: int | None) -> Iterator[str]:
    """Show each distinct encoding with its models, starting with the one with fewest tokens."""
    agreeing: defaultdict[object, list[Encoding]] = defaultdict(list)
    for each in sorted(found, key=lambda each: len(each.ids or ())):
        if each.ids is not None:
            # llama.cpp spells WordPiece's tokens in its own way.
            agreeing[each.ids, tuple(map(str.strip, each.pieces or ()))].append(each)
    sections = [list(_agreeing(group, names_each)) for group in agreeing.values()]
    sections += [list(_disagreements(found, names_each)), *_remarks(found, names_each)]
    return spaced(sections)


def _agreeing(group: list[Encoding], names_each: int | None) -> Iterator[str]:
    ids, tokens = group[0].ids or (), group[0].tokens or ()
    models = counted(len({each.model for each in group}), "model")
    yield Heading(f"{counted(len(ids), 'token')} in {models}")
    for engine, members in _by_engine(group).items():
        yield from prose(f"{engine}: {_names(members, names_each)}", _INDENT, _INDENT * 2)
    yield from token_lines(ids, tokens, _INDENT)


def token_lines(
    ids: Sequence[int], tokens: Sequence[str], indent: str, marked: Sequence[bool] | None = None
) -> Iterator[str]:
    """Set each token above its id and its mark, in as many groups of lines as are needed."""
    # A prompt has too many tokens for one line, even in a pipe.
    room = edge() if marked is None else min(edge(), _MARKED_WIDTH)
    groups: list[tuple[list[str], list[str], list[str]]] = []
    used = NO_EDGE
    for at, (token, id_) in enumerate(zip(map(visible, tokens), map(str, ids), strict=True)):
        size = max(width(token), len(id_))
        if used + size > room:
            groups.append(([], [], []))
            used = len(indent)
        groups[-1][0].append(token + " " * (size - width(token)))
        groups[-1][1].append(id_.ljust(size))
        groups[-1][2].append(("^" if marked and marked[at] else " ") * size)
        used += size + 1
    lines = (" ".join(cells).rstrip(" ") for group in groups for cells in group)
    return (indent + line for line in lines if line)


def _disagreements(found: Sequence[Encoding], names_each: int | None) -> Iterator[str]:
    answers: defaultdict[str, dict[str, object]] = defaultdict(dict)
    for each in found:
        if each.ids is not None:
            answers[each.model][each.engine] = each.ids
    compared = {model: set(ids.values()) for model, ids in answers.items() if len(ids) > 1}
    if differing := [model for model, ids in compared.items() if len(ids) > 1]:
        yield Heading(f"The engines disagree on {counted(len(differing), 'model')}")
        yield from prose(_names(differing, names_each), _INDENT)
    elif compared:
        yield f"The engines agree on the {counted(len(compared), 'model')} that several can read."


def counts(found: Sequence[Count], limit: int | None, names_each: int | None) -> Iterator[str]:
    """Show the counts as a table, in which models with the same figures share a row."""
    alike: defaultdict[tuple[Cell, ...], list[Count]] = defaultdict(list)
    for each in found:
        if each.tokens is not None:
            alike[each.tokens, each.unknown_share or 0, each.lost_share or 0, each.engine].append(
                each
            )
    groups = list(alike.values())
    return spaced([list(_count_table(groups, limit, names_each)), *_remarks(found, names_each)])


def _count_table(
    groups: list[list[Count]], limit: int | None, names_each: int | None
) -> Iterator[str]:
    if not groups:
        return
    shown = groups[:limit]
    rows: list[Sequence[Cell]] = [_count_row(group, names_each) for group in shown]
    keeping = Counter(group[0].drops_text for group in shown)[False]
    if 0 < keeping < len(rows):
        rows.insert(keeping, ())
    yield from table(("tokens", "bytes/token", "unknown", "lost", "engine", "models"), rows)
    yield from more_rows(len(shown), len(groups))
    engines = ", ".join(_by_engine(group[0] for group in groups))
    yield f"{counted(groups[0][0].bytes, 'byte')} of text, counted with {engines}."
    if keeping < len(shown):
        yield "Models that lose over 0.1% of the text come last: they do not count all of it."


def _count_row(group: list[Count], names_each: int | None) -> Sequence[Cell]:
    first = group[0]
    return (
        first.tokens or 0,
        f"{first.bytes_per_token:.2f}" if first.bytes_per_token else "",
        _percent(first.unknown_share),
        _percent(first.lost_share),
        first.engine,
        _names([each.model for each in group], names_each),
    )


def _percent(share: float | None) -> str:
    if not share:
        return "" if share is None else "0"
    return f"{share:.1%}" if share >= 0.001 else "<0.1%"


def _remarks(found: Sequence[Encoding | Count], names_each: int | None) -> Iterator[list[str]]:
    failed: defaultdict[str, list[str]] = defaultdict(list)
    for each in found:
        if each.problem:
            failed[each.problem].append(each.model)
    if failed:
        lines: list[str] = [Heading("No answer")]
        for problem, models in sorted(failed.items(), key=lambda item: -len(item[1])):
            lines += prose(problem, _INDENT) + prose(_names(models, names_each), _INDENT * 2)
        yield lines
    if changed := [each.model for each in found if each.files_changed and not each.problem]:
        heading = Heading("Changed since the ingest, and read as they are now")
        yield [heading, *prose(_names(changed, names_each), _INDENT)]
    if not found:
        yield ["The catalog has no model."]


def _by_engine(found: Iterable[Encoding | Count]) -> dict[str, list[str]]:
    models = defaultdict(list)
    for each in found:
        models[f"{each.engine} {each.engine_version or ''}".strip()].append(each.model)
    return models


def _names(models: Sequence[str], most: int | None) -> str:
    distinct = list(dict.fromkeys(models))
    return names_cell(distinct[:most], len(distinct))
