"""The same rows come out of every form, however it was saved."""

import csv
import datetime
import gzip
import io
import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from catalog.core.chat import Conversation
from catalog.core.dataset import Chat, Ids
from catalog.errors import SourceError, UsageError
from catalog.formats.datasets import is_dataset, open_rows
from catalog.sources.datasets import found_shards
from tests.formats.datasets.helpers import assistant, lines, read, samples, texts, user, write

CALLS = [{"type": "function", "function": {"name": "f", "arguments": {key: 1}}} for key in "ab"]
ROWS = [
    {"id": 1, "messages": [user('é "a", b; [c]\\'), assistant("one\ntwo\u2028three}")]},
    {"id": 2, "messages": [user("x" * 200_000), {**assistant(None), "tool_calls": CALLS}]},
]
EXPECTED = [(Chat(Conversation(row["messages"], generation_prompt=False)),) for row in ROWS]


def table(rows, separator=",", cell=json.dumps):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows([v if isinstance(v, str) else cell(v) for v in row.values()] for row in rows)
    return text.getvalue()


def arrow(data, new_writer=pq.ParquetWriter):
    sink = io.BytesIO()
    with new_writer(sink, data.schema) as writer:
        writer.write_table(data)
    return sink.getvalue()


TEXT_FORMS = {
    "lines.jsonl": lines(ROWS),
    "lines.json": lines(ROWS),
    "list.jsonl": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "row-per-line.json": "[\n" + ",\n".join(map(json.dumps, ROWS)) + "\n]\n",
    "objects.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "commas.csv": table(ROWS),
    "semicolons.csv": "sep=;\n" + table(ROWS, ";", repr),
    "bars.csv": table(ROWS, "|"),
    "tabs.tsv": table(ROWS, "\t", repr),
    "no-suffix": table(ROWS),
}
SAVINGS = {
    "clean": str.encode,
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TEXT_FORMS)
def test_text_forms(tmp_path, name, saving):
    assert samples(write(tmp_path / name, SAVINGS[saving](TEXT_FORMS[name]))) == EXPECTED


@pytest.mark.parametrize("writer", [pq.ParquetWriter, pa.ipc.new_stream, pa.ipc.new_file])
def test_arrow_forms_lose_the_null_keys_that_arrow_adds(tmp_path, writer):
    rows = [{**row, "image": b"\xff", "day": datetime.date.today()} for row in ROWS]
    path = write(tmp_path / "data", arrow(pa.Table.from_pylist(rows), writer))
    assert samples(path) == EXPECTED
    with found_shards([path]) as (shard,):
        assert is_dataset(shard)


def test_the_json_type_of_arrow(tmp_path):
    item = pa.field("item", pa.string(), metadata={"ARROW:extension:name": "arrow.json"})
    column = pa.array([list(map(json.dumps, row["messages"])) for row in ROWS], pa.list_(item))
    data = arrow(pa.table({"messages": column}), pa.ipc.new_stream)
    assert samples(write(tmp_path / "data.arrow", data)) == EXPECTED


def test_rows_that_share_a_buffer_are_measured_alone(tmp_path):
    column = pa.array([f"{n}{'a' * 100_000}" for n in range(120)]).dictionary_encode()
    path = write(tmp_path / "a.arrow", arrow(pa.table({"text": column}), pa.ipc.new_stream))
    assert texts(path) == column.to_pylist()


def test_lists_as_numpy_prints_them(tmp_path):
    printed = (
        "[{'role': 'user', 'content': 'a b', 'tool_calls': None}\n {'role': 'assistant', "
        f"'content': '', 'tool_calls': array({CALLS},\n   dtype=object)}}   ]"
    )
    ((chat,),) = samples(write(tmp_path / "a.csv", table([{"messages": printed}])))
    assert chat.conversation.messages == [user("a b"), {**assistant(""), "tool_calls": CALLS}]

    ids = "input_ids,labels\n[  1  20],[-100 -100]\n[1 2 ... 9],[1]\n"
    assert samples(write(tmp_path / "b.csv", ids)) == [
        (Ids([1, 20], [-100, -100]),),
        '"input_ids" was shortened with "..." when the file was written',
    ]


def test_a_cell_is_never_run(tmp_path):
    rows = [{"messages": f"[open({str(tmp_path / 'ran')!r}, 'w')]"}]
    assert "neither JSON nor" in samples(write(tmp_path / "a.csv", table(rows)))[0]
    assert not (tmp_path / "ran").exists()


