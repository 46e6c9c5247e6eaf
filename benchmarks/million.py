"""The writer's memory beside a catalog of a million models."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from benchmarks.agreement import agree
from benchmarks.report import Result, Row, duration, megabytes
from benchmarks.workspace import CatalogFile, Workspace

_MOST_MEMORY = 500e6


def writer_memory(space: Workspace) -> Result:
    tree, small = space.configs_tenth, space.filled_catalog(space.configs_tenth)
    large, times = CatalogFile(space.folder / "million.db"), 100
    shutil.copy(small.path, large.path)
    _multiply(large.path, times)
    few, many = (catalog.ingest(tree.root, "--prune") for catalog in (small, large))
    models = len(tree.models) * times
    counts = {key: many.json()[key] for key in ("models", "unchanged")}
    agree("counts against the generator", counts, {"models": models, "unchanged": len(tree.models)})
    large.path.unlink()
    growth = many.peak_bytes / few.peak_bytes
    row = Row(
        f"peak memory of an ingest into a catalog of {models:,} models",
        megabytes(many.peak_bytes),
        f"of {len(tree.models):,}: {megabytes(few.peak_bytes)}",
        f"{growth:.2f}×",
        f"under {megabytes(_MOST_MEMORY)}",
        many.peak_bytes < _MOST_MEMORY,
    )
    note = (
        f"The catalog of {models:,} is synthetic: the rows of {len(tree.models):,} are copied"
        f" under other names and paths. Ingesting the real ones again with `--prune` took"
        f" {duration(many.seconds)} there, and {duration(few.seconds)} in their own catalog."
        " SQLite's page cache may take up to 32 MB."
    )
    return Result([row], [note])


def _multiply(path: Path, times: int) -> None:
    elsewhere = "'/store-' || :copy || "
    changed = {
        "id": "null",
        "name": f"{elsewhere} '/' || name",
        "path": f"{elsewhere} path",
        "identity": f"cast({elsewhere} path as blob)",
        "stamp": "random()",
    }
    with closing(sqlite3.connect(path)) as connection, connection:
        columns = [changed.get(c[1], c[1]) for c in connection.execute("pragma table_info(model)")]
        [(last,)] = connection.execute("select max(id) from model")
        connection.execute("pragma cache_size = -1000000")
        connection.executemany(
            f"insert into model select {', '.join(columns)} from model where id <= {last}",
            ({"copy": copy} for copy in range(1, times)),
        )
