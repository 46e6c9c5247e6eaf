"""The models behind a count, grouped by cause."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from catalog.core.text import counted, first_few
from catalog.ui.text.table import more_rows, name_cell, table
from catalog.ui.text.wrap import prose

NAMES_IN_BRIEF = 2
_CAUSES_IN_BRIEF = 3


class Cause(NamedTuple):
    text: str
    size: int
    names: Sequence[str]
    """Some of the models, ready to print."""


def by_cause(causes_by_model: Mapping[str, str]) -> list[Cause]:
    names = defaultdict(list)
    for name, cause in causes_by_model.items():
        names[cause].append(name)
    causes = (
        Cause(text, len(of_it), [name_cell(name) for name in of_it[:NAMES_IN_BRIEF]])
        for text, of_it in names.items()
    )
    return sorted(causes, key=lambda cause: -cause.size)


def in_brief(causes: Sequence[Cause]) -> Iterator[str]:
    """Yield a line for each of the commonest causes, with its first models."""
    listed = len(causes) if len(causes) <= _CAUSES_IN_BRIEF + 1 else _CAUSES_IN_BRIEF
    for text, size, names in causes[:listed]:
        some = f": {first_few(names, NAMES_IN_BRIEF, size)}" if names else ""
        # With one cause, the line above has given the count.
        count = f"{counted(size, 'model')}, " * (len(causes) > 1)
        yield from prose(f"{count}because {text}{some}", "  ", "    ")
    yield from the_rest(causes[listed:])


def the_rest(causes: Sequence[Cause]) -> Iterator[str]:
    """Count the models of the causes that are not shown, so that the numbers add up."""
    if causes:
        size = sum(cause.size for cause in causes)
        yield f"  {counted(size, 'model')}, for {counted(len(causes), 'other reason')}"


def is_cut(causes: Sequence[Cause]) -> bool:
    """Whether `in_brief` leaves a model unnamed."""
    unnamed = any(size > len(names[:NAMES_IN_BRIEF]) for _, size, names in causes)
    return unnamed or len(causes) > _CAUSES_IN_BRIEF + 1


def unknown_note(headline: str, causes_by_model: Mapping[str, str]) -> Iterator[str]:
    """End an answer with the models that it leaves open, for a command that has --unknown."""
    if causes := by_cause(causes_by_model):
        yield from ("", headline, *in_brief(causes))
        yield from ["Add --unknown to list them all."] * is_cut(causes)


def unknown_table(causes_by_model: Mapping[str, str], limit: int | None) -> Iterator[str]:
    rows = [(name_cell(name), cause) for name, cause in islice(causes_by_model.items(), limit)]
    yield from table(("model", "why the answer is unknown"), rows)
    yield from more_rows(len(rows), len(causes_by_model))
    yield from ["The answer is known for every model."] * (not causes_by_model)
