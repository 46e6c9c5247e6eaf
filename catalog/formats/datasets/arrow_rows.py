"""Reads Parquet and Arrow files in batches."""

import json
from collections.abc import Callable, Collection, Iterator
from typing import Any, BinaryIO

import pyarrow as pa

from catalog.core.documents import FileProblem
from catalog.core.limits import ROW_BYTES
from catalog.core.wording import quoted_message
from catalog.formats.datasets import records
from catalog.formats.datasets.records import Columns, Record
from catalog.sources.datasets.opening import BrokenOff
from catalog.sources.datasets.python_rows import as_json_data, is_filler

_BATCH_ROWS = 128
_BUFFER_BYTES = 2**20
# A damaged length can ask for more memory than there is.
_DAMAGE = (pa.ArrowException, OSError, MemoryError)
_Convert = Callable[[Any], Any]


class ArrowRecords:
    def __init__(self, file: BinaryIO, form: str, wanted: Collection[str]) -> None:
        self._form = form
        self.row_count: int | None = None
        try:
            schema, self._batches = self._open(file, wanted)
        except _DAMAGE as error:
            raise FileProblem(f"{self._damage(error)}: copy or download it again") from error
        self._nulls = dict.fromkeys(schema.names)
        self._converters = {f.name: _converter(f) for f in schema if f.name in wanted}

    def _open(self, file: BinaryIO, wanted: Collection[str]) -> tuple[Any, Iterator[Any]]:
        if self._form == "Parquet":
            from pyarrow.parquet import ParquetFile

            table = ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            self.row_count = table.metadata.num_rows
            names = [name for name in table.schema_arrow.names if name in wanted]
            return table.schema_arrow, table.iter_batches(_BATCH_ROWS, None, names, False)
        if self._form == "Arrow":
            table = pa.ipc.open_file(file)
            return table.schema, map(table.get_batch, range(table.num_record_batches))
        stream = pa.ipc.open_stream(file)
        return stream.schema, iter(stream)

    def _damage(self, error: Exception) -> str:
        kind = self._form.removesuffix(" stream")
        said = quoted_message(str(error) or type(error).__name__)
        return f"the {kind} file is cut off or damaged ({said})"

    def __iter__(self) -> Iterator[Record]:
        try:
            for whole in self._batches:
                batch = whole.select(list(self._converters))
                for start in range(0, batch.num_rows, _BATCH_ROWS):
                    yield from ((None, row) for row in self._rows(batch.slice(start, _BATCH_ROWS)))
        except _DAMAGE as error:
            raise BrokenOff(self._damage(error)) from error

    def _rows(self, batch: Any) -> Iterator[Columns | str]:
        """Convert a batch at once, or else row by row to find the one that is at fault."""
        rows = self._converted(batch)
        if not isinstance(rows, str):
            yield from rows
        elif batch.num_rows == 1:
            yield rows
        else:
            for index in range(batch.num_rows):
                yield from self._rows(batch.slice(index, 1))

    def _converted(self, batch: Any) -> list[Columns] | str:
        # Offsets that point outside a damaged file's buffers would crash the process.
        try:
            batch.validate(full=True)
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                return records.BAD_ENCODING
            raise
        if sum(map(_size, batch.columns)) > ROW_BYTES:
            return records.TOO_LARGE
        try:
            rows = [self._nulls | row for row in batch.to_pylist()]
            for name, convert in self._converters.items():
                for row in rows if convert else ():
                    row[name] = _apply(convert, row[name])
        except FileProblem as problem:
            return str(problem)
        except (ValueError, OverflowError, RecursionError):
            return "it has a value that cannot be read as JSON data"
        return rows


def _size(column: Any) -> int:
    # A slice of these types counts the values of the whole column as its own.
    is_shared = "_view" in str(column.type) or "dictionary<" in str(column.type)
    return len(str(column.to_pylist())) if is_shared else int(column.nbytes)


def _apply(convert: _Convert | None, value: Any) -> Any:
    return value if convert is None or value is None else convert(value)


def _converter(field: Any) -> _Convert | None:
    """Return what makes JSON data of a field's values, or None if they are that already."""
    kind, types = field.type, pa.types
    named = (field.metadata or {}).get(b"ARROW:extension:name")
    if named == b"arrow.json" or getattr(kind, "extension_name", None) == "arrow.json":
        return _from_json
    kind = getattr(kind, "storage_type", kind)
    if types.is_dictionary(kind):
        return _converter(pa.field("", kind.value_type))
    if types.is_struct(kind):
        members = {member.name: _converter(member) for member in kind}
        return lambda struct: {
            key: _apply(members[key], struct[key]) for key in struct if not is_filler(key, struct)
        }
    if types.is_map(kind):
        value = _converter(kind.item_field)
        return lambda pairs: {str(key): _apply(value, item) for key, item in pairs}
    if hasattr(kind, "value_field"):
        inner = _converter(kind.value_field)
        return (lambda items: [_apply(inner, item) for item in items]) if inner else None
    is_number = types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)
    return None if is_number or "string" in str(kind) else as_json_data


def _from_json(text: str) -> Any:
    value = json.loads(text)
    if records.is_too_deep([value]):
        raise FileProblem(records.TOO_DEEP)
    if records.has_surrogate(value):
        raise FileProblem(records.LONE_SURROGATE)
    return value
