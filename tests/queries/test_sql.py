import pickle
import sqlite3
from contextlib import closing

import pytest

from catalog import QueryError
from tests.builders import rows


def test_a_row_is_a_tuple_with_names(examples):
    (row,) = examples.sql("select name, pad_id from models where pad_id = :id", {"id": 60})
    assert row == ("runs/summary-lora", 60) == (row["name"], row.pad_id)
    assert dict(row) == {"name": "runs/summary-lora", "pad_id": 60}


def test_a_plain_connection_gets_the_same_answers(examples, tmp_path):
    (tmp_path / "links").mkdir()
    (tmp_path / "links/prod").symlink_to(examples.show("wren").path)
    examples.ingest(tmp_path / "links")
    with closing(sqlite3.connect(examples.path)) as plain:
        for view in {column.view for column in examples.schema()}:
            query = f"select * from {view}"
            assert plain.execute(query).fetchall() == rows(examples, query) != []


def test_schema_describes_every_column_of_every_view(examples):
    views = rows(examples, "select name from sqlite_master where type = 'view'")
    actual = {(v, c) for (v,) in views for c in examples.sql(f"select * from {v}").columns}
    assert {(column.view, column.column) for column in examples.schema()} == actual


@pytest.mark.parametrize(
    "query",
    [
        "delete from model",
        "update models set name = 'x'",
        "drop view models",
        "create temp table t (x)",
        "with doomed as (select 1) delete from model",
        "attach '{folder}/other.db' as other",
        "vacuum into '{folder}/other.db'",
        "pragma query_only = off",
        "pragma journal_mode = delete",
        "pragma writable_schema = on",
        "update sqlite_master set sql = ''",
        "select 1; delete from model",
        "commit",
        "analyze",
        "select load_extension('{folder}/other.db')",
    ],
)
def test_it_cannot_write_attach_or_change_a_setting(examples, tmp_path, query):
    before = examples.path.read_bytes()
    with pytest.raises(QueryError):
        list(examples.sql(query.format(folder=tmp_path)))
    assert examples.path.read_bytes() == before
    assert not (tmp_path / "other.db").exists()


def test_json_functions_and_recursion_are_reading(examples):
    query = """select j.value from settings s, json_each(s.value) j
               where model = 'acme/heron-chat' and s.key = 'architectures'"""
    assert rows(examples, query) == [("LlamaForCausalLM",)]
    counting = "with recursive n(i) as (select 1 union select i + 1 from n where i < 3)"
    assert rows(examples, f"{counting} select sum(i) from n") == [(6,)]


def test_a_mistake_gets_sqlites_message_and_the_views(examples):
    with pytest.raises(QueryError, match=r"(?s)no such table: tokenz.*models, tokens, roles"):
        examples.sql("select * from tokenz")


def test_a_mistake_met_while_rows_stream_is_explained_too(examples):
    query = "select json(iif(value < 3, '1', '{')) from json_each('[1, 2, 3]')"
    with pytest.raises(QueryError, match="malformed JSON"):
        list(examples.sql(query))


def test_rows_are_made_only_when_asked_for(examples):
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"
    stream = examples.sql(endless)
    assert [next(stream), next(stream)] == [(1,), (2,)]


def test_a_row_can_be_pickled_and_may_have_a_column_named_count(examples):
    with examples.sql("select count(*) as count from models") as stream:
        assert pickle.loads(pickle.dumps(next(stream))).count == 13


def test_a_number_finds_a_setting(examples):
    query = "select model from settings where key = 'vocab_size' and value = :size"
    assert rows(examples, query, size=24) == [("acme/wren-encoder",)]
