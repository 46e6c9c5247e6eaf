"""Writes rows as a Parquet file with typed columns, with one row group in memory at a time."""

from collections.abc import Iterable, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import ColumnElement

from catalog.core.serialize.chunks import chunks

_ROW_GROUP_BYTES = 32_000_000
_TYPES = {bool: pa.bool_(), int: pa.int64(), str: pa.string()}


def write_parquet(
    out: IO[bytes], columns: Iterable[ColumnElement[Any]], rows: Iterable[Sequence[object]]
) -> None:
    # The types are stated, because none could be inferred for a column of NULLs.
    schema = pa.schema([(column.name, _TYPES[column.type.python_type]) for column in columns])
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
