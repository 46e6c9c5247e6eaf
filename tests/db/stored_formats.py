"""Keeps a catalog of today's format, made from examples/, with the answers that it gives."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog import Catalog
from tests.places import EXAMPLES

STORED = Path(__file__).parent / "stored"


def answers(catalog):
    """Facts only, because a later release may word its reasons better."""
    stored_rules = {row.rule for row in catalog.sql("select rule from findings")}
    return {
        "shared": [
            [group.id, [member.model for member in group.models]]
            for group in catalog.shared("pad").groups
        ],
        "search": [[hit.model, hit.id, hit.token] for hit in catalog.search(" th", decoded=True)],
        "conflicts": sorted([side.token, side.id, side.size] for side in catalog.conflicts()),
        "families": sorted([family.base_size, *family.models] for family in catalog.families()),
        "diff": [catalog.diff("acme/heron-base", model.name).verdict for model in catalog.models()],
        "compat": [fit.model for fit in catalog.compat("acme/heron-chat")],
        "past": [
            [
                event.previous,
                catalog.show(event.previous).pad_id,
                len(list(catalog.tokens(event.previous))),
            ]
            for event in catalog.log()
            if event.previous
        ],
        "check": sorted([f.model, f.rule] for f in catalog.check() if f.rule in stored_rules),
    }


def view_rows(catalog, view, columns):
    query = f"select {', '.join(columns)} from {view}"
    return sorted((list(row) for row in catalog.sql(query)), key=repr)


def store(folder):
    catalog = Catalog(folder / "catalog.db")
    examples = shutil.copytree(EXAMPLES, folder / "examples")
    # This gives the catalog some earlier versions too.
    config = examples / "acme/heron-chat/tokenizer_config.json"
    config.write_text(config.read_text().replace('"<pad>"', '"</s>"'))
    catalog.ingest(examples)
    shutil.copy(EXAMPLES / config.relative_to(examples), config)
    catalog.ingest(examples)
    dump = STORED / f"{catalog.stats().schema_revision}.sql"
    if dump.exists():
        raise SystemExit(f"{dump.name} is stored already. A released format never changes.")
    with closing(sqlite3.connect(catalog.path, isolation_level=None)) as plain:
        # This makes the dump the same on every machine.
        moved = "replace({}, :checkout, '')"
        plain.execute(
            f"update model set path = {moved.format('path')}, signature = x'00', stamp = null,"
            f" identity = cast({moved.format('cast(identity as text)')} as blob)",
            {"checkout": str(folder)},
        )
        for table in "event", "past_version":
            plain.execute(f"update {table} set path = replace(path, ?, '')", [str(folder)])
        plain.execute("delete from passed_over")
        dump.write_text("\n".join(plain.iterdump()) + "\n", encoding="utf-8")
    records = [{"answers": answers(catalog)}]
    for view in dict.fromkeys(column.view for column in catalog.schema()):
        columns = [column.column for column in catalog.schema(view)]
        records.append(
            {"view": view, "columns": columns, "rows": view_rows(catalog, view, columns)}
        )
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    dump.with_suffix(".jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        store(Path(scratch).resolve())
