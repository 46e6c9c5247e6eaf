"""A fault in one row, the same fault added up over a file, and the finding that is made of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from operator import add
from typing import Literal, NamedTuple

from catalog.checks.data.model import Limit, TrainedModel
from catalog.core.dataset import Shape
from catalog.core.model import Diagnostic, Severity
from catalog.core.text import counted, first_few, printable
from catalog.core.training import Lengths, TrainedBy
from catalog.core.wording import evidence

ROWS_LISTED = 100
_ROWS_IN_A_MESSAGE = 5

Holds = Literal["always", "if foreign", "unless foreign"]
"""Whether a row's fault counts may depend on whether its file's ids are another tokenizer's."""


class Fault(NamedTuple):
    example: Callable[[], str]
    """Returns a clause that shows the fault in this row. It is called for few of the rows."""
    kind: str = ""
    """Tells apart the faults of one rule that need different advice. Each has its own finding."""
    subject: str = ""
    """The token, role or the like that the advice names."""
    holds: Holds = "always"


@dataclass
class FaultyRows:
    """The rows that have one fault, with the details of the first."""

    example: str
    subject: str
    line: int | None
    numbers: list[int] = field(default_factory=list)
    count: int = 0
    last: int = 0
    """The number of the row that was added last, since a row may have one fault several times."""

    def add(self, numbers: list[int], count: int) -> None:
        self.numbers += numbers[: ROWS_LISTED - len(self.numbers)]
        self.count += count

    def joined(self, other: "FaultyRows") -> "FaultyRows":
        """Return these rows and some others, which may lie between them."""
        first = min(self, other, key=lambda rows: rows.numbers[0])
        numbers = sorted(self.numbers + other.numbers)[:ROWS_LISTED]
        return replace(first, numbers=numbers, count=self.count + other.count)


class Signs(NamedTuple):
    """What suggests that the ids of some rows are another tokenizer's."""

    sure_rows: int = 0
    rows_with_changes: int = 0
    ids_tested: int = 0
    ids_changed: int = 0

    def plus(self, other: "Signs") -> "Signs":
        return Signs(*map(add, self, other))


@dataclass
class CheckedRows:
    """All that is kept of some rows. It does not grow with their number."""

    shape: Shape = "text"
    rows: int = 0
    lengths: Lengths = field(default_factory=Lengths)
    """Of the rows that could be built. A pair has the length of its longer side."""
    ended_texts: int = 0
    """How many rows are texts that end in a stop token as they are written."""
    packed_rows: int = 0
    """How many rows have ids of their own that go on after a stop token."""
    padded_rows: int = 0
    """How many rows have ids of their own that end in padding which no attention mask marks."""
    signs: Signs = field(default_factory=Signs)
    trained_by: set[TrainedBy] = field(default_factory=set)
    faults: dict[tuple[str, str, Holds], FaultyRows] = field(default_factory=dict)
    """By rule, kind and condition."""

    def add(self, later: "CheckedRows") -> None:
        self.rows += later.rows
        self.lengths.update(later.lengths)
        self.ended_texts += later.ended_texts
        self.packed_rows += later.packed_rows
        self.padded_rows += later.padded_rows
        self.signs = self.signs.plus(later.signs)
        self.trained_by |= later.trained_by
        for key, found in later.faults.items():
            if (known := self.faults.setdefault(key, found)) is not found:
                known.add(found.numbers, found.count)


@dataclass(frozen=True, kw_only=True)
class FileFault:
    """What a rule makes its finding from."""

    kind: str
    found: FaultyRows
    file: CheckedRows
    name: str
    model: TrainedModel
    limit: Limit | None
    response_template: str | None
    command_for: Callable[[int], str | None]
    """Returns the command that shows a row, if there is one."""

    @property
    def truncation(self) -> str:
        limit = self.limit
        return f"truncation at {limit.tokens} tokens ({limit.source})" if limit else ""

    @property
    def error_if_in_every_row(self) -> Severity:
        return "error" if self.found.count == self.file.rows else "warning"

    def diagnostic(
        self, what: str, fix: str, severity: Severity = "error", *, shows_row: bool = True
    ) -> Diagnostic:
        """Make the finding. `what` is a clause that follows "In 2 of 5 rows,"."""
        found, first = self.found, self.found.numbers[0]
        listed = first_few(list(map(str, found.numbers)), _ROWS_IN_A_MESSAGE, found.count)
        where = f"{found.count:,} of {counted(self.file.rows, 'row')}"
        where += f" ({'row' if found.count == 1 else 'rows'} {listed})"
        where = "the only row" if self.file.rows == 1 else where
        command = self.command_for(first) if shows_row else None
        return Diagnostic(
            severity=severity,
            file=self.name,
            key=None,
            message=printable(f"In {where}, {what}. Row {first}: {found.example.rstrip('.')}."),
            fix=printable(f"{fix}. To see row {first}: `{command}`" if command else fix),
            evidence=evidence(self.kind),
            line=found.line,
            rows=tuple(found.numbers),
            row_count=found.count,
            row_command=command and printable(command),
        )
