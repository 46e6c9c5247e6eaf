"""`check --diff` gives a patch with which git makes what `--fix` makes."""

import os
import random
import re
import shlex
import shutil
import subprocess

import pytest

from catalog.checks.fix.draft import FileChange
from catalog.checks.fix.patch import joined, patch_of
from catalog.core.edits import SaveCleanly, SetValue
from tests.builders import WORDS, write_files, write_model
from tests.checks.fix.models import CONFIG, files_in, write_faulty
from tests.faults.processes import ROOT, finish

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def git_apply(patch):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, check=True)


@needs_git
@pytest.mark.parametrize("in_repository", [False, True])
def test_git_makes_what_the_fix_makes(catalog, models, with_rule, monkeypatch, in_repository):
    def rule(files):
        if "generation_config.json" not in files:
            yield "new", "error", (SetValue("generation_config.json", ("a",), "\x1b[2J"),)
            yield "changed", "error", (SetValue("tokenizer_config.json", ("a",), 1),)
        if "Config (1).json" in files:
            yield "misnamed", "error", (SaveCleanly("Config (1).json", "config.json"),)

    with_rule(rule)
    names = ["plain", "a b", 'é"\t\\', os.fsdecode(b"\xff")]
    for name, encoding in zip(names, ["utf-8", "utf-16", "utf-8-sig", "utf-8"], strict=True):
        folder = write_model(models / "patched" / name)
        settings = (folder / "tokenizer_config.json").read_bytes().replace(b"\n", b"\r\n")
        config = '{\n "vocab_size": 9\n}'.encode(encoding)
        write_files(folder, {"tokenizer_config.json": settings, "Config (1).json": config})
    shutil.copytree(models / "patched", models / "fixed")
    if in_repository:
        subprocess.run(["git", "init", "-q", models], check=True)
    monkeypatch.chdir(models / "patched")
    before = files_in(models)
    patch = catalog.check(".", diff=True).patch
    assert files_in(models) == before and not list(models.rglob(".tokcat*"))
    git_apply(patch)
    catalog.check(models / "fixed", fix=True)
    assert files_in(models / "patched") == files_in(models / "fixed")
    assert (models / "patched/a b/config.json").read_text() == '{\n "vocab_size": 9\n}'


@needs_git
def test_git_takes_the_patch_between_any_two_texts(models, monkeypatch):
    monkeypatch.chdir(models)
    chance, changes = random.Random(0), []
    for number in range(200):
        lines = chance.choices([b"a\n", b"b\r\n", b"-- c\n", b"\n", b"d\n", b"e"], k=number % 40)
        before = b"".join(lines)
        for _ in range(chance.randint(1, 4)):
            at = chance.randint(0, len(lines))
            lines[at : at + chance.randint(0, 2)] = [b"x\n"] * chance.randint(0, 2)
        write_files(models, {str(number): before})
        changes.append(FileChange(str(number), str(number), before, b"".join(lines)))
    git_apply(joined(map(patch_of, changes)))
    assert files_in(models) == {change.path: change.after for change in changes}


def test_one_key_of_a_long_file_is_one_line(catalog, models, with_rule):
    def rule(files):
        if files["tokenizer.json"]["version"] == "1.0":
            edits = [(("version",), "1.1"), (("model", "vocab", "w19999"), 20_100)]
            yield "fault", "error", tuple(SetValue("tokenizer.json", *edit) for edit in edits)

    with_rule(rule)
    write_model(models, WORDS + [f"w{n}" for n in range(20_000)])
    lines = catalog.check(models, diff=True).patch.splitlines()[2:]
    assert bytes(line[0] for line in lines if line[0] in b"+-") == b"-+-+"


def test_the_exit_status_says_whether_there_is_a_patch(tokcat, models):
    ended = tokcat("check", write_faulty(models / "faulty"), "--diff")
    assert ended.exit_code == 1 and ended.stdout.startswith("--- ")
    assert "Would fix" in ended.stderr
    broken = write_files(write_model(models / "broken"), {"config.json": "{"})
    ended = tokcat("check", broken, "--diff")
    assert (ended.exit_code, ended.stdout) == (0, "")


def test_a_terminal_gets_no_escape_codes(run, models):
    write_model(models, config={**CONFIG, "note": "\x9b2J\u202e", "pad_token_id": -1})
    ours, theirs = os.openpty()
    finish(run.start("check", models, "--diff", stdout=theirs))
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        shown = terminal.read(4096)
    assert shown.isascii() and rb"\x9b2J\u202e" in shown


@needs_git
@pytest.mark.parametrize("real", [False, True], ids=["any filter", "git-lfs"])
def test_the_manual_and_the_hint_apply_a_patch_to_files_in_lfs(tokcat, models, monkeypatch, real):
    if real and not shutil.which("git-lfs"):
        pytest.skip("git-lfs is not installed")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.chdir(write_faulty(models / "m").parent)
    subprocess.run(["git", "init", "-q"], check=True)
    assert "git" not in tokcat("check", "./m", "--diff").stderr
    stand_in = ["config", "filter.lfs.clean", "git hash-object --stdin"]
    subprocess.run(["git", *(["lfs", "install", "--local"] if real else stand_in)], check=True)
    (models / ".gitattributes").write_text("config.json filter=lfs -text\n")
    ended = tokcat("check", "./m", "--diff")
    (models / "fixes.patch").write_bytes(ended.stdout_bytes)
    command = re.search("Use `(.*) PATCH`", ended.stderr)[1] + " fixes.patch"
    assert command in (ROOT / "docs/checking.md").read_text()
    subprocess.run(shlex.split(command), check=True)
    assert tokcat("check", "./m", "--diff").exit_code == 0
