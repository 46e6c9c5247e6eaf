"""Looks at a catalog's file with plain sqlite3, as any other client would."""

import sqlite3
from collections import defaultdict
from contextlib import closing

VIEWS_BY_MODEL = {
    "models": "name",
    **dict.fromkeys(["tokens", "roles", "declared_ids", "settings", "files"], "model"),
    **dict.fromkeys(["findings", "chat_templates"], "model"),
}


def query(path, sql, *parameters):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=60)) as connection:
        return connection.execute(sql, parameters).fetchall()


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def tables(path):
    listed = query(path, "select name from sqlite_master where type = 'table'")
    return [name for (name,) in listed]


def row_counts(path):
    """Count rows, except the log and inline decodes, which depend on the catalog's past."""
    counted = {table: table for table in tables(path) if table != "event"}
    counted["decoded"] = "decoded where spare is null"
    return {t: query(path, f"select count(*) from {rows}")[0][0] for t, rows in counted.items()}


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def contents(path):
    """All that the public views say of each model, once the file has proved sound."""
    if not path.exists():
        return {}
    assert query(path, "pragma integrity_check") == [("ok",)]
    assert query(path, "pragma foreign_key_check") == []
    models = defaultdict(dict)
    for view, key in VIEWS_BY_MODEL.items() if tables(path) else ():
        for name, *row in sorted(query(path, f"select {key}, * from {view}"), key=repr):
            models[name].setdefault(view, []).append(tuple(row))
    return dict(models)


def names(path):
    return [name for (name,) in query(path, "select name from models order by name")]


def files_beside(path):
    return sorted(file.name for file in path.parent.glob(f"{path.name}*"))
