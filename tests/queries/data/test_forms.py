"""A dataset gives the same answer, however it is saved or handed over."""

import csv
import functools
import gzip
import http.server
import json
import threading
from pathlib import Path

import pytest

from catalog import UsageError
from tests.queries.data.helpers import CUT, LENGTHS, ROWS, about_data, faults, lines, write_rows
from tests.sources.s3_server import bucket, s3_server

__all__ = ["bucket", "s3_server"]


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def table(separator):
    with open("d.csv", "w", newline="", encoding="utf-8-sig") as file:
        cells = [(number, json.dumps(row["messages"])) for number, row in enumerate(ROWS)]
        csv.writer(file, delimiter=separator).writerows([("id", "messages"), *cells])
    return "d.csv"


def arrow_table():
    return pytest.importorskip("pyarrow").Table.from_pylist(ROWS)


def parquet():
    pytest.importorskip("pyarrow.parquet").write_table(arrow_table(), "d.parquet")
    return "d.parquet"


def saved_to_disk():
    rows = arrow_table()
    Path("d").mkdir()
    with pytest.importorskip("pyarrow.ipc").new_stream("d/data.arrow", rows.schema) as writer:
        writer.write_table(rows)
    saved("d/state.json", json.dumps({"_data_files": [{"filename": "data.arrow"}]}))
    saved("d/dataset_info.json", "{}")
    return "d"


def in_memory():
    pytest.importorskip("fsspec").filesystem("memory").pipe("/forms/d.jsonl", lines(ROWS).encode())
    return "memory://forms/d.jsonl"


FORMS = {
    "lines": lambda: saved("d.jsonl", lines(ROWS)),
    "no suffix": lambda: saved("d", lines(ROWS)),
    "windows": lambda: saved("d.jsonl", "\ufeff" + lines(ROWS).replace("\n", "\r\n\r\n")),
    "list": lambda: saved("d.json", json.dumps(ROWS, indent=1)),
    "gzip": lambda: saved("d.jsonl.gz", gzip.compress(lines(ROWS).encode())),
    "commas": lambda: table(","),
    "semicolons": lambda: table(";"),
    "tabs": lambda: table("\t"),
    "parquet": parquet,
    "saved to disk": saved_to_disk,
    "memory": in_memory,
    "python list": lambda: ROWS,
    "generator": lambda: (row for row in ROWS),
    "data frame": lambda: pytest.importorskip("pandas").DataFrame(ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_count(catalog, model, form):
    assert catalog.count(FORMS[form](), model=model) == catalog.count(ROWS, model=model)


@pytest.mark.parametrize("form", FORMS)
def test_check(catalog, model, form):
    found = catalog.check(model, data=FORMS[form](), max_length=CUT)
    assert faults(found) == [("data-end-cut-off", (2, 4))]


@pytest.mark.parametrize("form", FORMS)
def test_a_row(catalog, model, form):
    [shown] = catalog.chat(FORMS[form](), row=2, model=model, tokens=True)
    assert len(shown.ids) == LENGTHS[1]


SHARDS = {
    "folder": lambda: "d",
    "glob": lambda: "d/*.jsonl",
    "list of paths": lambda: ["d/part-2.jsonl", Path("d/part-10.jsonl")],
    "a path twice": lambda: ["d", "./d/part-2.jsonl"],
    "iterator of paths": lambda: iter([Path("d/part-2.jsonl"), Path("d/part-10.jsonl")]),
    "splits": lambda: {"train": ROWS[:3], "test": ROWS[3:]}.values(),
    "list of datasets": lambda: [ROWS[:3], iter(ROWS[3:])],
}


@pytest.mark.parametrize("given", SHARDS.values(), ids=SHARDS)
def test_shards_are_counted_together_and_checked_apart(catalog, model, given):
    write_rows(Path("d/part-2.jsonl"), ROWS[:3])
    write_rows(Path("d/part-10.jsonl"), ROWS[3:])
    assert catalog.count(given(), model=model) == catalog.count(ROWS, model=model)
    found = catalog.check(model, data=given(), max_length=CUT)
    assert faults(found) == [("data-end-cut-off", (2,)), ("data-end-cut-off", (1,))]
    assert len(catalog.chat(given(), row=4, model=model, tokens=True)[0].ids) == LENGTHS[3]


def test_a_list_of_conversations_is_told_its_column(catalog, model):
    with pytest.raises(UsageError, match="Make each a row"):
        catalog.check(model, data=[row["messages"] for row in ROWS])


def test_a_dataset_of_the_datasets_library_in_any_format(catalog, model):
    rows = pytest.importorskip("datasets").Dataset.from_list(ROWS)
    for given in (rows, rows.with_format("pandas"), rows.to_iterable_dataset()):
        assert catalog.count(given, model=model) == catalog.count(ROWS, model=model)


@pytest.mark.parametrize("kind", [list, iter])
def test_a_value_that_is_no_row_is_named(catalog, model, kind):
    [found] = catalog.count(kind([*ROWS, object()]), model=model)
    assert found.why_left_out == "<rows>, row 5: it is not a dict"


def test_a_bucket(catalog, model, bucket):
    address = bucket.upload(write_rows(Path("d/train.jsonl")).parent)
    assert catalog.count(address, model=model) == catalog.count(ROWS, model=model)
    [found] = about_data(catalog.check(model, data=address, max_length=CUT))
    assert f"`tokcat chat {found.file} --row 2" in found.fix


def test_no_output_has_the_secret_of_an_address(tokcat, model, tmp_path, monkeypatch):
    pytest.importorskip("aiohttp")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    write_rows(tmp_path / "d.jsonl", [*ROWS, "{broken"])

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://user:secret@127.0.0.1:{server.server_port}/d.jsonl?key=secret"
        check = ("check", model, "--data", address, "--max-length", CUT)
        try:
            formats = ("table", "json", "csv", "github", "sarif")
            results = [tokcat(*check, "--format", format) for format in formats]
            results.append(tokcat("count", address, "--model", model))
            results.append(tokcat("chat", address, "--row", 5, "--model", model))
            tokcat(*check, "--write-baseline", "accepted.json")
        finally:
            server.shutdown()
    for output in [
        *(each.stdout + each.stderr for each in results),
        Path("accepted.json").read_text(),
    ]:
        assert "d.jsonl" in output
        assert "secret" not in output
        assert "tokcat chat" not in output
