"""Findings, and the rules that make them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from catalog.core.model import SEVERITIES
from catalog.core.text import counted, printable
from catalog.records import CheckedData, Finding, Rule
from catalog.results import AfterFix, Findings
from catalog.ui.text.table import more_rows, name_cell, names_cell, table
from catalog.ui.text.wrap import Heading, Unbroken, prose

_MANY_MODELS = 4
_NAMES_OF_A_FINDING = 2
TRAINED = {
    "labels": "what the labels mark",
    "response template": "what follows the response template",
    "completion": "the completion",
    "generation blocks": "the template's generation blocks",
    "assistant turns": "the assistant turns",
    "whole row": "the whole row",
}
_MARKS = {"safe": " [safe]", "unsafe": " [unsafe]", None: ""}


def finding_lines(finding: Finding, with_model: bool, indent: str = "") -> Iterator[str]:
    model = [name_cell(finding.model)] if with_model else []
    place = ": ".join(filter(None, [*model, finding.file, finding.key]))
    yield Heading(printable(f"{indent}{finding.severity} {finding.rule}  {place}".rstrip()))
    yield from prose(finding.message, f"{indent}  ")
    yield from _fix_lines(finding, f"{indent}  Fix{_MARKS[finding.fixable]}: ", f"{indent}       ")


def _fix_lines(finding: Finding, label: str, indent: str) -> list[str]:
    """If the fix is wrapped, the command that shows a row stays whole, so that it can be copied."""
    lines = prose(finding.fix, label, indent)
    advice, start, command = finding.fix.partition(": `tokcat chat ")
    if not (finding.rows and start and lines[1:]):
        return lines
    whole = Unbroken(printable(f"{indent}tokcat chat {command.removesuffix('`')}"))
    return [*prose(f"{advice}:", label, indent), whole]


def findings(found: Findings, limit: int | None) -> Iterator[str]:
    """List the findings and sum them up. With a limit, one that many models share is shown once."""
    if not found:
        yield from data_lines(found)
        was_fixed = isinstance(found, AfterFix) and found.mends
        yield f"Nothing {'is left' if was_fixed else 'found'}{in_checked(found)}."
        return
    shown = _folded(found)[:limit] if limit else [[finding] for finding in found]
    for alike in shown:
        yield from _shared_lines(alike) if alike[1:] else finding_lines(alike[0], with_model=True)
    yield from more_rows(sum(map(len, shown)), len(found))
    counts = Counter(finding.severity for finding in found)
    kinds = ", ".join(counted(counts[s], s, s if s == "info" else None) for s in SEVERITIES)
    models, checked = len({finding.model for finding in found}), found.checked
    where = counted(models, "model") + ("" if checked == models else f"; {checked:,} checked")
    yield ""
    yield from data_lines(found)
    yield f"{kinds} in {where}{_as_of(found)}. `tokcat rules RULE` explains a rule."
    yield from _fixable_lines(found)


def data_lines(found: Findings) -> Iterator[str]:
    """Say how the rows were built, since the findings hold only for a trainer that does so too."""
    alike: defaultdict[object, list[CheckedData]] = defaultdict(list)
    for each in found.data:
        alike[each.shape, each.trained_by, each.max_length, each.max_length_source].append(each)
    for group in alike.values():
        first, rows = group[0], {each.file: each.rows for each in group}
        files = counted(len(rows), "file") if len(rows) > 1 else first.file
        models = list(dict.fromkeys(each.model for each in group))
        whose = f" for {names_cell(models[:_NAMES_OF_A_FINDING], len(models))}" * (
            found.checked > 1
        )
        trained = " or ".join(map(TRAINED.__getitem__, first.trained_by))
        cut = "No row is cut: the model states no limit, and no --max-length is given."
        if first.max_length:
            cut = f"Rows are cut at {first.max_length} tokens ({first.max_length_source})."
        what = f"{counted(sum(rows.values()), 'row')} of {files} ({first.shape}){whose}"
        checked = f"Checked {what}, training on {trained}. {cut}"
        yield from prose(checked if trained else f"No ids came of the {what}.", "")


def in_checked(found: Findings) -> str:
    """Return the end of a sentence that says how many models were checked."""
    return f" in {counted(found.checked, 'model')}{_as_of(found)}"


def _as_of(found: Findings) -> str:
    """Return a remark on the models whose files were not looked at, and may have changed."""
    return f" ({found.stored:,} as of the last ingest)" if found.stored else ""


def _fixable_lines(found: Sequence[Finding]) -> Iterator[str]:
    counts = Counter(finding.fixable for finding in found)
    if isinstance(found, AfterFix):
        counts.subtract(held.finding.fixable for mend in found.mends for held in mend.held_back)
    safe, unsafe = counts["safe"], counts["unsafe"]
    if safe > 0:
        more = f", and {unsafe:,} more with `--unsafe-fixes`" if unsafe > 0 else ""
        yield f"`tokcat check PATH --fix` can mend {safe:,}{more}."
    elif unsafe > 0:
        yield f"`tokcat check PATH --fix --unsafe-fixes` can mend {unsafe:,}."


def _folded(found: Sequence[Finding]) -> list[list[Finding]]:
    """Group the findings that many models share. Within a severity, the groups come first."""
    by_words = defaultdict(list)
    for finding in found:
        by_words[_words(finding)].append(finding)
    many = {
        words: alike
        for words, alike in by_words.items()
        if len({finding.model for finding in alike}) >= _MANY_MODELS
    }
    rest = ([f] for f in found if _words(f) not in many)
    return sorted(
        [*many.values(), *rest],
        key=lambda alike: (SEVERITIES.index(alike[0].severity), -len(alike)),
    )


def _words(finding: Finding) -> object:
    return finding.severity, finding.rule, finding.message, finding.rows and finding.file


def _shared_lines(alike: list[Finding]) -> Iterator[str]:
    first = alike[0]
    names = list(dict.fromkeys(finding.model for finding in alike))
    one_place = len({(finding.file, finding.key) for finding in alike}) == 1
    parts = [counted(len(names), "model"), *([first.file, first.key] if one_place else [])]
    yield Heading(printable(f"{first.severity} {first.rule}  {': '.join(filter(None, parts))}"))
    yield from prose(first.message, "  ")
    one_fix = len({(finding.fix, finding.fixable) for finding in alike}) == 1
    label = f"  Fix{'' if one_fix else ', for the first'}{_MARKS[first.fixable]}: "
    yield from _fix_lines(first, label, " " * 7)
    listed = names_cell(names[:_NAMES_OF_A_FINDING], len(names))
    yield from prose(f"{listed}. `-n 0` lists each.", "  In:  ")


def rules(found: Sequence[Rule]) -> Iterator[str]:
    return table(("rule", "severity", "summary"), ((r.name, r.severity, r.summary) for r in found))


def rule(found: Rule) -> Iterator[str]:
    yield Heading(f"{found.name} ({found.severity})")
    for label, text in (
        ("", found.summary),
        ("When: ", found.explanation),
        ("What goes wrong: ", found.consequence),
        (f"Fix{_MARKS[found.fixable]}: ", found.fix),
    ):
        yield ""
        yield from prose(" ".join(text.split()), label, "")
