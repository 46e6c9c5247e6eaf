"""Shards are found in folders, globs, pipes, addresses and Python values."""

import datetime
import functools
import gzip
import http.server
import io
import json
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from catalog.core.dataset import Ids
from catalog.core.limits import ROW_BYTES
from catalog.errors import SourceError, UsageError
from catalog.formats.datasets import is_dataset, open_rows
from catalog.loaders.engines.passages import whole_text
from catalog.sources.datasets import found_shards
from tests.formats.datasets.helpers import lines, read, samples, texts, write
from tests.sources.s3_server import bucket, s3_server  # noqa: F401


def one(text):
    return lines([{"text": text}]).encode()


def parquet(text):
    sink = io.BytesIO()
    pq.write_table(pa.table({"text": [text]}), sink)
    return sink.getvalue()


FILES = {
    "d/part-10.jsonl.gz": gzip.compress(one("b")),
    "d/part-2.jsonl": one("a"),
    "d/sub/x.parquet": parquet("c"),
    **dict.fromkeys(("d/README.md", "d/dataset_info.json", "d/.cache/x.json"), b"?"),
}


def names(*sources):
    with found_shards(sources) as shards:
        return [shard.name.replace(os.sep, "/") for shard in shards]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        write(tmp_path / name, content)
    return tmp_path


def test_folders_and_globs(files):
    expected = ["d/part-2.jsonl", "d/part-10.jsonl.gz", "d/sub/x.parquet"]
    assert names("d") == names("d/*") == names("d/**") == expected
    assert names("d/part-*", files / "d/part-2.jsonl") == expected[:2]
    write(files / "d/part-[2].jsonl", one("literal"))
    assert texts("d/part-[2].jsonl") == ["literal"]
    with found_shards(["d"]) as shards:
        assert pickle.loads(pickle.dumps(shards)) == shards
        assert shards[0].location == str(files / "d/part-2.jsonl")


def test_a_saved_dataset_has_the_files_that_it_lists(tmp_path):
    state = {"_data_files": [{"filename": "data-0.arrow"}]}
    write(tmp_path / "train/state.json", json.dumps(state))
    write(tmp_path / "train/earlier.arrow", "")
    with pytest.raises(SourceError, match=r"lists train/data-0\.arrow, which is missing"):
        names(tmp_path)
    listed = write(tmp_path / "train/data-0.arrow", "")
    assert names(tmp_path) == [listed.as_posix()]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("none.jsonl", "no such file"),
        ("d/*.csv", "no file has this name or matches it"),
        ("script", "scripts are never run"),
        ("nothing://user:secret@host/a.jsonl", "fsspec knows no"),
        ("memory://none/a.jsonl", "no such file"),
    ],
)
def test_what_is_not_there(files, source, cause):
    write(files / "script/loader.py", "raise SystemExit")
    with pytest.raises(SourceError, match=cause) as raised:
        read(source)
    assert "secret" not in str(raised.value)


def test_an_address_in_a_path_object():
    with pytest.raises(UsageError, match=r"^Write an address as text that starts with s3://\.$"):
        read(Path("s3://key:secret@bucket/a.jsonl"))


@pytest.mark.parametrize("content", [one("a"), parquet("a")], ids=["lines", "parquet"])
def test_standard_input_is_copied(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    with found_shards(["-", "-"]) as (shard,):
        assert shard.name == "standard input" and shard.is_temporary and is_dataset(shard)
        assert texts(shard.location) == ["a"]
    assert not os.path.exists(shard.location)


def assert_read_from(start):
    assert texts(f"{start}/d") == texts(f"{start}/d/*") == ["a", "b", "c"]
    assert names(f"{start}/d/part-*") == [f"{start}/d/part-2.jsonl", f"{start}/d/part-10.jsonl.gz"]
    assert whole_text(f"{start}/d/part-10.jsonl.gz") == one("b").decode()


def test_memory_from_many_threads(tmp_path):
    memory, start = fsspec.filesystem("memory"), f"memory://{tmp_path.name}"
    for name, content in {**FILES, "long.jsonl": one("a" * 1_000) * 2_000}.items():
        memory.pipe(f"{start}/{name}", content)
    try:
        assert_read_from(start)
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(texts, [f"{start}/long.jsonl"] * 4)) == [["a" * 1_000] * 2_000] * 4
    finally:
        memory.rm(start, recursive=True)


def test_s3(bucket):  # noqa: F811
    for name, content in FILES.items():
        bucket.put(name, content)
    assert_read_from(f"s3://{bucket.name}")
    with pytest.raises(SourceError, match="no such file"):
        read(f"s3://{bucket.name}/none.jsonl")


def test_http(files, monkeypatch):
    pytest.importorskip("aiohttp")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_head(self):
            return self.send_error(403) if "private" in self.path else super().send_head()

    handler = functools.partial(Handler, directory=files)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        start = f"http://user:secret@127.0.0.1:{server.server_port}"
        try:
            assert texts(f"{start}/d/part-2.jsonl?key=secret", f"{start}/d/sub/x.parquet") == [
                *"ac"
            ]
            assert "secret" not in names(f"{start}/d/part-2.jsonl?key=secret")[0]
            write(files / "large.jsonl", one("a" * 100_000) * 120)
            causes = {"none": "no such file", "private": "access denied", "large": "send a part"}
            for name, cause in causes.items():
                with pytest.raises(SourceError, match=cause) as raised:
                    read(f"{start}/{name}.jsonl?key=secret")
                assert "secret" not in str(raised.value)
        finally:
            server.shutdown()


class Array:
    def tolist(self):
        return [1, 2]


@pytest.mark.parametrize("kind", [list, iter])
def test_rows_from_python(kind):
    loop = []
    loop.append(loop)
    unrelated = {"image": object(), "day": datetime.date.today(), "loop": loop, 5: b"\xff"}
    rows = [{"input_ids": Array(), **unrelated, "sound": "x" * ROW_BYTES}, {"input_ids": b""}, 5]
    with found_shards([kind(rows)]) as (shard,):
        assert (shard.name, shard.is_temporary, is_dataset(shard)) == ("<rows>", kind is iter, True)
        for _ in range(2):
            with open_rows(shard, None) as opened:
                assert [(row.line, row.problem or row.samples) for row in opened] == [
                    (None, (Ids([1, 2]),)),
                    (None, '"input_ids" is of the type bytes'),
                    (None, "it is 5, and not an object"),
                ]


def test_a_data_frame():
    pandas = pytest.importorskip("pandas")
    rows = [{"instruction": "a", "output": "b"}, {"instruction": "a", "input": "c", "output": "b"}]
    assert samples(pandas.DataFrame(rows)) == samples(rows)


def test_values_that_are_not_rows():
    split = pa.table({"text": ["a"]})
    for value, cause in (
        ({"train": split}, "Give one of its splits: train"),
        ({"text": "a"}, "A dict is one row"),
        (split, "to_pylist"),
        (5, "the type int is no dataset"),
    ):
        with pytest.raises(UsageError, match=cause):
            read(value)
