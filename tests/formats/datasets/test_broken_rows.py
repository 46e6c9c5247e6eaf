"""A broken row says what is wrong with it, and costs neither the other rows nor much memory."""

import gzip
import json
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from catalog.core.limits import ROW_BYTES
from catalog.formats.datasets import open_rows
from catalog.sources.datasets import found_shards
from tests.formats.datasets.helpers import lines, samples, texts, user, write

SOUND = b'{"text": "a"}'
LAYOUTS = {
    "a.jsonl": lambda rows: b"\n".join(rows),
    "a.json": lambda rows: b"[" + b",\n".join(rows) + b"]",
}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (b'{"text" "a"}', "it is not valid JSON (expecting ':' delimiter)"),
        (b'{"text": "caf\xe9"}', "not valid UTF-8"),
        (b'{"text": "\\ud83d"}', "half of a surrogate pair"),
        (b"[1]", "it is a list, and not an object"),
        (b"null", "it is null, and not an object"),
        (b'{"txt": "a"}', 'it has no "text"'),
        (b'{"messages": []}', 'it has no "text"'),
        (b'{"text": NaN}', '"text" is null'),
        (b'{"text": 5}', '"text" is 5, and not text'),
        (b'{"text": %s}' % (b"[" * 200 + b"]" * 200), "nested more than 100"),
        (b'{"text": %s}' % (b"[" * 50_000 + b"]" * 50_000), "nested more than 100"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_broken_row(tmp_path, name, place, row, problem):
    rows = [SOUND, SOUND]
    rows.insert(place, row)
    found = texts(write(tmp_path / name, LAYOUTS[name](rows)))
    assert problem in found.pop(place) and found == ["a", "a"]


def test_a_first_line_that_is_cut_off(tmp_path):
    found = texts(write(tmp_path / "a.jsonl", b'{"id": 1,\n' + SOUND))
    assert "not valid JSON" in found[0] and found[1:] == ["a"]


def test_an_unrelated_column_breaks_nothing(tmp_path):
    content = '{"text": "a", "score": NaN, "note": "\\ud83d", "big": 1%s}' % ("0" * 30)
    assert texts(write(tmp_path / "a.jsonl", content)) == ["a"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", b'[%s, {"text": "b}, %s]' % (SOUND, SOUND)),
        ("a.json", b'[%s, {"text": "b", %s]' % (SOUND, SOUND)),
        ("a.json", b'[%s, {"text": "b' % SOUND),
        ("a.json", b"[%s %s]" % (SOUND, SOUND)),
        ("a.json", b"[%s] [%s]" % (SOUND, SOUND)),
        ("a.csv", b'text\na\n"b\nc\n'),
        ("a.jsonl.gz", gzip.compress(SOUND + b"\n" + SOUND, mtime=0)[:-8]),
        ("a.csv.gz", gzip.compress(b"text\na\nb", mtime=0)[:-8]),
    ],
)
def test_a_rest_that_cannot_be_found_is_said(tmp_path, name, content):
    first, last = texts(write(tmp_path / name, content))
    assert first == "a" and last.endswith("the rest of the file was not read")


def test_broken_rows_of_a_table(tmp_path):
    assert texts(write(tmp_path / "a.csv", b"id,text\n1,a,b\n2,caf\xe9\n3,c\n")) == [
        "it has 3 cells, and the header has 2",
        "it has bytes that are not valid UTF-8",
        "c",
    ]


def test_broken_rows_of_parquet(tmp_path):
    column = pa.array([b"a", b"caf\xe9", None, b"x" * (ROW_BYTES + 1), b"b"]).view(pa.string())
    pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet")
    assert texts(tmp_path / "a.parquet") == [
        "a",
        "it has bytes that are not valid UTF-8",
        '"text" is null, and not text',
        "it is over the limit of 10 MB for a row",
        "b",
    ]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ({"messages": []}, "it has no message"),
        ({"messages": "hi"}, "not a list of messages"),
        ({"messages": [user("a"), {"content": "b"}]}, 'message 2 of "messages" has no "role"'),
        ({"messages": [user("a")], "tools": "[{"}, '"tools" is text that is not valid JSON'),
        ({"messages": [user("a")], "chat_template_kwargs": {"tools": 1}}, "not a variable"),
        ({"conversations": [{"from": "gpt"}]}, 'no text as its "value"'),
        ({"conversations": [{"from": "function_call", "value": "f()"}]}, "not valid JSON"),
        ({"prompt": [user("a")], "completion": "b"}, "not a list of messages"),
        ({"instruction": "a", "output": "b", "history": ["c"]}, "not a pair of texts"),
        ({"input_ids": [1, 2.5]}, "2.5, which is not a whole number"),
        ({"input_ids": [1, True]}, "true, which is not a whole number"),
        ({"input_ids": [2**64]}, "too large"),
        ({"input_ids": [1, 2], "attention_mask": [1]}, '"attention_mask" has 1 value for 2 ids'),
    ],
)
def test_rows_that_do_not_keep_to_their_shape(row, problem):
    assert problem in samples([row])[0]


def peak_and_problems(path):
    tracemalloc.start()
    try:
        with found_shards([path]) as (shard,), open_rows(shard, None) as rows:
            problems = [(row.number, row.problem) for row in rows if row.problem]
        return tracemalloc.get_traced_memory()[1], problems
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "before", "piece", "after"),
    [
        ("a.jsonl", b'%s\n{"text": "' % SOUND, b"x", b'"}\n%s' % SOUND),
        ("a.json", b'[%s, {"text": "' % SOUND, b"x", b'"}, %s]' % SOUND),
        ("a.csv", b'text\na\n"', b"x" * 9_999 + b"\n", b'"\na\n'),
    ],
    ids=["lines", "list", "table"],
)
def test_a_huge_row_is_not_held(tmp_path, name, before, piece, after):
    path = write(tmp_path / name, before + piece * (8 * ROW_BYTES // len(piece)) + after)
    assert peak_and_problems(path)[0] < 8 * ROW_BYTES
    assert texts(path) == ["a", "it is over the limit of 10 MB for a row", "a"]


@pytest.mark.parametrize("form", [lines, json.dumps])
def test_memory_does_not_grow_with_the_rows(tmp_path, form):
    path = write(tmp_path / "a.json", form([{"text": "a" * 1_000}] * 5_000))
    peak, problems = peak_and_problems(path)
    assert peak < path.stat().st_size / 4 and not problems
