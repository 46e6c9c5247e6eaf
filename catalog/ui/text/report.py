"""Findings as a Markdown report, for a pull request or a job summary."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

from catalog.core.text import counted, first_few
from catalog.queries.check.triage import counts_by_rule
from catalog.records import RuleCount
from catalog.results import Findings
from catalog.ui.text import findings as words
from catalog.ui.text.finding_groups import Group, gravest, grouped
from catalog.ui.text.markdown import code, sentence

# GitHub takes 65,536 characters in a comment or a description. Counting bytes errs on the safe
# side, and the rest is room for the note on what was left out and for the user's own words.
_MOST_BYTES = 60_000
_NAMES_OF_A_GROUP = 10
_MOST_NOTES = 5
_OPEN_TABLE_ROWS = 15
_VERDICTS = {True: " failed", False: " passed", None: ""}


def report(
    found: Findings,
    summaries: Mapping[str, str],
    notes: Sequence[str],
    *,
    has_failed: bool | None,
    limit: int | None,
    fold: bool,
) -> str:
    """Return the verdict, the counts, and as many findings as fit. A `limit` of 0 gives none."""
    counts = counts_by_rule(found)
    opening = [
        f"## Tokenizer check{_VERDICTS[has_failed]}",
        sentence(" ".join([words.outcome(found), *notes, *words.fixable_lines(found)])),
        *_data_notes(found),
        *_counts_tables(counts, summaries),
    ]
    if limit == 0:
        return _joined([*opening, *([words.HOW_TO_LIST] if found else [])])
    room = _MOST_BYTES - _size([*opening, *(_section(count, []) for count in counts)])
    entries: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    left_out = Counter(finding.severity for finding in found)
    cause = "because of --limit"
    for group in gravest(grouped(found, fold), limit):
        entry = _entry(group)
        if (room := room - _size([entry])) < 0:
            cause = "to fit GitHub's size limit"
            break
        entries[group[0].rule, group[0].severity].append(entry)
        left_out[group[0].severity] -= len(group)
    if left_out.total():
        opening.append(
            f"The details leave out {words.by_severity(+left_out)}, {cause}. "
            f"`tokcat check -n 0` prints everything. {words.HOW_TO_LIST}"
        )
    shown = ((count, entries[count.rule, count.severity]) for count in counts)
    return _joined([*opening, *(_section(count, listed) for count, listed in shown if listed)])


def _joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks) + "\n"


def _size(blocks: Iterable[str]) -> int:
    return len(_joined(blocks).encode())


def _folded(summary: str, body: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def _data_notes(found: Findings) -> Iterator[str]:
    notes = list(words.data_notes(found))
    yield from map(sentence, notes[:_MOST_NOTES])
    if more := len(notes[_MOST_NOTES:]):
        yield f"Rows were built in {counted(more, 'more way')}, which `--format table` lists."


def _counts_tables(counts: Sequence[RuleCount], summaries: Mapping[str, str]) -> Iterator[str]:
    def table(some: Sequence[RuleCount]) -> str:
        rows = (
            (
                c.severity,
                code(c.rule),
                f"{c.findings:,}",
                f"{c.models:,}",
                summaries.get(c.rule, ""),
            )
            for c in some
        )
        header = ("Severity", "Rule", "Findings", "Models", "What it means")
        lines = [header, ("---", "---", "--:", "--:", "---"), *rows]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

    if counts:
        yield table(counts[:_OPEN_TABLE_ROWS])
    if rest := counts[_OPEN_TABLE_ROWS:]:
        yield _folded(counted(len(rest), "more count"), table(rest))


def _section(count: RuleCount, entries: Sequence[str]) -> str:
    amount = f"{counted(count.findings, 'finding')} in {counted(count.models, 'model')}"
    summary = f"{count.severity} <code>{escape(count.rule)}</code>: {amount}"
    return _folded(summary, "\n".join(entries))


def _entry(group: Group) -> str:
    first, models = group[0], group.models()
    names = first_few(list(map(code, models[:_NAMES_OF_A_GROUP])), _NAMES_OF_A_GROUP, len(models))
    place = f" ({code(': '.join(group.place()))})" if group.place() else ""
    example = "" if group.has_one_message() else "For example, in the first: "
    fix = f"Fix{'' if group.has_one_fix() else ', for the first model'}"
    fix += f" ({first.fixable})" if first.fixable else ""
    return f"- {names}{place}: {example}{sentence(first.message)}\n  - {fix}: {sentence(first.fix)}"
