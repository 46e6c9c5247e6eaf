"""Writes the results of `diff` and `compat` as text."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from catalog.core.serialize.json_text import json_text
from catalog.core.text import first_few, fold_runs, printable, visible
from catalog.loaders.templates.turns import shared_length
from catalog.records import Change, Compat, Diff, Section, TemplateDiff, TokenRun
from catalog.ui.text.prompt import around, prompt_lines
from catalog.ui.text.table import name_cell, table, token_cell
from catalog.ui.text.witness import outcome
from catalog.ui.text.wrap import Heading, broken, edge, prose

_INDENT = "  "
_ABSENT = "-"
_VALUE_CHARACTERS = 48
_TEMPLATE_LINES_FOR_A_ROW = 8
_TRY_PROBING = "--probe looks for a text that the two split differently."


def diff(found: Diff, limit: int | None) -> Iterator[str]:
    """Yield the lines of a diff, with at most `limit` rows in each section."""
    yield Heading(found.summary)
    yield from _sides(found.a, found.b)
    yield from outcome(found.witness, found.probing)
    for change, runs in groupby(found.runs, attrgetter("change")):
        yield from _token_runs(change, getattr(found, change), list(runs)[:limit])
    for section, changes in groupby(found.changes, attrgetter("section")):
        yield from _section(section, list(changes), limit)
    for template in found.templates:
        lines = template.diff.split("\n")[2:]
        shown = lines[: limit and limit * _TEMPLATE_LINES_FOR_A_ROW]
        yield _heading(f"chat template {template.name}", len(lines), len(shown), "lines")
        for line in shown:
            yield from broken(printable(line), _INDENT, edge())
        yield from ["", *_prompt_change(template)]
    for what in found.not_compared:
        yield from prose(what, "Not compared: ", _INDENT)
    if found.probing is None and _leaves_splitting_open(found):
        yield _TRY_PROBING


def prompt_verdict(template: TemplateDiff) -> str:
    """Say in a sentence whether a changed template changes any prompt."""
    if first := template.first_difference:
        return f"It changes the prompt, first for a conversation with {first.description}."
    if template.changes_prompts:
        return "Only one of the models has this template."
    if template.why_unknown:
        return f"Whether it changes any prompt is unknown: {template.why_unknown}."
    return "It changes the prompt for none of the probe conversations, but may for others."


def _prompt_change(template: TemplateDiff) -> Iterator[str]:
    yield from prose(prompt_verdict(template), _INDENT)
    if not (first := template.first_difference):
        return
    yield from prose(json.dumps(first.conversation, ensure_ascii=False), _INDENT * 2)
    at = shared_length(first.a or "", first.b or "")
    for side, text in (("A", first.a), ("B", first.b)):
        if text is None:
            yield from prose(f"In {side}, {first.problem}", _INDENT)
        else:
            excerpt, mark = around(text, at)
            yield f"{_INDENT}{side} gives{', in part' * (excerpt != text)}:"
            yield from prompt_lines(excerpt, _INDENT * 2, None if first.problem else mark)


def _leaves_splitting_open(found: Diff) -> bool:
    """Return whether the ids agree, yet the models are not proved to split text alike."""
    if found.verdict != "extended":
        return found.verdict == "same-ids"
    may_differ = any(c.section in ("flags", "merges", "pipeline") for c in found.changes)
    return may_differ or found.not_compared.includes_splitting


def _sides(a: str, b: str) -> list[str]:
    return [f"A: {name_cell(a)}", f"B: {name_cell(b)}"]


def _heading(title: str, total: int, shown: int, noun: str = "") -> Heading:
    counts = f"first {shown:,} of {total:,} {noun}".rstrip() + "; --limit shows more"
    return Heading(printable(f"{title} ({counts})" if shown < total else title))


def _token_runs(change: str, total: int, runs: Sequence[TokenRun]) -> Iterator[str]:
    shown = sum(len(run.tokens) for run in runs)
    title = f"tokens {change}" + (f" ({total:,})" if shown == total else "")
    yield _heading(title, total, shown)
    yield from table(None, map(run_cells, runs), _INDENT)


def run_cells(run: TokenRun) -> tuple[str, str]:
    """Return a run's ids and its tokens, with numbered series folded."""
    last = len(run.tokens) - 1
    firsts = (first for first in (run.a_id, run.b_id) if first is not None)
    ids = " → ".join(f"{first}-{first + last}" if last else str(first) for first in firsts)
    folded = fold_runs(run.tokens)
    return ids, " ".join(folded if len(folded) <= 5 else [*folded[:3], "…", folded[-1]])


