"""The benchmark at a tiny scale. Its answers and its report are tested, never a time."""

import json
import sys
from importlib.util import find_spec

import pytest

from benchmarks.__main__ import BENCHMARKS, main
from benchmarks.conversations import read_conversations, write_repeated
from benchmarks.report import Result, Row, markdown
from tests.builders import write_files, write_model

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
    "data": ["`count` of 100 conversations", "`check --data` of 100 conversations"],
    "data-memory": ["`count` of 1,000 conversations", "`check --data` of 1,000 conversations"],
    "data-huge-row": ["refuses a row of 20 MB"],
    "chat": ["6 chat models"],
    "probing": ["probing "],
    "help": ["`tokcat --help`"],
}
NEEDS = dict.fromkeys(("real", "fine-tunes", "count", "count-memory", "chat"), "transformers")
NEEDS["duckdb"] = "duckdb"
NEEDS["s3"] = "s3fs"
ON_DATASETS = ["data", "data-memory", "data-huge-row"]
TURNS = [{"role": "user", "content": "a b"}, {"role": "assistant", "content": "b"}]
ASKED, ANSWERED = {"from": "human", "value": "a b"}, {"from": "gpt", "value": "b"}
CALLED = {"from": "function_call", "value": '{"name": "f", "arguments": {}}'}
RETURNED = {"from": "observation", "value": "a"}
DATASETS = {
    "alpaca.json": [{"instruction": "a b", "input": "", "output": "b"}],
    "messages.json": [{"messages": TURNS}],
    "preferences.json": [{"conversations": [ASKED], "chosen": ANSWERED}],
    "tools.json": [
        {"conversations": [ASKED, CALLED, RETURNED, ANSWERED], "tools": '[{"name": "f"}]'}
    ],
}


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
    (empty := tmp_path / "empty").mkdir()

    status, report = benchmark(tmp_path, "--real", fine_tunes, "--datasets", empty)

    assert status == 0, report
    skipped = [name for name, package in NEEDS.items() if not find_spec(package)] + ON_DATASETS
    expected = [words for name in ROWS if name not in skipped for words in ROWS[name]]
    rows = [line for line in report.splitlines() if line.startswith("|")][2:]
    for words, row in zip(expected, rows, strict=True):
        assert words in row
    assert all(f"`{name}` was skipped" in report for name in skipped)
    assert "Hardware: " in report and "SQLite 3." in report


def test_a_missed_target_is_named_under_the_table():
    rows = [
        Row(work, "1 s", "2 s", "2×", "3× faster", work == "quick") for work in ("quick", "slow")
    ]
    report = list(markdown([Result(rows, [])], 1, 7))
    assert report[2:4] == ["| quick | 1 s | 2 s | 2× |", "| slow | 1 s | 2 s | 2× |"]
    assert [line for line in report if "target" in line] == [
        "- **Missed its target** (3× faster): slow."
    ]


def test_datasets_of_each_shape_become_distinct_conversations(tmp_path):
    *plain, with_tools = conversations = read_conversations(write_files(tmp_path, DATASETS))
    assert plain == [{"messages": TURNS}] * 3
    assert with_tools["tools"] == [{"type": "function", "function": {"name": "f"}}]
    assert with_tools["messages"][1]["tool_calls"][0]["function"]["name"] == "f"

    write_repeated(path := tmp_path / "rows.jsonl", conversations, 10)
    assert len(set(path.read_text().splitlines())) == 10


def test_the_rows_on_datasets_are_reported_and_the_answers_agree(benchmark, tmp_path):
    pytest.importorskip("transformers")
    template = "{% for m in messages %}<s>{{ m.role }} {{ m.content }}</s>{% endfor %}"
    template += "{% if add_generation_prompt %}<s>assistant {% endif %}"
    model = write_model(tmp_path / "model", chat_template=template)
    datasets = write_files(tmp_path / "datasets", DATASETS)

    options = "--datasets", datasets, "--chat-model", model, "--only", *ON_DATASETS
    status, report = benchmark(tmp_path, *options)

    assert status == 0, report
    assert all(words in report for name in ON_DATASETS for words in ROWS[name])
    assert "4 real ones are repeated to 100 rows" in report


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
