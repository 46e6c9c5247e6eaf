"""The prompts that models are fed for one conversation."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from catalog.core.chat import DEFAULT_TEMPLATE
from catalog.core.text import counted, printable
from catalog.loaders.templates.turns import shared_length
from catalog.records import Prompt
from catalog.ui.text.findings import TRAINED
from catalog.ui.text.prompt import LEGEND, prompt_lines
from catalog.ui.text.splits import token_lines
from catalog.ui.text.table import more_rows, name_cell, names_cell, spaced
from catalog.ui.text.wrap import Heading, prose

_INDENT = "  "


class Agreeing(NamedTuple):
    """The models that get one prompt."""

    number: int
    text: str
    members: list[Prompt]
    nearest: int | None
    """The number of the earlier prompt that starts most like this one."""
    differs_at: int | None


def agreeing(found: Iterable[Prompt], limit: int | None = None) -> list[Agreeing]:
    """Group the models by their prompt, with the commonest prompt first."""
    by_text: defaultdict[str, list[Prompt]] = defaultdict(list)
    for each in found:
        if each.prompt is not None:
            by_text[each.prompt].append(each)
    groups: list[Agreeing] = []
    # Of texts in order, the one that shares the longest start with another is next to it.
    in_order: list[tuple[str, int]] = []
    for text, members in sorted(by_text.items(), key=lambda item: -len(item[1]))[:limit]:
        number, place = len(groups) + 1, bisect(in_order, (text, 0))
        beside = in_order[max(place - 1, 0) : place + 1]
        shared = [(shared_length(text, other), -earlier) for other, earlier in beside]
        at, nearest = max(shared) if shared else (None, 0)
        groups.append(Agreeing(number, text, members, -nearest or None, at))
        in_order.insert(place, (text, number))
    return groups


def by_problem(found: Iterable[Prompt]) -> list[tuple[str, list[Prompt]]]:
    failed: defaultdict[str, list[Prompt]] = defaultdict(list)
    for each in found:
        if each.problem:
            note = f". Note that {each.note}" if each.note else ""
            failed[each.problem.rstrip(".") + note if note else each.problem].append(each)
    return sorted(failed.items(), key=lambda item: -len(item[1]))


def _by_note(members: Iterable[Prompt]) -> dict[str, list[Prompt]]:
    noted: dict[str, list[Prompt]] = {}
    for each in members:
        if each.note:
            noted.setdefault(each.note, []).append(each)
    return noted


def prompts(found: Sequence[Prompt], limit: int | None, names_each: int | None) -> Iterator[str]:
    groups, total = agreeing(found, limit), len({each.prompt for each in found} - {None})
    sections = [list(_group(group, total, names_each)) for group in groups]
    sections.append(more_rows(len(groups), total))
    problems = by_problem(found)
    sections += (list(_without_prompt(*each, names_each)) for each in problems)
    lists = [*(group.members for group in groups), *(members for _, members in problems)]
    if names_each and any(len(members) > names_each for members in lists):
        sections.append(["--limit 0 names every model."])
    if groups or not found:
        sections.append([LEGEND if groups else "The catalog has no model."])
    return spaced(sections)


def _without_prompt(problem: str, members: list[Prompt], names_each: int | None) -> Iterator[str]:
    yield Heading(f"No prompt for {counted(len({each.model for each in members}), 'model')}")
    yield from prose(f"Cause: {problem}", _INDENT, _INDENT * 2)
    yield from prose(f"Models: {_names(members, names_each)}", _INDENT, _INDENT * 2)


def _group(group: Agreeing, total: int, names_each: int | None) -> Iterator[str]:
    models = counted(len({each.model for each in group.members}), "model")
    yield Heading(
        f"Prompt {group.number} of {total}, for {models}"
        if total > 1
        else f"The prompt of {models}"
    )
    yield from prose(_names(group.members, names_each), _INDENT)
    for note, members in _by_note(group.members).items():
        whose = f" for {_names(members, names_each)}" * (len(members) < len(group.members))
        yield from prose(f"Note{whose}: {note}", _INDENT, _INDENT * 2)
    yield ""
    label = f"differs from prompt {group.nearest} here"
    if group.text:
        yield from prompt_lines(group.text, _INDENT * 2, group.differs_at, label)
    else:
        yield f"{_INDENT}The prompt is empty."
    yield from _tokens(group.members, names_each)


def by_tokens(members: Iterable[Prompt]) -> list[list[Prompt]]:
    """Group the models of one prompt by their ids. There is no group if none were asked for."""
    alike: defaultdict[object, list[Prompt]] = defaultdict(list)
    for each in members:
        if each.ids is not None or each.tokens_problem:
            key = each.ids, each.tokens, each.trained, each.trained_by, each.tokens_problem
            alike[key, each.tokens_cut].append(each)
    return list(alike.values())


def _tokens(members: Sequence[Prompt], names_each: int | None) -> Iterator[str]:
    alike = by_tokens(members)
    for group in alike:
        first, names = group[0], f" for {_names(group, names_each)}" * (len(alike) > 1)
        yield ""
        if first.ids is None:
            yield from prose(f"No ids{names}: {first.tokens_problem}", _INDENT)
            continue
        cut = f", and {first.tokens_cut:,} more that are cut off" if first.tokens_cut else ""
        size = f"{counted(len(first.ids), 'token')}{names}{cut}"
        yield from prose(f"{size}. {_trained(first)}", _INDENT)
        yield from token_lines(first.ids, first.tokens or (), _INDENT * 2, first.trained)
        if changed := [each for each in group if each.files_changed]:
            note = "The ids come from files that have changed since the ingest"
            yield from prose(f"{note}: {_names(changed, names_each)}", _INDENT)


def _trained(prompt: Prompt) -> str:
    if prompt.trained is None:
        return f"It is unknown which of them are trained on: {prompt.tokens_problem}."
    part = TRAINED[str(prompt.trained_by)]
    if not (count := sum(prompt.trained)):
        return f"None is trained on: the loss covers {part}, and the tokens below are outside that."
    return f"{count:,} trained on, marked ^: {part}."


def _model_label(prompt: Prompt) -> str:
    is_named = prompt.template not in (None, DEFAULT_TEMPLATE)
    labels = f" ({prompt.template})" * is_named + f" ({prompt.side})" * bool(prompt.side)
    return name_cell(prompt.model, prompt.stale) + printable(labels)


def _names(members: Sequence[Prompt], most: int | None) -> str:
    return names_cell([_model_label(each) for each in members[:most]], len(members))
