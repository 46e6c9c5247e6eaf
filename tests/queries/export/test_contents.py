"""What the files hold, as other tools read them."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.builders import rows, write_files
from tests.queries.export.conftest import HOSTILE

MANUAL = Path(__file__).parents[3] / "docs" / "sql.md"


def documented(start):
    queries = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    return next(query for query in queries if query.startswith(start))


def read_parquet(path):
    return pq.read_table(path).to_pylist()


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def duck(filled, tmp_path, monkeypatch):
    filled.export(tmp_path / "out")
    monkeypatch.chdir(tmp_path / "out")
    with duckdb.connect() as connection:
        yield connection


def test_duckdb_gets_the_same_pad_groups(filled, duck):
    groups = [(g.id, [m.model for m in g.models]) for g in filled.shared("pad").groups]
    assert len(groups) == 2
    assert duck.execute(documented("select pad_id")).fetchall() == groups


def test_the_documented_join_rebuilds_the_tokens_view(filled, duck):
    duck.execute(documented("create view tokens"))
    rebuilt = duck.execute("select * from tokens").fetchall()
    assert Counter(rebuilt) == Counter(rows(filled, "select * from tokens"))
    assert {row[0] for row in rebuilt} == {model.name for model in filled.models()}


@pytest.mark.parametrize(
    ("format", "read", "as_read"),
    [
        ("parquet", read_parquet, lambda value: value),
        ("jsonl", read_jsonl, lambda value: value),
        ("csv", read_csv, lambda value: "" if value is None else str(value)),
    ],
)
def test_each_view_but_tokens_has_a_file_with_its_rows(filled, tmp_path, format, read, as_read):
    files = filled.export(tmp_path / "out", format=format, raw=True)

    views = {column.view for column in filled.schema()} - {"tokens"}
    assert {p.name for p in (tmp_path / "out").iterdir()} == {f"{v}.{format}" for v in views}
    for file in files:
        columns = [column.column for column in filled.schema(file.view)]
        found = [tuple(row[column] for column in columns) for row in read(file.path)]
        selected = ", ".join(columns).replace("plain_value", "cast(plain_value as text)")
        stored = rows(filled, f"select {selected} from {file.view}")
        assert Counter(found) == Counter(tuple(map(as_read, row)) for row in stored)
        assert file.rows == len(stored) > 0
        if file.view in ("added_tokens", "vocabularies"):
            assert set(HOSTILE) <= {row["token"] for row in read(file.path)}


def test_json_flags_are_booleans(filled, tmp_path):
    filled.export(tmp_path, format="jsonl")
    flags = {repr(row["special"]) for row in read_jsonl(tmp_path / "added_tokens.jsonl")}
    assert flags == {"True", "None"}


def test_csv_is_guarded_unless_it_is_raw(filled, tokcat, tmp_path):
    def tokens(*options):
        assert tokcat("export", tmp_path / "out", "--format", "csv", *options).exit_code == 0
        return {row["token"] for row in read_csv(tmp_path / "out" / "vocabularies.csv")}

    guarded = tokens()
    assert {"'=1+1", "'-2", "''s", "a\\x00b", "two\nlines"} <= guarded
    assert "=1+1" not in guarded
    assert set(HOSTILE) <= tokens("--raw")


def test_parquet_columns_are_typed_even_with_no_value_in_them(catalog, tmp_path):
    catalog.ingest(write_files(tmp_path / "bare", {"added_tokens.json": {"<tool>": 32000}}))
    catalog.export(tmp_path / "out")

    def types(view):
        schema = pq.read_schema(tmp_path / "out" / f"{view}.parquet")
        return {field.name: str(field.type) for field in schema}

    assert read_parquet(tmp_path / "out" / "vocabularies.parquet") == []
    assert types("vocabularies") == {"vocabulary": "string", "id": "int64", "token": "string"}
    expected = {"pad_id": "int64", "pad_token": "string", "stale": "bool", "vocab_size": "int64"}
    assert expected.items() <= types("models").items()
    assert types("added_tokens")["lstrip"] == "bool"
