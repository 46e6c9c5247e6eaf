"""A filter on a public view must use an index, which a small catalog would never show by time."""

import re
import sqlite3
from contextlib import closing

import pytest

TOKEN_VIEWS = ("tokens", "added_tokens")
# These have a row for each vocabulary or set of added tokens, not for each model or token.
SMALL = {"l": "token_list", "v": "vocabulary"}

QUERIES = [
    "select * from models where name = 'x'",
    "select name from models where pad_id = 0",
    "select name from models where eos_id = 0",
    "select name from models where vocabulary = 'x'",
    *(f"select * from {view} where model = 'x'" for view in TOKEN_VIEWS),
    *(f"select * from {view} where token = 'x'" for view in TOKEN_VIEWS),
    *(f"select * from {view} where id = 7" for view in TOKEN_VIEWS),
    "select * from tokens where model = 'x' and token = 'y'",
    "select * from tokens where model = 'x' and id = 7",
    "select count(*) from tokens where model in (select name from models where pad_id = 0)",
    "select t.* from roles r join tokens t on t.model = r.model and t.token = r.token"
    " where r.role = 'pad'",
    "select t.token, count(*) from roles r join tokens t on t.model = r.model and t.id = r.id"
    " where r.role = 'pad' group by 1",
    "select * from tokens a join tokens b on a.token = b.token"
    " where a.model = 'x' and b.model = 'y'",
    "select t.token from declared_ids d join tokens t on t.model = d.model and t.id = d.id"
    " where d.role = 'eos'",
    "select * from vocabularies where vocabulary = 'x'",
    "select * from vocabularies where token = 'x'",
    *(f"select * from roles where {key} = 'x'" for key in ("model", "role", "token", "id")),
    *(f"select * from stop_tokens where {key} = 'x'" for key in ("model", "token", "id")),
    *(f"select * from chat_templates where {key} = 'x'" for key in ("model", "format")),
    *(f"select * from declared_ids where {key} = 'x'" for key in ("model", "role", "id")),
    *(f"select * from findings where {key} = 'x'" for key in ("model", "rule")),
    *(
        f"select * from {v} where model = 'x'"
        for v in ("settings", "files", "chat_templates", "history")
    ),
]


def unindexed_steps(path, query):
    with closing(sqlite3.connect(path)) as plain:
        steps = [row[-1] for row in plain.execute(f"explain query plan {query}")]
    # A filter on a token or an id must be part of the lookup, or a whole list is read.
    needs_key = re.search(r"\b(token|id) =", query)

    def is_slow(step):
        if scanned := re.match(r"SCAN (?:TABLE \w+ AS )?(\w+)", step):
            # The last two are the 33 steps in which `settings` decodes one value.
            return scanned[1] not in (*SMALL, "CONSTANT", "decoded")
        return "AUTOMATIC" in step or "MATERIALIZE" in step

    whole_lists = [step for step in steps if step.endswith("(list_id=?)") and " t " in step]
    allowed = int("join tokens b" in query)
    return [*filter(is_slow, steps), *(whole_lists[allowed:] if needs_key else ())]


@pytest.mark.parametrize("query", QUERIES)
def test_a_filter_uses_an_index(ingested_examples, query):
    assert unindexed_steps(ingested_examples, query) == []


@pytest.mark.parametrize(
    ("index", "query"),
    [
        ("ix_token_entry_list_id_token", "select * from tokens where token = 'x'"),
        ("ix_model_pad_id_name", "select name from models where pad_id = 0"),
    ],
)
def test_a_lost_index_is_noticed(examples, index, query):
    with closing(sqlite3.connect(examples.path)) as plain:
        plain.execute(f"drop index {index}")
    assert unindexed_steps(examples.path, query)


def test_ingest_undoes_statistics_gathered_from_a_small_catalog(examples, tmp_path):
    query = "select * from sqlite_stat1 order by 1, 2"
    fixed = list(examples.sql(query))
    with closing(sqlite3.connect(examples.path)) as plain:
        plain.executescript("analyze")
    assert list(examples.sql(query)) != fixed
    examples.ingest(examples.show("wren").path)
    assert list(examples.sql(query)) == fixed
