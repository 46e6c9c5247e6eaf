"""Writes the result of `diff` as text."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from catalog.compare.wording import SECTIONS, Names, key_in_words, short_names
from catalog.core.serialize.json_text import json_text
from catalog.core.text import counted, first_few, fold_runs, printable, visible
from catalog.loaders.templates.turns import shared_length
from catalog.records import Change, Diff, Section, TemplateDiff, TokenRun
from catalog.ui.text.prompt import around, prompt_lines
from catalog.ui.text.table import known, name_cell, table
from catalog.ui.text.witness import TRY_PROBING, outcome
from catalog.ui.text.wrap import Heading, broken, edge, prose

_INDENT = "  "
_VALUE_CHARACTERS = 48
_TEMPLATE_LINES_FOR_A_ROW = 8


def diff(found: Diff, limit: int | None) -> Iterator[str]:
    """Yield the lines of a diff, with at most `limit` rows in each section."""
    a, b = names = short_names(found.a, found.b)
    yield Heading(found.summary)
    yield f"From: {name_cell(found.a)}"
    yield f"To:   {name_cell(found.b)}"
    yield from outcome(found.witness, found.probing, names)
    has = "has" if found.complete else "is known to have"
    titles = {
        "added": f"Tokens that only {b} {has}",
        "removed": f"Tokens that only {a} {has}",
        "renumbered": "Tokens whose ids differ",
    }
    for change, runs in groupby(found.runs, attrgetter("change")):
        yield from _token_runs(titles[change], getattr(found, change), list(runs)[:limit])
    for section, changes in groupby(found.changes, attrgetter("section")):
        yield from _section(section, list(changes), limit)
    for template in found.templates:
        lines = template.diff.split("\n")[2:]
        shown = lines[: limit and limit * _TEMPLATE_LINES_FOR_A_ROW]
        yield _heading(f"Chat template ({template.name})", len(lines), len(shown), "lines")
        for line in shown:
            yield from broken(printable(line), _INDENT, edge())
        yield from ["", *_prompt_change(template, names)]
    for what in found.not_compared:
        yield from prose(what, "Not compared: ", _INDENT)
    if found.probing is None and _leaves_splitting_open(found):
        yield TRY_PROBING


def prompt_verdict(template: TemplateDiff) -> str:
    """Say in a sentence whether a changed template changes any prompt."""
    if first := template.first_difference:
        return f"The templates give different prompts for a conversation with {first.description}."
    if template.changes_prompts:
        return "Only one of the models has this template."
    if template.why_unknown:
        return (
            f"It is unknown whether the templates give different prompts: {template.why_unknown}."
        )
    return "The templates give the same prompts for all test conversations. Others may differ."


def _prompt_change(template: TemplateDiff, names: Names) -> Iterator[str]:
    yield from prose(prompt_verdict(template), _INDENT)
    if not (first := template.first_difference):
        return
    yield from prose(json.dumps(first.conversation, ensure_ascii=False), _INDENT * 2)
    at = shared_length(first.a or "", first.b or "")
    for name, text in zip(names, (first.a, first.b), strict=True):
        if text is None:
            yield from prose(f"For {name}, {first.problem}", _INDENT)
        else:
            excerpt, mark = around(text, at)
            yield f"{_INDENT}{'Part of the' if excerpt != text else 'The'} prompt of {name}:"
            yield from prompt_lines(excerpt, _INDENT * 2, None if first.problem else mark)


def _leaves_splitting_open(found: Diff) -> bool:
    """Return whether the ids agree, yet the models are not proved to split text alike."""
    if found.verdict != "extended":
        return found.verdict == "same-ids"
    may_differ = any(c.section in ("flags", "merges", "pipeline") for c in found.changes)
    return may_differ or found.not_compared.includes_splitting


def _heading(title: str, total: int, shown: int, noun: str = "") -> Heading:
    counts = f"first {shown:,} of {total:,} {noun}".rstrip() + "; --limit shows more"
    return Heading(printable(f"{title} ({counts})" if shown < total else title))


def _token_runs(title: str, total: int, runs: Sequence[TokenRun]) -> Iterator[str]:
    shown = sum(len(run.tokens) for run in runs)
    title += f" ({total:,})" if shown == total else ""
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
    title = SECTIONS[section]
    yield _heading(title[0].upper() + title[1:], len(changes), len(shown))
    rows = ((key, a, "→", b) for key, a, b in map(change_cells, shown))
    yield from table(None, rows, _INDENT)


def change_cells(change: Change) -> tuple[str, str, str]:
    """Return what changed, and its value in each model, in a few words each."""
    key = visible(change.key) if change.section == "flags" else key_in_words(change.key)
    if change.section == "roles":
        return key, _role(change.a, change.b), _role(change.b, change.a)
    steps = _steps(change.a), _steps(change.b)
    if change.section == "pipeline" and all(steps) and steps[0] != steps[1]:
        return key, ", ".join(steps[0]), ", ".join(steps[1])
    a, b = ("not set" if value is None else json_text(value) for value in (change.a, change.b))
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
        lacked = f" (the other model lacks {first_few(own, 2)})" if own else ""
        return counted(len(value), "token") + lacked
    if value is None:
        return "none"
    return f"{visible(value['token'])} (id {known(value['id'])})"
