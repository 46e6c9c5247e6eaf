"""The benchmark at a tiny scale. Its answers and its report are tested, never a time."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.__main__ import BENCHMARKS, main
from benchmarks.conversations import read_conversations, write_repeated
from benchmarks.programs import tokcat
from benchmarks.report import Result, Row, at_most, faster, markdown
from benchmarks.timing import Run, Timing
from tests.builders import write_files, write_model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")

ROWS = {
    "real": ["6 real folders", "6 that the loop loads"],
    "against": ["first ingest of 30 config-only models", "the same again, nothing changed"],
    "check": ["no chat template"],
    "check-chat": ["with a chat template"],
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
NEEDS |= dict.fromkeys(("check", "check-chat"), "transformers")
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


@pytest.fixture
def commit(tmp_path, monkeypatch):
    """Commit an edited copy of the code to a repository that stands in for the checkout's own."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")

    def make(appended, folders=("catalog", "migrations")):
        copy = tmp_path / "repository"
        for folder in folders:
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(tokcat.root / folder, copy / folder, ignore=ignored)
        for name, code in appended.items():
            (copy / name).write_text(f"{(copy / name).read_text()}\n{code}\n")
        monkeypatch.setenv("GIT_DIR", str(copy / ".git"))
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
        git = "git", "--work-tree", copy, "-c", "user.name=test", "-c", "user.email=test@localhost"
        for command in ["init"], ["add", "."], ["commit", "-m", "Earlier"]:
            subprocess.run([*git, *command], cwd=copy, check=True, capture_output=True)

    return make


def contents(work):
    return {path.relative_to(work): path.read_bytes() for path in work.rglob("*") if path.is_file()}


def test_every_row_is_reported_and_the_answers_agree(benchmark, tmp_path):
    assert list(ROWS) == list(BENCHMARKS)
    fine_tunes = benchmark(tmp_path, "--generate-only")[1].splitlines()[0]
    (empty := tmp_path / "empty").mkdir()

    model = next(Path(fine_tunes).glob("*/*"))
    models = "--real", fine_tunes, "--plain-model", model, "--chat-model", model
    status, report = benchmark(tmp_path, *models, "--datasets", empty)

    assert status == 0, report
    skipped = [name for name, package in NEEDS.items() if not find_spec(package)]
    skipped += ["against", *ON_DATASETS]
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


def test_a_ratio_has_the_spread_of_the_rounds_own_ratios():
    def timing(*seconds, earlier=None):
        return Timing([Run(each, 0, 0, [], b"") for each in seconds], earlier)

    ours = timing(1, 2, 4, earlier=timing(2, 1, 4))
    assert faster("", ours, "", [3, 8, 8], times=2).ratio == "4.00× faster (2.00–4.00)"
    row = at_most("", ours, "", [3, 8, 8], times=2)
    assert (row.ratio, row.earlier) == ("0.25× (0.25–0.50)", "2.00 s: 1.00× (0.50–2.00)")
    assert at_most("", timing(1), "", [2], times=2).ratio == "0.50×"


def test_an_earlier_commit_runs_its_own_code_in_every_process(benchmark, commit, tmp_path):
    log = tmp_path / "processes"
    note = f"import sys; print(sys.orig_argv[2:5], file=open({str(log)!r}, 'a'), flush=True)"
    commit({"catalog/__init__.py": note})

    options = "--against", "HEAD", "--only", "against", "help", "--scale", 0.01
    status, report = benchmark(tmp_path, *options)

    assert status == 0, report
    [unpacked] = (tmp_path / "commits").iterdir()
    assert re.search(rf"first ingest of 300 config-only models \|.*\| {unpacked.name}: ", report)
    assert re.search(r"`tokcat --help` \|.*× \| [\d.]+ m?s: [\d.]+× \|", report)
    assert log.read_text().count("'ingest'") == 2
    assert "serve" in log.read_text() or len(os.sched_getaffinity(0)) == 1
    assert list(unpacked.glob("catalog/ui/web/__pycache__/*.pyc"))


def test_a_commit_that_stores_other_models_gets_no_time(benchmark, commit, tmp_path):
    fewer = "import sys; sys.argv += ['--exclude', 'bert-*']"
    commit({"catalog/ui/cli/app.py": fewer})

    status, report = benchmark(tmp_path, "--against", "HEAD", "--only", "against")

    assert status == 1
    assert "models and pad ids against" in report and "| first ingest" not in report


def test_a_row_that_the_earlier_commit_cannot_run_keeps_its_own_time(benchmark, commit, tmp_path):
    commit({"catalog/ui/cli/app.py": "raise SystemExit(2)"})
    status, report = benchmark(tmp_path, "--against", "HEAD", "--only", "help")
    assert status == 0
    assert "| ratio |\n" in report and "| `tokcat --help`" in report


@pytest.mark.parametrize(
    ("revision", "cause"), [("absent", "absent^{commit}` failed"), ("HEAD", "no package `catalog`")]
)
def test_a_commit_that_cannot_run_is_refused_at_once(commit, tmp_path, capsys, revision, cause):
    commit({}, folders=["migrations"])
    assert main(["--work", str(tmp_path), "--against", revision, "--only", "help"]) == 1
    said = capsys.readouterr()
    assert cause in said.err and not said.out


def test_finished_parts_outlast_a_crash_and_an_interruption(benchmark, tmp_path, monkeypatch):
    def interrupted(space):
        raise KeyboardInterrupt

    monkeypatch.setitem(BENCHMARKS, "real", lambda space: 1 / 0)
    monkeypatch.setitem(BENCHMARKS, "show", interrupted)
    with pytest.raises(KeyboardInterrupt):
        benchmark(tmp_path, "--only", "real", "s3", "help", "show", "--skip", "s3")

    [saved] = (path.read_text() for path in tmp_path.glob("report-*.md"))
    assert "`real` failed" in saved and "| `tokcat --help`" in saved and "S3" not in saved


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
