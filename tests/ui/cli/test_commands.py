import json
import os
import pty
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from catalog import Catalog
from catalog.checks import read_model
from catalog.loaders.templates import sandbox
from tests.builders import write_files, write_model
from tests.places import EXAMPLES


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("models no-such-thing", 0),
        ("check", 1),
        ("check heron-base", 0),
        ("check checkpoint-500", 0),
        ("check checkpoint-500 --fail-on warning", 1),
        ("check --ignore stop-token-missing,lfs-pointer", 0),
        ("check --select lfs-pointer --fail-on never", 0),
        ("check --select no-such-rule", 2),
        ("compat heron-base heron-mini", 0),
        ("compat heron-base heron-mini --for vllm", 1),
        ("compat heron-base kestrel", 1),
        ("compat heron-v2", 0),
        ("compat kestrel", 1),
        ("diff heron-base heron-v2", 0),
        ("show nobody", 2),
        ("tokens heron-base --ids 9-3", 2),
        ("tokens heron-base --ids x", 2),
        ("shared pad --by token --from config", 2),
        ("sql 'select :a' --param a", 2),
        ("sql 'selec 1'", 2),
        ("models --format xml", 2),
        ("ingest", 2),
        ("ingest no-such-folder", 2),
        ("ingest --from-file no-such-list", 2),
    ],
)
def test_exit_status(examples, tokcat, command, status):
    result = tokcat(*shlex.split(command))
    assert result.exit_code == status
    complaints = [line for line in result.stderr.splitlines() if not line.startswith("Taking ")]
    assert (bool(complaints), bool(result.stdout)) == (status == 2, status != 2)


def test_a_missing_catalog_says_how_to_make_one(tokcat, catalog):
    result = tokcat("shared", "pad")
    assert result.exit_code == 2
    assert "tokcat ingest" in result.stderr
    assert not catalog.path.exists()


def test_check_of_a_path_touches_no_catalog(tokcat, catalog):
    result = tokcat("check", EXAMPLES / "community/heron-reupload")
    assert result.exit_code == 1
    assert 'set "eos_token_id" to [2, 61]' in result.stdout
    assert not catalog.path.exists()


