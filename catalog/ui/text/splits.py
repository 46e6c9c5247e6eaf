"""How models split a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from catalog.core.text import counted, visible
from catalog.records import Count, Decoding, Encoding
from catalog.ui.text.table import names_cell, spaced
from catalog.ui.text.wrap import NO_EDGE, Heading, edge, prose, width

_Answer = Encoding | Decoding | Count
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
    answers = ((each.model, each.engine, each.ids) for each in found if each.ids is not None)
    sections += [list(disagreements(answers, names_each)), *remarks(found, names_each)]
    return spaced(sections)


def _agreeing(group: list[Encoding], names_each: int | None) -> Iterator[str]:
    ids, tokens = group[0].ids or (), group[0].tokens or ()
    models = counted(len({each.model for each in group}), "model")
    yield Heading(f"{counted(len(ids), 'token')} in {models}")
    yield from members(group, names_each)
    yield from token_lines(ids, tokens, _INDENT)


def members(group: Sequence[_Answer], names_each: int | None) -> Iterator[str]:
    for engine, models in by_engine(group).items():
        yield from prose(f"{engine}: {model_names(models, names_each)}", _INDENT, _INDENT * 2)


def token_lines(
    ids: Sequence[int], tokens: Sequence[str], indent: str, marked: Sequence[bool] | None = None
) -> Iterator[str]:
    """Set each token above its id and its mark."""
    columns = (
        (token, id_, "^" * max(width(token), len(id_)) if marked and marked[at] else "")
        for at, (token, id_) in enumerate(zip(map(visible, tokens), map(str, ids), strict=True))
    )
    # A prompt has too many tokens for one line, even in a pipe.
    return stacked(columns, indent, NO_EDGE if marked is None else _MARKED_WIDTH)


def stacked(columns: Iterable[Sequence[str]], indent: str, most: int = NO_EDGE) -> Iterator[str]:
    """Set columns of cells side by side, in as many groups of lines as are needed."""
    room = min(edge(), most)
    groups: list[list[list[str]]] = []
    used = NO_EDGE
    for cells in columns:
        size = max(map(width, cells))
        if used + size > room:
            groups.append([])
            used = len(indent)
        groups[-1].append([cell + " " * (size - width(cell)) for cell in cells])
        used += size + 1
    lines = (" ".join(row).rstrip(" ") for group in groups for row in zip(*group, strict=True))
    return (indent + line for line in lines if line)


def disagreements(
    answers: Iterable[tuple[str, str, object]], names_each: int | None
) -> Iterator[str]:
    """Say whether the engines agree. Each answer has its model and its engine before it."""
    by_model: defaultdict[str, dict[str, object]] = defaultdict(dict)
    for model, engine, answer in answers:
        by_model[model][engine] = answer
    compared = {model: set(each.values()) for model, each in by_model.items() if len(each) > 1}
    if differing := [model for model, distinct in compared.items() if len(distinct) > 1]:
        yield Heading(f"transformers and tokenizers disagree on {counted(len(differing), 'model')}")
        yield from prose(model_names(differing, names_each), _INDENT)
    elif compared:
        models = counted(len(compared), "model")
        yield f"transformers and tokenizers agree on the {models} that both can load."


def remarks(found: Sequence[_Answer], names_each: int | None) -> Iterator[list[str]]:
    failed: defaultdict[str, list[str]] = defaultdict(list)
    for each in found:
        if each.problem:
            failed[each.problem].append(each.model)
    if failed:
        total = len({model for models in failed.values() for model in models})
        lines: list[str] = [Heading(f"No answer for {counted(total, 'model')}")]
        for problem, models in sorted(failed.items(), key=lambda item: -len(item[1])):
            lines += prose(problem, _INDENT) + prose(model_names(models, names_each), _INDENT * 2)
        yield lines
    if changed := [each.model for each in found if each.files_changed and not each.problem]:
        heading = Heading(
            "These models have changed since the ingest, and were read as they are now"
        )
        yield [heading, *prose(model_names(changed, names_each), _INDENT)]
    if not found:
        yield ["The catalog has no model."]


def by_engine(found: Iterable[_Answer]) -> dict[str, list[str]]:
    models = defaultdict(list)
    for each in found:
        models[f"{each.engine} {each.engine_version or ''}".strip()].append(each.model)
    return models


def model_names(models: Sequence[str], most: int | None) -> str:
    distinct = list(dict.fromkeys(models))
    return names_cell(distinct[:most], len(distinct))
