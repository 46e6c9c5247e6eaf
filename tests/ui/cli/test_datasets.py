"""`count`, `check --data` and `chat --row` on the command line."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.queries.chat_models import PLAIN
from tests.queries.data.fixtures import model, splitter
from tests.queries.data.helpers import CUT, LENGTHS, ROWS, chat, lines, write_model, write_rows

__all__ = ["model", "splitter"]

CUT_OFF = ("--max-length", CUT, "--select", "data-end-cut-off")


@pytest.fixture
def data(model):
    """Row 2 is on line 3."""
    return write_rows(Path("d.jsonl"), [ROWS[0], "", *ROWS[1:]])


def as_json(result):
    return json.loads(result.stdout)


def test_the_table_of_one_model_has_a_histogram(tokcat, model, data):
    shown = tokcat("count", data, "-m", model, "--max-length", CUT).stdout.splitlines()
    assert " ".join(shown[0].split()) == "rows tokens median p95 p99 longest rows over 40 models"
    assert " ".join(shown[1].split()) == "4 165 30 60 60 60 2 m"
    assert sum("#" in line for line in shown) == 4


def test_the_table_of_several_models_names_what_was_left_out(tokcat, model):
    write_model(model.with_name("twin"))
    write_model(model.with_name("longer"), "x" + PLAIN)
    shown = tokcat("count", "-", "-m", "./models", input=lines([*ROWS, "{broken"])).stdout
    assert "m, twin" in shown
    assert "#" not in shown
    assert "1 row. The first is in standard input, row 5: it is not valid JSON" in shown


def test_count_fails_if_no_model_can_build_a_row(tokcat, model, data):
    result = tokcat("count", data, "-m", write_model(model, None))
    assert (result.exit_code, "no chat template" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    "words",
    [
        "./models/m --data d.jsonl e.jsonl -",
        "./models/m --data=d.jsonl e.jsonl --data -",
        "--data d.jsonl e.jsonl - ./models/m",
        "--data d.jsonl e.jsonl - -- ./models/m",
    ],
)
def test_data_takes_the_files_that_a_shell_gives(tokcat, data, words):
    write_rows(Path("e.jsonl"))
    found = as_json(tokcat("check", *CUT_OFF, "-f", "json", *words.split(), input=lines(ROWS)))
    assert sorted(each["file"] for each in found) == ["d.jsonl", "e.jsonl", "standard input"]


def test_each_format_has_the_rows_or_the_line(tokcat, model, data):
    def printed(format):
        return tokcat("check", model, "--data", data, *CUT_OFF, "--format", format).stdout

    [found] = json.loads(printed("json"))
    assert (found["rows"], found["row_count"]) == ([2, 4], 2)
    [cells] = csv.DictReader(io.StringIO(printed("csv")))
    assert (json.loads(cells["rows"]), cells["row_count"]) == ([2, 4], "2")
    assert ",file=d.jsonl,line=3::" in printed("github")
    [result] = json.loads(printed("sarif"))["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place == {"artifactLocation": {"uri": "d.jsonl"}, "region": {"startLine": 3}}
    assert "Checked 4 rows of d.jsonl (conversation)" in printed("table")


def test_fail_on_sets_the_status(tokcat, model, data):
    check = ("check", model, "--data", data, *CUT_OFF, "--fail-on")
    assert [tokcat(*check, level).exit_code for level in ("never", "warning")] == [0, 1]


def words_of(command):
    """Split a command as bash does."""
    if not shutil.which("bash"):
        pytest.skip("there is no bash")
    script = r"""tokcat() { printf '%s\0' "$@"; }; """ + command
    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    return list(map(os.fsdecode, printed.split(b"\0")[:-1]))


def command_in(table):
    [command] = (line for line in table.splitlines() if line.lstrip().startswith("tokcat chat"))
    return words_of(command)


@pytest.mark.parametrize(
    "name", ["it's a $(file) `x`.jsonl", "-d.jsonl", "d[1]*.jsonl", "a\n\x1b\x85\\.jsonl"]
)
def test_the_printed_command_shows_the_row(tokcat, model, name):
    write_rows(Path(name))
    folder = model.rename(model.with_name("my 'model'"))
    marker = "<|open|>assistant\n"
    check = ("check", folder, f"--data={name}", "--response-template", marker, *CUT_OFF)
    [shown] = as_json(tokcat(*command_in(tokcat(*check).stdout), "-f", "json"))
    assert (len(shown["ids"]), shown["tokens_cut"]) == (CUT, LENGTHS[1] - CUT)
    assert shown["trained_by"] == "response template"


def test_the_printed_command_names_another_catalog_and_the_field(tokcat, model):
    write_rows(Path("d.jsonl"), [row | {"text": "x"} for row in ROWS])
    tokcat("ingest", "models", "--db", "other.db", "--jobs", 1)
    check = ("check", "m", "--db", "other.db", "--data", "d.jsonl", "--field", "messages")
    result = tokcat(*command_in(tokcat(*check, *CUT_OFF).stdout))
    assert "40 tokens, and 10 more that are cut off. 19 trained" in result.stdout


def test_hostile_text_stays_text(tokcat, model):
    hostile = "\x1b[2J\u202e\n::error::x"
    rows = [chat(hostile * 3), {"messages": [{"role": hostile, "content": hostile}]}]
    data = write_rows(Path(f"{hostile}.jsonl"), [*rows, {"messages": hostile}])
    check = ("check", model, "--data", data, "--max-length", CUT)
    for command in (
        check,
        (*check, "--format", "github"),
        (*check, "--field", hostile),
        ("count", data, "-m", model),
        ("chat", data, "-m", model, "--row", 1, "--tokens"),
        ("chat", data, "-m", model, "--row", 3),
    ):
        result = tokcat(*command)
        output = result.stdout + result.stderr
        assert "\\x1b" in output
        assert not any(mark in output for mark in ("\x1b", "\u202e", "\n::error::"))


def test_a_pair_is_shown_by_its_sides(tokcat, model):
    row = {"prompt": "Q:", "chosen": "1", "rejected": "2"}
    shown = tokcat("chat", "-", "--row", 1, "-m", model, "--tokens", input=lines([row])).stdout
    assert shown.index("m (chosen)") < shown.index("Q:1") < shown.index("m (rejected)")
    assert shown.count("2 trained on, marked ^") == 2


def test_a_check_without_data_loads_no_engine_and_no_database(model):
    script = (
        "import sys; from catalog import Catalog; Catalog('none.db').check(sys.argv[1])\n"
        "print(*sys.modules)"
    )
    root = str(Path(__file__).parents[3])
    command, environment = [sys.executable, "-c", script, model], os.environ | {"PYTHONPATH": root}
    loaded = subprocess.check_output(command, env=environment, text=True).split()
    heavy = ("sqlalchemy", "transformers", "catalog.loaders.engines", "catalog.queries.data")
    assert [name for name in loaded if name.startswith(heavy)] == []