def test_check_goes_on_past_a_folder_that_it_cannot_search(catalog, tmp_path, monkeypatch):
    write_model(tmp_path / "m/open", pad_token="</s>")
    write_model(tmp_path / "m/shut")
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("shut"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert [finding.rule for finding in catalog.check(tmp_path / "m")] == [
        "not-checked",
        "pad-is-eos",
    ]


def test_ingest_says_when_models_are_gone(tokcat, tmp_path):
    write_model(tmp_path / "m/old")
    tokcat("ingest", tmp_path / "m")
    shutil.rmtree(tmp_path / "m/old")
    write_model(tmp_path / "m/new")
    assert "The files of 1 model are gone" in tokcat("ingest", tmp_path / "m").stdout
    assert "--prune forgets" not in tokcat("ingest", tmp_path / "m", "--prune").stdout


def test_a_hub_id_without_its_scheme_gets_a_hint(tokcat):
    assert "write hf://some-org/gpt2" in tokcat("ingest", "some-org/gpt2").stderr


def test_the_catalog_can_be_named_before_the_command(tokcat, ingested_examples):
    assert "acme/heron-base" in tokcat("--db", ingested_examples, "models").stdout


def test_a_bug_is_not_taken_for_an_answer():
    script = "import catalog, catalog.ui.cli.app as a; catalog.Catalog = None; a.run()"
    ended = subprocess.run([sys.executable, "-c", script, "check"], capture_output=True, text=True)
    assert (ended.returncode, "This is a bug" in ended.stderr) == (2, True)


def test_stored_findings_are_those_of_the_paths(examples):
    assert sorted(examples.check(), key=repr) == sorted(examples.check(EXAMPLES), key=repr)


def test_ingest_reports_problems_apart_from_its_result(tokcat):
    result = tokcat("ingest", EXAMPLES, "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["added"]) == (1, 13)
    assert "kestrel-clone/tokenizer.json: Git LFS pointer: run git lfs pull" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sources_come_from_a_list(tokcat, catalog, tmp_path, encoding):
    folders = [write_model(tmp_path / name) for name in ("one", "two é")]
    listing = tmp_path / "list"
    listing.write_bytes("# mine\r\n{}\r\n\r\n{}\r\n".format(*folders).encode(encoding))
    assert tokcat("ingest", "--from-file", listing).exit_code == 0
    assert [model.name for model in catalog.models()] == ["one", "two é"]


def test_sql_from_standard_input_with_parameters(examples, tokcat):
    query = "select model from tokens where token = :t and id = :i"
    result = tokcat("sql", "-", "--param", "t=<pad>", "--param", "i=2", "-f", "json", input=query)
    assert json.loads(result.stdout) == [{"model": "loose/plover"}]


def run(*args, **options):
    command = [sys.executable, *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options)


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", {"sqlalchemy", "rich", "msgspec"}),
        ("shared pad", {"alembic", "huggingface_hub", "jinja2", "datasette", "pyarrow", "rich"}),
        ("search --exact <s> --format json", {"pydantic"}),
        (f"ingest {EXAMPLES}/acme/heron-base --db new.db", {"pydantic"}),
        (f"check {EXAMPLES}/acme/heron-chat", {"pydantic", "catalog.compare", "rich", "minijinja"}),
        ("show heron-chat", {"alembic", "huggingface_hub", "jinja2", "sqlalchemy.orm"}),
    ],
)
def test_a_command_imports_only_what_it_needs(examples, tmp_path, command, unwanted):
    env = {**os.environ, "TOKCAT_DB": str(examples.path)}
    log = run("-X", "importtime", "-m", "catalog", *command.split(), env=env, cwd=tmp_path).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(
    "command",
    [
        "rules",
        "check acme/heron-chat",
        "check ./acme/heron-chat --db real.db",
        "check . --select id-out-of-range --format github",
        "check runs --format sarif",
        "check runs --write-baseline accepted.json",
        "check acme --fix --unsafe-fixes",
        "check acme --diff --unsafe-fixes",
        "check runs/support-bot --base acme/heron-base",
        "diff acme/heron-base acme/heron-chat",
        "compat acme/heron-base acme/heron-chat",
    ],
)
def test_work_on_paths_does_not_import_sqlalchemy(examples, tmp_path, monkeypatch, command):
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    shutil.copy(examples.path, folder / "real.db")
    monkeypatch.setenv("TOKCAT_DB", "absent.db")
    arguments = [sys.executable, "-X", "importtime", "-m", "catalog", *command.split()]
    ended = subprocess.run(arguments, capture_output=True, text=True, cwd=folder, check=False)
    assert ended.returncode in (0, 1), ended.stderr[-500:]
    assert "catalog.api" in ended.stderr
    assert "sqlalchemy" not in ended.stderr


def test_a_worker_of_ingest_imports_only_what_it_needs():
    imported = run("-c", "import sys, catalog.ingest.worker; print(*sys.modules)").stdout.split()
    assert not {"catalog.records", "sqlalchemy", "typer", "jinja2"} & set(imported)


def test_the_workers_of_a_first_ingest_get_their_batches_before_sqlalchemy_is_imported(tmp_path):
    script = """
import sys
from catalog import Catalog
from catalog.ingest import batches
batches.BATCH_BYTES = 200_000
from catalog.ingest.pool import LocalWorkers
submit, seen = LocalWorkers.submit, []
LocalWorkers.submit = lambda *given: seen.append("sqlalchemy" in sys.modules) or submit(*given)
print(Catalog("new.db").ingest(sys.argv[1], jobs=2).added > 0, seen[0])
"""
    assert run("-c", script, EXAMPLES, cwd=tmp_path).stdout.split() == ["True", "False"]


