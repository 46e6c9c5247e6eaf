"""How answers read: in a narrow terminal, in a pipe, and with many models."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest
from rich.cells import cell_len
from typer.testing import CliRunner

from catalog import Catalog
from catalog.ui.cli.app import app
from tests.builders import WORDS, write_model

LONG = "org/" + "a-very-long-name-" * 7
LONG_TOKENS = ["=" * 150, "長" * 70, "a  b " * 30]
COMMANDS = [
    "models",
    f"show {LONG}1",
    f"tokens {LONG}1",
    "search --added",
    "shared pad",
    "shared pad --id 0",
    "shared pad --by token --limit 0",
    "conflicts",
    "families",
    f"diff {LONG}1 org/m000 --limit 0",
    f"compat {LONG}1 {LONG}2",
    "compat org/m000",
    "check",
    "check --limit 0",
    "rules",
    "rules pad-is-eos",
    "schema",
    "sql 'select model, id, token from added_tokens'",
    "sql 'select name, vocabulary, vocabulary, pad_token, eos_token, tokenizer_class from models'",
]


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Runs a command on 112 models, in a terminal of some width or else in a plain pipe."""
    root = tmp_path_factory.mktemp("crowd")
    for number in range(110):
        pad = WORDS[0 if number < 105 else 3]
        write_model(root / "m" / f"org/m{number:03}", pad_token=pad, eos_token=WORDS[0])
    for number, order in ((1, 1), (2, -1)):
        added, template = LONG_TOKENS[::order], "{{ x }} " * 40
        write_model(root / "m" / f"{LONG}{number}", added=added, chat_template=template)
    Catalog(root / "catalog.db").ingest(root / "m", jobs=1)

    def run(command, columns=None):
        env = {"TOKCAT_DB": str(root / "catalog.db"), "COLUMNS": columns and str(columns)}
        return CliRunner().invoke(app, shlex.split(command), env=env, catch_exceptions=False)

    return run


@pytest.mark.parametrize("columns", [80, 100])
@pytest.mark.parametrize("command", COMMANDS)
def test_only_a_lone_name_passes_the_edge(crowd, command, columns):
    lines = crowd(command, columns).stdout.splitlines()
    assert lines
    for line in lines:
        if cell_len(line) > columns:
            assert re.fullmatch(r" {0,4}\S*org/\S+", line) or line.startswith("/"), line


def test_names_and_tokens_are_whole_in_a_narrow_table(crowd):
    table = crowd("search --added --model very-long", 80).stdout
    assert {f"{LONG}1", f"{LONG}2"} < set(table.split())
    joined = re.sub(r"↩\n( {8,}|)", "", table)
    assert "=" * 150 in joined
    assert "長" * 70 in joined


def test_a_pipe_gets_a_line_for_each_row_and_a_long_name_widens_only_its_own(crowd):
    header, *rows = crowd("models --limit 0").stdout.splitlines()
    assert len(rows) == 112
    assert [len(row) > 80 for row in (header, *rows)].count(True) == 2


def test_shared_opens_with_a_line_for_each_group(crowd):
    groups = json.loads(crowd("shared pad -f json").stdout)["groups"]
    lines = crowd("shared pad", 80).stdout.splitlines()
    assert [line.split() for line in lines[1:3]] == [
        [str(g["id"]), str(g["size"]), g["models"][0]["token"], f"({g['size']})"] for g in groups
    ]
    assert len(lines) < 10
    assert crowd("shared pad --id 0", 80).stdout.count("org/m") == 105
    assert crowd("shared pad --limit 0", 80).stdout.count("org/") == 112


def test_check_reports_a_common_finding_once(crowd):
    table = crowd("check --select pad-is-eos").stdout
    assert table.count("info pad-is-eos") == 1
    assert "105 models" in table.splitlines()[0]
    assert crowd("check --select pad-is-eos -n 0").stdout.count("info pad-is-eos") == 105
    assert len(json.loads(crowd("check --select pad-is-eos -f json").stdout)) == 105


def test_each_command_takes_some_models(crowd):
    assert crowd("shared pad --model 'org/m00[12]'").stdout.count("org/") == 2
    assert crowd("shared pad --model 'nobody/*'").stdout.startswith("No model matches.")
    assert (
        crowd("conflicts --model org/m").stdout
        == "No added token has different ids in different models.\n"
    )
    assert crowd("families --model org/m001").stdout.splitlines()[1:] == ["  org/m001"]


@pytest.mark.parametrize("format", ["table", "json"])
@pytest.mark.parametrize(
    "command",
    ["show", "tokens", "check", "families", "compat", "diff b/Smol-2", "shared pad --with"],
)
def test_a_choice_among_names_is_reported(catalog, tokcat, tmp_path, command, format):
    for name in ("a/smol", "b/Smol-2"):
        write_model(tmp_path / "m" / name)
    catalog.ingest(tmp_path / "m", jobs=1)
    reported = tokcat(*command.split(), "smol", "-f", format).stderr
    assert reported == "Taking 'smol' to mean a/smol. Other names contain it too: b/Smol-2.\n"
    assert tokcat(*command.split(), "a/smol", "-f", format).stderr == ""


def test_the_only_match_is_reported_unless_the_table_names_it(examples, tokcat):
    assert tokcat("show", "plover").stderr == ""
    assert "loose/plover" in tokcat("show", "plover", "-f", "csv").stderr
    assert "loose/plover" in tokcat("tokens", "plover").stderr


def test_tokens_of_a_stale_model_are_marked(catalog, tokcat, tmp_path):
    for name in "ab":
        write_model(tmp_path / name)
    catalog.ingest(tmp_path, jobs=1)
    (tmp_path / "b" / "tokenizer_config.json").write_text('{"pad_token": ')
    catalog.ingest(tmp_path, jobs=1)
    assert re.findall(r"\w \(stale\)", tokcat("search", "--id", 0).stdout) == ["b (stale)"]
    assert "Stale: b." in tokcat("tokens", "b").stdout
    assert "Stale: b." in tokcat("search", "--id", 0, "-f", "json").stderr
    assert "Stale" not in tokcat("tokens", "a").output


def test_a_role_is_not_echoed_with_its_escape_codes(catalog, tokcat, tmp_path):
    write_model(tmp_path / "a", extra_special_tokens={"\x1b[2J_token": WORDS[0]})
    catalog.ingest(tmp_path, jobs=1)
    for role in ("\x1b[2J", "\x1b[1m"):
        printed = tokcat("shared", role).output
        assert "\\x1b[" in printed
        assert "\x1b" not in printed


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_is_no_failure(catalog, tmp_path, closing):
    write_model(tmp_path / "a")
    command = [sys.executable, "-m", "catalog", "ingest", tmp_path / "a", "--db", catalog.path]
    ended = subprocess.run(["sh", "-c", f'"$@" {closing}', "sh", *command], check=False)
    assert (ended.returncode, catalog.stats().models) == (0, 1)