def _section(section: Section, changes: list[Change], limit: int | None) -> Iterator[str]:
    # A value that changed says more than a key that only one model has.
    ranked = sorted(changes, key=lambda c: c.section == "settings" and None in (c.a, c.b))
    shown = ranked if section == "roles" else ranked[:limit]
    yield _heading(section.replace("_", " "), len(changes), len(shown))
    rows = ((key, a, "→", b) for key, a, b in map(change_cells, shown))
    yield from table(None, rows, _INDENT)


def change_cells(change: Change) -> tuple[str, str, str]:
    """Return what changed, and its value in A and in B, in a few words each."""
    key = visible(change.key) if change.section == "flags" else change.key
    if change.section == "roles":
        return key, _role(change.a, change.b), _role(change.b, change.a)
    steps = _steps(change.a), _steps(change.b)
    if change.section == "pipeline" and all(steps) and steps[0] != steps[1]:
        return key, ", ".join(steps[0]), ", ".join(steps[1])
    absent = "not set" if change.section == "sizes" else _ABSENT
    a, b = (absent if value is None else json_text(value) for value in (change.a, change.b))
    # Long values are shown from where they start to differ, so that they never look alike.
    same = next((at for at, pair in enumerate(zip(a, b, strict=False)) if len(set(pair)) > 1), 0)
    start = max(same - 20, 0) if max(len(a), len(b)) > _VALUE_CHARACTERS else 0
    return key, _excerpt(a, start), _excerpt(b, start)


def _steps(stage: object) -> list[str]:
    """Return the type of each step in a saved stage, such as a normalizer."""
    if isinstance(stage, list):
        return [step for each in stage for step in _steps(each)]
    if not isinstance(stage, dict) or "type" not in stage:
        return []
    if stage.get("type") != "Sequence":
        return [str(stage.get("type"))]
    return _steps(list(stage.values()))


def _excerpt(text: str, start: int) -> str:
    end = start + _VALUE_CHARACTERS
    return "…" * bool(start) + text[start:end] + "…" * (len(text) > end)


def _role(value: Any, other: Any) -> str:
    if isinstance(value, list):
        in_other = set(other or ())
        own = fold_runs(token for token in value if token not in in_other)
        return f"{len(value):,}" + (f" (only here: {first_few(own, 2)})" if own else "")
    if value is None:
        return "none"
    return f"{visible(value['token'])} {'(id unknown)' if value['id'] is None else value['id']}"


def compat(found: Compat) -> Iterator[str]:
    yield Heading(f"{found.verdict.capitalize()}, for {found.use}.")
    yield from _sides(found.a, found.b)
    yield ""
    width = max(len(verdict.use) for verdict in found.verdicts)
    previous = None
    for verdict in found.verdicts:
        reason = "as above" if verdict.reason == previous else verdict.reason
        yield from prose(reason, f"{verdict.use:{width}}  {verdict.verdict:7}  ")
        previous = verdict.reason
    if found.probing:
        yield ""
        yield from outcome(found.witness, found.probing)
    elif any((each.use, each.verdict) == ("data", "unknown") for each in found.verdicts):
        yield _TRY_PROBING
    if found.first_differences:
        yield ""
        yield Heading("The first ids that differ")
        rows = ((d.id, _or_none(d.a), _or_none(d.b)) for d in found.first_differences)
        yield from table(("id", "A", "B"), rows, _INDENT)


def _or_none(token: str | None) -> str:
    return "none" if token is None else token_cell(token)
