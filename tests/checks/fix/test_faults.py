"""A kill, a full disk and a read-only folder lose no file."""

import base64
import json
import os
import shutil
import signal
import sys
from itertools import count

import pytest

from catalog.core.edits import SaveCleanly, SetValue
from tests.builders import write_files, write_model
from tests.checks.fix.models import CONFIG, files_in, originals_in, write_faulty
from tests.faults.injected import limit_file_size
from tests.faults.processes import obeying_permissions

_WRITES = {"open", "write", "flush", "fsync", "mkdir", "chmod", "rename", "replace", "remove"}


def fix_until_killed(catalog, folder, point):
    """In a copy of this process, which is quicker than a new one. Gives whether it was killed."""
    points = count()

    def kill(frame, event, called):
        is_ours = event == "c_call" and frame.f_globals["__name__"] in (
            "catalog.checks.fix.writing",
            "os",
        )
        if is_ours and called.__name__ in _WRITES and next(points) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    if not (child := os.fork()):
        try:
            sys.setprofile(kill)
            catalog.check(folder, fix=True)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def three_files_at_once(files):
    """Its first edit hides the fault, so only a record of the fix can tell that more was due."""
    if "done" not in files.get("Config.json", files.get("config.json")):
        names = ("Config.json", "tokenizer_config.json", "generation_config.json")
        edits = (SetValue(name, ("done",), True) for name in names)
        yield "fault", "error", (SaveCleanly("Config.json", "config.json"), *edits)


@pytest.fixture
def faulty(models, with_rule):
    with_rule(three_files_at_once)
    return write_files(write_model(models / "faulty"), {"Config.json": CONFIG})


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_each_point_is_fixed_by_running_again(catalog, models, faulty):
    before = files_in(faulty)
    catalog.check(shutil.copytree(faulty, models / "undisturbed"), fix=True)
    after, halfway = files_in(models / "undisturbed"), 0
    for point in count():
        folder = shutil.copytree(faulty, models / str(point))
        if not fix_until_killed(catalog, folder, point):
            break
        now = files_in(folder)
        assert set(now.values()) <= {*before.values(), *after.values()}
        assert len(now) >= len(before)
        halfway += now not in (before, after)
        assert list(catalog.check(folder, fix=True)) == []
        assert files_in(folder) == after
        assert originals_in(folder) == {
            n: before[n] for n in ("Config.json", "tokenizer_config.json")
        }
        assert not list(folder.rglob("*.new"))
    assert halfway >= 3


def test_what_was_edited_after_a_failure_is_not_overwritten(catalog, faulty, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *_: os.stat(faulty / "missing"))
        assert "Run again to finish" in catalog.check(faulty, fix=True).refused[0].cause
    write_model(faulty, mine=1)
    catalog.check(faulty, fix=True)
    settings = json.loads((faulty / "tokenizer_config.json").read_text())
    assert (settings["mine"], settings["done"]) == (1, True)


@pytest.mark.parametrize("name", ["vocab.txt", "../vocab.txt", "run.py", "model.safetensors"])
def test_a_plan_is_followed_only_for_a_tokenizers_own_files(catalog, models, name):
    written = base64.b64encode(name.encode()).decode()
    plan = [{"name": written, "new_name": written, "digest": None}]
    staged = f"{os.path.basename(name)}.new"
    write_files(models / "m/.tokcat-originals/pending", {"plan": plan, staged: "x"})
    catalog.check(write_model(models / "m"), fix=True)
    assert (models / "m" / name).exists() == (name == "vocab.txt")


@pytest.mark.parametrize(("size", "fatal"), [(0, False), (60, False), (60, True)])
def test_a_full_disk_changes_nothing(run, catalog, models, size, fatal):
    before = files_in(write_faulty(models))
    ended = run("check", models, "--fix", fault=(limit_file_size, size, fatal))
    assert ended.status == (-signal.SIGXFSZ if fatal else 2)
    assert fatal or "No file was changed" in ended.err
    assert files_in(models) == before
    assert list(catalog.check(models, fix=True)) == []
    assert (models / ".tokcat-originals/.gitignore").read_text() == "*\n"


def test_what_is_read_only_is_refused_and_the_others_fixed(run, models):
    folders = [write_faulty(models / name) for name in ("file", "folder", "open")]
    before = files_in(folders[0])
    (folders[0] / "generation_config.json").chmod(0o444)
    folders[1].chmod(0o555)
    try:
        ended = run("check", models, "--fix", prefix=obeying_permissions())
    finally:
        folders[1].chmod(0o755)
    assert ended.status == 2 and ended.err.count("is read-only") == 2
    assert [files_in(folder) == before for folder in folders] == [True, True, False]
