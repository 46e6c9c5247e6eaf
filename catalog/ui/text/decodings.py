"""The text that some ids stand for in each model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from catalog.core.text import counted, visible
from catalog.records import Decoding, IdKind
from catalog.ui.text.splits import disagreements, members, remarks, stacked
from catalog.ui.text.table import spaced
from catalog.ui.text.wrap import Heading, prose

_INDENT = "  "
_SHORTEST_RUN = 4
_MARKS: dict[IdKind, str] = {
    "ordinary": "",
    "special": "special",
    "ignored": "ignored",
    "no-token": "no token",
}


def decodings(found: Sequence[Decoding], names_each: int | None) -> Iterator[str]:
    """Show each distinct text with its models, starting with the one that most models give."""
    agreeing: defaultdict[object, list[Decoding]] = defaultdict(list)
    for each in found:
        if each.text is not None:
            agreeing[each.text, each.tokens, each.kinds].append(each)
    groups = sorted(agreeing.values(), key=len, reverse=True)
    sections = [list(_agreeing(group, names_each)) for group in groups]
    texts = ((each.model, each.engine, each.text) for each in found if each.text is not None)
    sections += [list(disagreements(texts, names_each)), *remarks(found, names_each)]
    if any("ignored" in (group[0].kinds or ()) for group in groups):
        why = "-100 is the label that the loss ignores. It is left out of the text."
        sections.insert(len(groups), prose(why))
    return spaced(sections)


def _agreeing(group: list[Decoding], names_each: int | None) -> Iterator[str]:
    first = group[0]
    text = visible(first.text or "")
    yield Heading(text if text.startswith('"') else f'"{text}"')
    yield from members(group, names_each)
    yield from stacked(_columns(first), _INDENT)
    if missing := Counter(first.kinds or ())["no-token"]:
        has, is_ = ("has", "is") if missing == 1 else ("have", "are")
        note = f"{counted(missing, 'id')} {has} no token here, and {is_} left out of the text."
        yield from prose(note, _INDENT)


def _columns(found: Decoding) -> Iterator[tuple[str, str, str]]:
    """Yield each token, its id and its mark. A run of one id, such as padding, is one column."""
    every = zip(found.tokens or (), found.ids, found.kinds or (), strict=True)
    for (token, id_, kind), run in groupby(every):
        cells, times = ("" if token is None else visible(token), str(id_)), len(list(run))
        if times < _SHORTEST_RUN:
            yield from [(*cells, _MARKS[kind])] * times
        else:
            yield *cells, f"{_MARKS[kind]} ({times:,} times)".lstrip()
