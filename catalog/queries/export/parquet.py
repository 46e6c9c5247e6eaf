"""Writes rows as a Parquet file with typed columns, with one row group in memory at a time."""

import json
from collections.abc import Iterable, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import ColumnElement

from catalog.core.frames import NULLABLE_DTYPES
from catalog.core.serialize.chunks import chunks

_ROW_GROUP_BYTES = 32_000_000
_TYPES = {bool: pa.bool_(), int: pa.int64(), str: pa.string()}


def write_parquet(
    out: IO[bytes], columns: Iterable[ColumnElement[Any]], rows: Iterable[Sequence[object]]
) -> None:
    # The types are stated, because none could be inferred for a column of NULLs.
    types = {str(column.name): column.type.python_type for column in columns}
    fields = [(name, _TYPES[kind]) for name, kind in types.items()]
    schema = pa.schema(fields, metadata={"pandas": _notes_for_pandas(types)})
    with pq.ParquetWriter(out, schema, compression="zstd") as writer:
        group, size = [], 0
        for chunk in chunks(rows):
            group.append(pa.record_batch(list(zip(*chunk, strict=True)), schema=schema))
            size += group[-1].get_total_buffer_size()
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))


def _notes_for_pandas(types: dict[str, type]) -> str:
    """Return the metadata without which `read_parquet` makes floats of ids beside a NULL."""
    columns = [
        {
            "name": name,
            "field_name": name,
            "pandas_type": "unicode" if kind is str else str(_TYPES[kind]),
            "numpy_type": NULLABLE_DTYPES.get(kind, "object"),
            "metadata": None,
        }
        for name, kind in types.items()
    ]
    return json.dumps({"index_columns": [], "column_indexes": [], "columns": columns})