def test_text_in_a_table_stays_as_it_is(tmp_path):
    wanted = [json.dumps([user("a")]), "[1, 2]", "a\r\nb\nc", " x", "", "x" * 200_000]
    assert texts(write(tmp_path / "a.csv", table([{"text": t} for t in wanted]))) == wanted
    assert texts(write(tmp_path / "b.csv", 'id, text\r\n1, "a,\r\nb"\r\n')) == ["a,\nb"]
    assert texts(write(tmp_path / "c.csv", 'prompt,completion\na,"{""b"": 1}"')) == ['a{"b": 1}']


@pytest.mark.parametrize("shift", range(8))
def test_a_list_is_cut_into_pieces_anywhere(tmp_path, shift):
    wanted = [" " * shift + '\\"]}' * 5_000, "b"]
    assert texts(write(tmp_path / "a.json", json.dumps([{"text": t} for t in wanted]))) == wanted


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.jsonl", '\n{"text": "a"}\n\n{"text": "b"}', [2, 4]),
        ("a.json", '[\n {\n  "text": "a"\n },\n {"text": "b"}]', [2, 5]),
        ("a.csv", 'text\n"a\na"\n\nb\n', [2, 5]),
    ],
)
def test_rows_know_their_numbers_and_lines(tmp_path, name, content, expected):
    rows = read(write(tmp_path / name, content))
    assert [(row.number, row.line) for row in rows] == list(enumerate(expected, 1))


def test_progress(tmp_path):
    rows = [{"text": "a" * 100}] * 5_000
    parquet = write(tmp_path / "a.parquet", arrow(pa.Table.from_pylist(rows)))
    with found_shards([write(tmp_path / "a.jsonl", lines(rows)), parquet, rows]) as shards:
        for shard in shards:
            with open_rows(shard, None) as opened:
                shares = [opened.share_read() for _ in opened]
            assert shares == sorted(shares) and shares[0] < 0.5 and shares[-1] == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.parquet", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("a.jsonl", "<!DOCTYPE html><html>", "a saved HTML page"),
        ("a.jsonl", b"\x80\x04\x95", "it is a Python pickle"),
        ("a.jsonl.zst", b"\x28\xb5\x2f\xfd", "compressed with Zstandard"),
        ("a.txt", "Once upon a time", "it is plain text"),
        ("a.bin", b"GGUF\3\0\0\0", "it is a binary file"),
        ("a.parquet", "Once upon a time", "it does not start as Parquet"),
        ("a.parquet", arrow(pa.table({"text": ["a"]}))[:-9], "the Parquet file is cut off"),
        ("a.jsonl", "\n", "it has no rows"),
        ("a.json", "[]", "it has no rows"),
        ("a.csv", "text\n", "it has no rows"),
        ("a.json", '["a", "b"]', "none of its first 2 rows can be read. Row 1: it is the text"),
        ("a.json", '{"data": [{"text": "a"}]}', 'its rows are inside "data"'),
        ("a.json", '{"text": {"0": "a", "1": "b"}}', "it is one object of columns"),
    ],
)
def test_a_file_without_rows_is_refused_at_once(tmp_path, name, content, cause):
    path = write(tmp_path / name, content)
    with found_shards([path]) as (shard,), pytest.raises(SourceError) as raised:
        open_rows(shard, None).__enter__()
    assert str(raised.value).startswith(f"{path}: {cause}")


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    path = write(tmp_path / "a.parquet", arrow(pa.table({"text": ["a"]})))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(UsageError, match="reading Parquet needs the `parquet` extra"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.CSV.gz", "", True),
        ("a.txt", '{"text": "a"}\n', True),
        ("a.txt", gzip.compress(b'[{"text": "a"}]', mtime=0), True),
        ("a.txt", '{"level": "info"}\n', False),
        ("a.txt", '{"error": "not found"}', False),
        ("a.txt", "[1] A footnote.", False),
        ("a.txt", "text\nand more", False),
        ("a.txt", "", False),
    ],
)
def test_what_counts_as_a_dataset(tmp_path, name, content, expected):
    with found_shards([write(tmp_path / name, content)]) as (shard,):
        assert is_dataset(shard) is expected
