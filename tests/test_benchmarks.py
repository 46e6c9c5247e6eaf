"""The benchmark at a tiny scale. Its answers and its report are tested, never a time."""

import json
import sys
from importlib.util import find_spec

import pytest

from benchmarks.__main__ import BENCHMARKS, main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")

ROWS = {
    "real": ["6 real folders", "6 that the loop loads"],
    "new-rules": ["changed only a rule"],
    "fine-tunes": ["AutoTokenizer loop, scaled", "sha256", "size of their catalog"],
    "scaling": ["100 config-only models", "peak memory"],
    "unchanged": ["find -printf"],
    "million": ["an ingest into a catalog of"],
    "history": ["10 changes of one setting"],
    "s3": ["20 models from S3", "`--jobs 1`", "1 GB weight file"],
    "show": ["`show "],
    "search-exact": ["`search --exact "],
    "search-id": ["`search --id "],
    "models": ["`models --pad-id "],
    "shared": ["`shared pad`"],
    "search": ["`search "],
    "diff": ["`diff A B`"],
    "families": ["`families`"],
    "conflicts": ["`conflicts`"],
    "compat": ["`compat A`"],
    "duckdb": ["DuckDB"],
    "count": ["6 checkpoints"],
    "count-memory": ["peak memory of `count`"],
    "chat": ["6 chat models"],
    "probing": ["probing "],
    "help": ["`tokcat --help`"],
}
NEEDS = dict.fromkeys(("real", "fine-tunes", "count", "count-memory", "chat"), "transformers")
NEEDS["duckdb"] = "duckdb"
NEEDS["s3"] = "s3fs"


@pytest.fixture
def benchmark(capsys):
    def run(work, *options):
        status = main([*map(str, ("--work", work, "--scale", 0.001, "--repeat", 1, *options))])
        return status, capsys.readouterr().out

    return run


def contents(work):
    return {path.relative_to(work): path.read_bytes() for path in work.rglob("*") if path.is_file()}


def test_every_row_is_reported_and_the_answers_agree(benchmark, tmp_path):
    assert list(ROWS) == list(BENCHMARKS)
    fine_tunes = benchmark(tmp_path, "--generate-only")[1].splitlines()[0]

    status, report = benchmark(tmp_path, "--real", fine_tunes)

    assert status == 0, report
    skipped = [name for name, package in NEEDS.items() if not find_spec(package)]
    expected = [words for name in ROWS if name not in skipped for words in ROWS[name]]
    rows = [line for line in report.splitlines() if line.startswith("|")][2:]
    for words, row in zip(expected, rows, strict=True):
        assert words in row
        assert row.endswith(("| yes |", "| **no** |"))
    assert all(f"`{name}` was skipped" in report for name in skipped)
    assert "Hardware: " in report and "SQLite 3." in report


def test_an_answer_that_differs_fails_the_run_and_gets_no_time(benchmark, tmp_path):
    benchmark(tmp_path, "--generate-only")
    for config in tmp_path.glob("*/store/models/bases/bert-*/tokenizer_config.json"):
        config.write_text(json.dumps(json.loads(config.read_bytes()) | {"pad_token": "[UNK]"}))

    status, report = benchmark(tmp_path, "--only", "shared")

    assert status == 1
    assert "`shared` failed" in report and "bases/bert-" in report
    assert "| `shared pad`" not in report


def test_trees_are_the_same_each_time_and_are_written_once(benchmark, tmp_path):
    for work in ("a", "b"):
        benchmark(tmp_path / work, "--generate-only")
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != {}

    config = next(tmp_path.glob("a/*/configs/models/*/*/config.json"))
    config.write_text("kept")
    benchmark(tmp_path / "a", "--generate-only")
    assert config.read_text() == "kept"