def test_checking_a_path_from_python_does_not_import_sqlalchemy(tmp_path):
    script = (
        "import sys; from catalog import Catalog;"
        "print(len(Catalog('absent.db').check(sys.argv[1])), 'sqlalchemy' in sys.modules)"
    )
    findings, is_imported = run("-c", script, EXAMPLES, cwd=tmp_path).stdout.split()
    assert (int(findings) > 0, is_imported) == (True, "False")


def test_the_shell_completes_model_names(examples):
    env = {
        **os.environ,
        "TOKCAT_DB": str(examples.path),
        "_TOKCAT_COMPLETE": "complete_bash",
        "COMP_WORDS": "tokcat show acme/heron-c",
        "COMP_CWORD": "2",
    }
    assert run("-m", "catalog", env=env).stdout.split() == ["acme/heron-chat"]


def test_a_terminal_gets_a_progress_bar(tmp_path):
    # The bar waits before it shows, so that quick work stays quiet. Here it does not.
    script = "from catalog.ui.cli import app, progress; progress._QUIET_SECONDS = 0; app.run()"
    command = [sys.executable, "-c", script, "ingest", EXAMPLES, "--db", tmp_path / "c.db"]
    terminal, its_end = pty.openpty()
    shown = b""
    with subprocess.Popen(command, stderr=its_end, env={**os.environ, "TERM": "xterm"}):
        os.close(its_end)
        with suppress(OSError):
            while data := os.read(terminal, 4096):
                shown += data
    os.close(terminal)
    assert b"Reading models" in shown


def test_ctrl_c_within_generated_code_has_the_same_status(tmp_path):
    # The interrupt comes inside `exec`, as it does while a dataclass is being made.
    (tmp_path / "interrupted.py").write_text(
        "import catalog, catalog.ui.cli.app as a\n"
        "catalog.Catalog = lambda db: exec('raise KeyboardInterrupt')\n"
        "a.run()\n"
    )
    command = [sys.executable, "-m", "interrupted", "stats"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (130, "Interrupted.\n")


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        ("pad --with bare", "bare has no pad token."),
        ("pad --with lost", "The pad id of lost is unknown."),
        ("pad --with own", "No other model is known to share the pad id of own."),
        ("pad --with own --id 77", "The pad id of own is not 77."),
        ("pad --with bare --from config", "bare has no pad id in config.json."),
    ],
)
def test_shared_says_why_one_model_is_in_no_group(catalog, tokcat, tmp_path, options, answer):
    write_model(tmp_path / "m/bare", pad_token=None, config={"vocab_size": 99})
    write_model(tmp_path / "m/own", pad_token="a")
    write_files(tmp_path / "m/lost", {"tokenizer_config.json": {"pad_token": "<pad>"}})
    for twin in ("first", "second"):
        write_model(tmp_path / "m" / twin, pad_token="b")
    catalog.ingest(tmp_path / "m", jobs=1)
    assert tokcat("shared", *options.split()).stdout.splitlines()[0] == answer


def test_a_fix_of_an_alias_whose_link_has_moved_gives_the_new_path(catalog, tokcat, tmp_path):
    for name in ("old", "new"):
        write_model(tmp_path / "m" / name)
    (link := tmp_path / "m" / "prod").symlink_to("old")
    catalog.ingest(tmp_path / "m", jobs=1)
    link.unlink()
    link.symlink_to("new")
    result = tokcat("check", "prod", "--fix")
    assert result.exit_code == 2
    assert result.stderr.endswith(f"Give its path: {link.resolve()}\n")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"tokenizer_config.json": {"chat_template": "{{ messages }}"}}, ["sandbox", "read"]),
        ({"chat_template.jinja": "{{ messages }}"}, ["sandbox", "read"]),
        ({}, ["read"]),
    ],
)
def test_the_sandbox_starts_while_a_chat_model_is_read(tmp_path, monkeypatch, files, expected):
    events, read = [], read_model.read_model
    monkeypatch.setattr(sandbox, "start", lambda: events.append("sandbox"))
    monkeypatch.setattr(read_model, "read_model", lambda *a: events.append("read") or read(*a))
    Catalog(tmp_path / "absent.db").check(write_files(write_model(tmp_path / "model"), files))
    assert events == expected
