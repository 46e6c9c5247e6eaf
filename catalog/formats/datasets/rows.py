"""Opens a shard as rows of one shape."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice

from catalog.core.dataset import DataRow
from catalog.core.documents import FileProblem
from catalog.core.text import printable
from catalog.core.wording import as_json
from catalog.formats.datasets.forms import Reader, binary_form, is_copy_of_rows, reader_of
from catalog.formats.datasets.records import TOO_LARGE, Columns
from catalog.formats.datasets.shapes import KNOWN_COLUMNS, Layout, Votes, fitting
from catalog.formats.encoding import peek_text
from catalog.sources.datasets import Shard
from catalog.sources.datasets.opening import opened
from catalog.sources.datasets.shard import data_suffix
from catalog.sources.file_errors import explaining

_VOTERS = 100
_MOST_ROWS_TRIED = 1_000
_SAVE_AS_ROWS = "Save the rows as JSON Lines, or as a list that is the whole file"


class Rows:
    """The rows of one shard. They can be iterated once."""

    def __init__(self, name: str, layout: Layout, reader: Reader) -> None:
        self.shape = layout.shape
        self.column = layout.column
        self._name, self._layout, self._reader = name, layout, reader
        self._done = 0

    def __iter__(self) -> Iterator[DataRow]:
        with explaining(self._name):
            for line, row in self._reader.records:
                self._done += 1
                try:
                    if isinstance(row, str):
                        raise FileProblem(row)
                    made = DataRow(self._done, line, self._layout.samples(row, self.column))
                except FileProblem as problem:
                    made = DataRow(self._done, line, problem=printable(str(problem)))
                yield made

    def share_read(self) -> float:
        """Return a number from 0 to 1 for a progress bar, or 0 if the size is unknown."""
        return min(self._reader.share_read(self._done), 1.0)


@contextmanager
def open_rows(shard: Shard, field: str | None) -> Iterator[Rows]:
    """Raise SourceError or UsageError at once for all that the start of the file shows."""
    with ExitStack() as stack:
        with explaining(shard.name):
            layout = _layout_of(shard, field)
            reader = stack.enter_context(reader_of(shard, layout.columns))
        yield Rows(shard.name, layout, reader)


def _layout_of(shard: Shard, field: str | None) -> Layout:
    votes, voters, count = Votes(field), 0, 0
    first: Columns | str = ""
    with reader_of(shard, KNOWN_COLUMNS | {field or "text"}) as reader:
        for count, (_, row) in enumerate(islice(reader.records, _MOST_ROWS_TRIED), 1):
            first = row if count == 1 else first
            if not isinstance(row, str):
                votes.add(row)
                if (voters := voters + 1) == _VOTERS:
                    break
    if not count:
        raise FileProblem("it has no rows")
    if not voters:
        which = f"none of its first {count:,} rows can be read. Row 1" if count > 1 else "row 1"
        is_whole_file = count == 1 and first == TOO_LARGE and data_suffix(shard.name) == "json"
        advice = (
            f". The file may hold all its rows in one object. {_SAVE_AS_ROWS}"
            if is_whole_file
            else ""
        )
        raise FileProblem(f"{which}: {first}{advice}")
    if count == 1 and not isinstance(first, str):
        _refuse_table_in_one_object(first)
    return votes.layout(shard.name)


def _refuse_table_in_one_object(row: Columns) -> None:
    if row and all(isinstance(cells, dict) and "0" in cells for cells in row.values()):
        raise FileProblem(
            "it is one object of columns, as pandas writes by default. "
            'Save it with to_json(path, orient="records", lines=True)'
        )
    for name, value in () if fitting(row) else row.items():
        if isinstance(value, list) and value and isinstance(value[0], dict) and fitting(value[0]):
            raise FileProblem(f"its rows are inside {as_json(name)}. {_SAVE_AS_ROWS}")


def is_dataset(shard: Shard) -> bool:
    """Whether a shard has rows, and is not plain text."""
    if shard.rows is not None or is_copy_of_rows(shard) or data_suffix(shard.name):
        return True
    with explaining(shard.name):
        with opened(shard) as file:
            if binary_form(file.head):
                return True
        if not peek_text(file.head).lstrip().startswith(("{", "[")):
            return False
        with suppress(FileProblem), reader_of(shard, KNOWN_COLUMNS) as reader:
            _, first = next(reader.records, (None, ""))
            return not isinstance(first, str) and bool(fitting(first))
    return False
