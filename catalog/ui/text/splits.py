"""How models split a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from catalog.core.text import counted, visible
from catalog.records import Count, Encoding
from catalog.ui.text.table import names_cell, spaced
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
    sections += [list(_disagreements(found, names_each)), *remarks(found, names_each)]
    return spaced(sections)


def _agreeing(group: list[Encoding], names_each: int | None) -> Iterator[str]:
    ids, tokens = group[0].ids or (), group[0].tokens or ()
    models = counted(len({each.model for each in group}), "model")
    yield Heading(f"{counted(len(ids), 'token')} in {models}")
    for engine, members in by_engine(group).items():
        yield from prose(f"{engine}: {model_names(members, names_each)}", _INDENT, _INDENT * 2)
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
        yield from prose(model_names(differing, names_each), _INDENT)
    elif compared:
        yield f"The engines agree on the {counted(len(compared), 'model')} that several can read."


def remarks(found: Sequence[Encoding | Count], names_each: int | None) -> Iterator[list[str]]:
    failed: defaultdict[str, list[str]] = defaultdict(list)
    for each in found:
        if each.problem:
            failed[each.problem].append(each.model)
    if failed:
        lines: list[str] = [Heading("No answer")]
        for problem, models in sorted(failed.items(), key=lambda item: -len(item[1])):
            lines += prose(problem, _INDENT) + prose(model_names(models, names_each), _INDENT * 2)
        yield lines
    if changed := [each.model for each in found if each.files_changed and not each.problem]:
        heading = Heading("Changed since the ingest, and read as they are now")
        yield [heading, *prose(model_names(changed, names_each), _INDENT)]
    if not found:
        yield ["The catalog has no model."]


def by_engine(found: Iterable[Encoding | Count]) -> dict[str, list[str]]:
    models = defaultdict(list)
    for each in found:
        models[f"{each.engine} {each.engine_version or ''}".strip()].append(each.model)
    return models


def model_names(models: Sequence[str], most: int | None) -> str:
    distinct = list(dict.fromkeys(models))
    return names_cell(distinct[:most], len(distinct))
