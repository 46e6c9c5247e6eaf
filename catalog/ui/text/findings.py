"""Findings, and the rules that make them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from catalog.core.model import SEVERITIES, Severity
from catalog.core.text import counted, printable
from catalog.core.wording import agree, joined
from catalog.queries.check.triage import counts_by_rule
from catalog.records import CheckedData, Finding, Rule, RuleCount
from catalog.results import AfterFix, Findings
from catalog.ui.text.finding_groups import Group, gravest, grouped
from catalog.ui.text.table import name_cell, names_cell, table
from catalog.ui.text.wrap import Heading, Unbroken, prose

# More findings than this do not fit a screen or two.
_LONG = 20
_NAMES_OF_A_FINDING = 2
HOW_TO_LIST = (
    "`--select RULE` lists the findings of one rule, and the models that it could not check. "
    "`--ignore not-checked` leaves those out."
)
TRAINED = {
    "labels": "what the labels mark",
    "response template": "what follows the response template",
    "completion": "the completion",
    "generation blocks": "the template's generation blocks",
    "assistant turns": "the assistant turns",
    "whole row": "the whole row",
}
_MARKS = {"safe": " [safe]", "unsafe": " [unsafe]", None: ""}


def finding_lines(
    finding: Finding, with_model: bool, indent: str = "", command: str | None = None
) -> Iterator[str]:
    model = [name_cell(finding.model)] if with_model else []
    place = ": ".join(filter(None, [*model, finding.file, finding.key]))
    yield Heading(printable(f"{indent}{finding.severity} {finding.rule}  {place}".rstrip()))
    yield from prose(finding.message, f"{indent}  ")
    label = f"{indent}  Fix{_MARKS[finding.fixable]}: "
    yield from _fix_lines(finding, command, label, f"{indent}       ")


def _fix_lines(finding: Finding, command: str | None, label: str, indent: str) -> list[str]:
    """If the fix is wrapped, the command that shows a row stays whole, so that it can be copied."""
    lines = prose(finding.fix, label, indent)
    if not (command and lines[1:]):
        return lines
    advice = finding.fix.removesuffix(f" `{command}`")
    return [*prose(advice, label, indent), Unbroken(indent + command)]


def findings(found: Findings, limit: int | None) -> Iterator[str]:
    """List the findings and sum them up. With a limit, one that many models share is shown once.

    A long list opens with its counts, and follows their order.
    """
    groups = grouped(found, fold=bool(limit))
    if len(found) > _LONG and groups[1:]:
        counts = counts_by_rule(found)
        yield from [*counts_table(counts), ""]
        rank = {(count.rule, count.severity): at for at, count in enumerate(counts)}
        shown = sorted(gravest(groups, limit), key=lambda g: rank[g[0].rule, g[0].severity])
    else:
        shown = groups[:limit]
    for group in shown:
        command = found.row_commands.get(group[0])
        if group[1:]:
            yield from _shared_lines(group, command)
        else:
            yield from finding_lines(group[0], with_model=True, command=command)
    if more := len(found) - sum(map(len, shown)):
        yield f"… and {more:,} more. `-n 0` lists all, and `--select RULE` those of one rule."
    yield from [""] * bool(found)
    yield from closing_lines(found)


def counts_table(counts: Sequence[RuleCount]) -> Iterator[str]:
    rows = ((c.severity, c.rule, c.findings, c.models) for c in counts)
    yield from table(("severity", "rule", "findings", "models"), rows)
    yield from prose(HOW_TO_LIST, "")


def closing_lines(found: Findings) -> Iterator[str]:
    for note in data_notes(found):
        yield from prose(note, "")
    yield outcome(found) + " `tokcat rules RULE` explains a rule." * bool(found)
    yield from fixable_lines(found)


def outcome(found: Findings) -> str:
    """Say how much was found, and in how many models."""
    checked = counted(found.checked, "model")
    if found:
        models = len({finding.model for finding in found})
        where = counted(models, "model")
        if models != found.checked:
            where += f" ({checked} {agree(found.checked, 'was', 'were')} checked)"
        text = f"{by_severity(Counter(finding.severity for finding in found))} in {where}."
    elif found.accepted:
        text = f"Nothing new in {checked}."
    else:
        was_fixed = isinstance(found, AfterFix) and found.mends
        text = f"Nothing {'is left' if was_fixed else 'found'} in {checked}."
    if found.stored:
        text += (
            f" The files of {counted(found.stored, 'model')} are remote or gone, so "
            f"{agree(found.stored, 'its', 'their')} findings are as of the last ingest."
        )
    return text


def by_severity(counts: Mapping[Severity, int]) -> str:
    nouns = {"error": "error", "warning": "warning", "info": "info finding"}
    return joined(counted(counts[s], nouns[s]) for s in SEVERITIES if s in counts)


def data_notes(found: Findings) -> Iterator[str]:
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
        cut = "No row is truncated: the model states no limit, and no --max-length is given."
        if first.max_length:
            cut = f"Rows are truncated at {first.max_length} tokens ({first.max_length_source})."
        what = f"{counted(sum(rows.values()), 'row')} of {files} ({first.shape}){whose}"
        checked = f"Checked {what}, training on {trained}. {cut}"
        yield checked if trained else f"None of the {what} could be tokenized."


def fixable_lines(found: Findings) -> Iterator[str]:
    counts = Counter(finding.fixable for finding in found)
    if isinstance(found, AfterFix):
        counts.subtract(held.finding.fixable for mend in found.mends for held in mend.held_back)
    safe, unsafe = counts["safe"], counts["unsafe"]
    preview = "`--diff` in place of `--fix` shows the changes."
    if counts[None] and max(safe, unsafe) > 0:
        preview += " A fix that is not marked [safe] or [unsafe] has to be made by hand."
    if safe > 0:
        more = f", and {unsafe:,} more with `--unsafe-fixes`" if unsafe > 0 else ""
        yield f"`--fix` can fix {counted(safe, 'finding')}{more}. {preview}"
    elif unsafe > 0:
        yield f"`--fix --unsafe-fixes` can fix {counted(unsafe, 'finding')}. {preview}"


def _shared_lines(group: Group, command: str | None) -> Iterator[str]:
    first, names = group[0], group.models()
    place = ": ".join([counted(len(names), "model"), *group.place()])
    yield Heading(printable(f"{first.severity} {first.rule}  {place}"))
    example = "" if group.has_one_message() else f"For example, in {name_cell(first.model)}: "
    yield from prose(example + first.message, "  ")
    label = (
        f"  Fix{'' if group.has_one_fix() else ', for the first model'}{_MARKS[first.fixable]}: "
    )
    yield from _fix_lines(first, command, label, " " * 7)
    listed = names_cell(names[:_NAMES_OF_A_FINDING], len(names))
    yield from prose(f"{listed}. `-n 0` lists each.", "  In:  ")


def rules(found: Sequence[Rule]) -> Iterator[str]:
    return table(("rule", "severity", "summary"), ((r.name, r.severity, r.summary) for r in found))


def rule(found: Rule) -> Iterator[str]:
    yield Heading(f"{found.name} ({found.severity})")
    for label, text in (
        ("", found.summary),
        ("How it is checked: ", found.explanation),
        ("What goes wrong: ", found.consequence),
        (f"Fix{_MARKS[found.fixable]}: ", found.fix),
    ):
        yield ""
        yield from prose(" ".join(text.split()), label, "")
