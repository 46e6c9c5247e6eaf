import csv
import io
import json
import re
import shlex

import pytest

from tests.builders import WORDS, write_model

HOSTILE = ["[bold]x[/bold]", "=1+1", "a\0b", "\x1b[31m", "\x9b2J", "a\nb", " a", "a ", "\u202e"]
LISTS = [
    "models",
    "tokens heron-chat",
    "search pad",
    "conflicts",
    "families",
    "compat heron-base",
    "check",
    "rules",
    "schema",
    "stats",
    "sql 'select * from roles'",
]
OBJECTS = [
    "show heron-chat",
    "shared pad",
    "diff heron-base heron-v2",
    "compat heron-base heron-v2",
]


def csv_rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode(), newline="")))


@pytest.mark.parametrize("command", LISTS)
def test_a_list_is_the_same_in_every_format(examples, tokcat, command):
    as_json = json.loads(tokcat(*shlex.split(command), "--format", "json").stdout)
    lines = tokcat(*shlex.split(command), "--format", "jsonl").stdout.splitlines()
    assert as_json == [json.loads(line) for line in lines] != []
    as_csv = csv_rows(tokcat(*shlex.split(command), "--format", "csv"))
    assert [list(row) for row in as_csv] == [list(row) for row in as_json]


@pytest.mark.parametrize("command", OBJECTS)
def test_a_report_is_one_object(examples, tokcat, command):
    as_json = json.loads(tokcat(*shlex.split(command), "--format", "json").stdout)
    assert isinstance(as_json, dict)
    assert json.loads(tokcat(*shlex.split(command), "--format", "jsonl").stdout) == as_json
    assert csv_rows(tokcat(*shlex.split(command), "--format", "csv"))


def test_the_fixed_json_fields(examples, tokcat):
    shared = json.loads(tokcat("shared", "pad", "-f", "json").stdout)
    assert (shared["alone"], shared["none"], shared["unknown"]) == (1, 0, 2)
    assert shared["groups"][1]["id"] == 2
    member = shared["groups"][1]["models"][1]
    assert (member["model"], member["token"]) == ("loose/plover", "<pad>")
    hit = json.loads(tokcat("search", "--id", 32002, "-f", "json").stdout)[0]
    assert (hit["model"], hit["id"], hit["token"]) == ("loose/tern_added_tokens", 32002, "<pad>")
    assert hit["added"] is True
    assert hit["special"] is None
    finding = json.loads(tokcat("check", "-f", "json").stdout)[0]
    assert finding.keys() >= {"model", "rule", "severity", "message"}


def test_an_empty_answer_is_valid_and_no_failure(examples, tokcat):
    result = tokcat("search", "zzz", "-f", "json")
    assert (result.exit_code, json.loads(result.stdout)) == (0, [])
    assert tokcat("search", "zzz", "-f", "csv").stdout.startswith("model,id,token")


def test_only_a_table_is_cut(examples, tokcat):
    query = "select model, id, token from tokens"
    total = len(list(examples.sql(query)))
    table = tokcat("sql", query).stdout.splitlines()
    assert (len(table), table[-1].split()[2]) == (102, str(total - 100))
    assert len(tokcat("sql", query, "--limit", 0).stdout.splitlines()) == total + 1
    assert len(json.loads(tokcat("sql", query, "-f", "json").stdout)) == total
    assert len(json.loads(tokcat("sql", query, "-f", "json", "--limit", 3).stdout)) == 3


@pytest.fixture
def hostile(catalog, tmp_path):
    name = "[red]\x1b[2J"
    write_model(tmp_path / "m" / name, added=HOSTILE, pad_token="\x1b[31m", chat_template="\x1b[2J")
    write_model(
        tmp_path / "m" / "b", [*WORDS, "x"], added=HOSTILE, pad_token="a\0b", eos_token="\a"
    )
    catalog.ingest(tmp_path / "m")
    return name


@pytest.mark.parametrize("format", ["table", "json", "jsonl", "csv"])
def test_no_control_code_reaches_the_terminal(hostile, tokcat, format):
    for command in (
        ["models"],
        ["show", hostile],
        ["tokens", hostile],
        ["search", "--added"],
        ["shared", "pad"],
        ["conflicts"],
        ["families"],
        ["diff", hostile, "b"],
        ["compat", hostile, "b"],
        ["check"],
        ["sql", "select * from tokens"],
        ["show", "\x1b[1m"],
        ["remove", hostile],
    ):
        result = tokcat(*command, "--format", format)
        printed = (result.stdout_bytes + result.stderr_bytes).decode()
        assert printed
        assert not re.search(r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f]", printed), command


def test_a_table_shows_each_token_unlike_every_other(hostile, tokcat):
    table = tokcat("tokens", hostile, "--ids", "9-").stdout
    shown = [re.split(r" {2,}", line.strip())[1] for line in table.splitlines()[1:]]
    assert shown == [
        "[bold]x[/bold]",
        "=1+1",
        r'"a\x00b"',
        r'"\x1b[31m"',
        r'"\x9b2J"',
        r'"a\nb"',
        '" a"',
        '"a "',
        r'"\u202e"',
    ]


def test_json_and_raw_csv_give_the_exact_text(hostile, tokcat):
    command = ("tokens", hostile, "--ids", "9-", "--format")
    assert [row["token"] for row in json.loads(tokcat(*command, "json").stdout)] == HOSTILE
    assert [row["token"] for row in csv_rows(tokcat(*command, "csv", "--raw"))] == HOSTILE
    assert csv_rows(tokcat(*command, "csv"))[1]["token"] == "'=1+1"


def test_sql_says_when_it_stopped_counting_rows(examples, tokcat, monkeypatch):
    monkeypatch.setattr("catalog.ui.text.lists._MOST_ROWS_COUNTED", 5)
    assert "… and at least 5 more." in tokcat("sql", "select id from tokens", "-n", 1).stdout
    assert "… and 2 more." in tokcat("sql", "select id from tokens limit 3", "-n", 1).stdout
