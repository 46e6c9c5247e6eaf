"""Imitations of Windows and macOS. None of this shows that the systems behave as imitated."""

import errno
import fcntl
import json
import ntpath
import os
import shutil
import stat
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from catalog.checks.fix import patch
from catalog.core.candidate import SourceFile
from catalog.sources import is_remote, opening, real_paths, skipping
from catalog.sources.bases import holds_a_model
from catalog.sources.gone import is_missing_or_empty
from catalog.ui.cli import app, failures, shell
from catalog.ui.cli.commands import ask
from tests.builders import WORDS, write_model

APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X\xff\xfe"


class Like:
    """An object with some of its attributes changed."""

    def __init__(self, real, **changed):
        self.__dict__.update(changed, _real=real)

    def __getattr__(self, name):
        return getattr(self._real, name)


@pytest.fixture
def pretend(monkeypatch):
    def on(platform, *modules):
        for module in modules:
            monkeypatch.setattr(module, "sys", Like(sys, platform=platform))

    return on


def names(catalog):
    return [model.name for model in catalog.models()]


@pytest.fixture
def stat_gives_creation_time(monkeypatch, pretend):
    pretend("win32", opening)
    windows = Like(os, stat=lambda path: Like(os.stat(path), st_ctime_ns=1, st_ino=2**100))
    monkeypatch.setattr(opening, "os", windows)


def test_stat_and_fstat_may_disagree(catalog, models, stat_gives_creation_time):
    report = catalog.ingest(write_model(models / "m"))
    assert (report.added, list(report.problems)) == (1, [])


def test_a_change_is_noticed_although_they_disagree(catalog, models, stat_gives_creation_time):

    path = write_model(models / "m") / "tokenizer.json"
    file = SourceFile(path.name, path.name, str(path), 0)
    with pytest.raises(opening.FileChanged), opening.open_file(file):
        path.write_bytes(path.read_bytes())


def test_a_folder_typed_in_another_case_is_the_same_model(catalog, tmp_path, monkeypatch, pretend):
    """Links that are not seen as such stand in for the other spellings."""
    stored = write_model(tmp_path / "Cafe\u0301" / "m").parent
    typed = tmp_path / "caf\xe9"
    typed.symlink_to(stored)
    resolve = os.path.realpath
    pretend("darwin", real_paths)
    blind = Like(os.path, realpath=os.path.abspath, islink=lambda path: False)
    monkeypatch.setattr(real_paths, "os", Like(os, path=blind))
    monkeypatch.setattr(fcntl, "F_GETPATH", 50, raising=False)
    monkeypatch.setattr(
        fcntl, "fcntl", lambda fd, *_: os.fsencode(resolve(f"/proc/self/fd/{fd}")) + b"\0\0"
    )
    if not os.path.isdir("/proc/self/fd"):
        pytest.skip("the imitation needs /proc")
    assert catalog.ingest(typed).added == 1
    assert [catalog.ingest(each).unchanged for each in (stored, typed)] == [1, 1]
    assert [(model.name, model.path) for model in catalog.models()] == [("m", f"{stored}/m")]


def test_a_file_typed_in_another_case_gets_its_listed_name():
    assert real_paths.as_listed("TOKENIZER.json", {"tokenizer.json"}) == "tokenizer.json"
    assert real_paths.as_listed("A.gguf", ["a.gguf", "A.gguf"]) == "A.gguf"


@pytest.mark.parametrize(
    ("given", "real"),
    [
        (r"\\?\C:\models", r"C:\models"),
        (r"\\?\UNC\host\share\m", r"\\host\share\m"),
        (r"\\?\Volume{1}\m", r"\\?\Volume{1}\m"),
        (r"\\?\C:\too-long", r"\\?\C:\too-long"),
    ],
)
def test_the_long_path_prefix_makes_no_other_place(monkeypatch, pretend, given, real):
    pretend("win32", real_paths)
    path = SimpleNamespace(realpath=str, exists=lambda path: "too-long" not in path)
    monkeypatch.setattr(real_paths, "os", Like(os, path=path))
    assert real_paths.real_path(given) == real


def test_a_junction_that_loops_is_not_walked(catalog, models, monkeypatch, pretend):
    write_model(models / "m")
    (models / "m" / "up").symlink_to(models)
    tag, scandir = 0xA0000003, os.scandir

    def as_junction(entry):
        status = SimpleNamespace(st_reparse_tag=tag * entry.is_symlink())
        return Like(entry, is_symlink=lambda: False, stat=lambda **_: status)

    def listed(folder):
        with scandir(folder) as entries:
            yield map(as_junction, entries)

    pretend("win32", real_paths)
    monkeypatch.setattr(real_paths, "stat", Like(stat, IO_REPARSE_TAG_MOUNT_POINT=tag))
    monkeypatch.setattr("catalog.sources.folders.os", Like(os, scandir=contextmanager(listed)))
    catalog.ingest(models)
    assert names(catalog) == ["m"]


@pytest.mark.parametrize("path", [r"C:\models", "C:foo", "C:/m", "C://m", r"\\host\share"])
def test_a_drive_is_no_address(path):
    assert not is_remote(path)


def test_an_exclusion_may_have_backslashes(monkeypatch):
    monkeypatch.setattr(skipping, "os", Like(os, sep="\\"))
    assert skipping.Exclusions([r".\runs\old*"]).match("runs/old-1")


def test_a_patch_across_drives_is_refused(catalog, models, monkeypatch):
    model = write_model(models / "m", padding_side="Left")
    assert catalog.check(model, diff=True, unsafe_fixes=True).patch
    path = Like(os.path, relpath=lambda *_: ntpath.relpath(r"D:\m", r"C:\here"))
    monkeypatch.setattr(patch, "os", Like(os, path=path))
    (problem,) = catalog.check(model, diff=True, unsafe_fixes=True).refused
    assert "another drive" in problem.cause


def test_only_paths_are_expanded_on_windows(catalog, models, monkeypatch, pretend, capsys):
    for name in ("a", "b"):
        write_model(models / name, [*WORDS, "*"])
    monkeypatch.chdir(models)
    monkeypatch.setenv("TOKCAT_DB", str(catalog.path))
    monkeypatch.setattr(app, "gc", SimpleNamespace(set_threshold=int, freeze=int))
    monkeypatch.setattr("typer.core.os", Like(os, name="nt"))
    pretend("win32", shell)
    for command in ("ingest *", "search * -f json"):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["tokcat", *command.split()])
        with pytest.raises(SystemExit, match="0"):
            app.run()
    found = json.loads(capsys.readouterr().out)
    assert [(each["model"], each["token"]) for each in found] == [("a", "*"), ("b", "*")]


def test_a_closed_pipe_on_windows_ends_quietly(examples, tokcat, monkeypatch, pretend):
    def closed(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    pretend("win32", failures)
    monkeypatch.setattr(ask.Output, "records", closed)
    ended = tokcat("models")
    assert (ended.exit_code, ended.stderr) == (141, "")


def test_output_suits_a_pipe_in_cp1252_and_no_file_is_read_in_it(run, models, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    monkeypatch.setenv("PYTHONWARNDEFAULTENCODING", "1")
    monkeypatch.setenv("PYTHONWARNINGS", r"error::EncodingWarning")
    write_model(models / "模型", [*WORDS, "Ġ→"])
    assert run("ingest", models).status == 0
    assert r"\u0120\u2192" in run("search", "→").out
    (found,) = json.loads(run("search", "→", "-f", "json", encoding="utf-8").out)
    assert (found["model"], found["token"]) == ("模型", "Ġ→")


def test_what_file_managers_leave_changes_nothing(catalog, models):
    """Also in a Hub cache with copies in place of links, as on Windows."""
    repository = models / "models--org--m"
    model = write_model(repository / "snapshots" / "abc123")
    for folder in (repository / "refs", model / "additional_chat_templates"):
        folder.mkdir()
    (repository / "refs" / "main").write_text("abc123")
    (model / "additional_chat_templates" / "tools.jinja").write_text("{{ messages }}")
    catalog.ingest(models)
    for path in list(models.rglob("*")):
        path.with_name(f"._{path.name}").write_bytes(APPLE_DOUBLE)
        path.with_name(".DS_Store").write_bytes(APPLE_DOUBLE)
    for bin in ("$RECYCLE.BIN", ".Trashes"):
        shutil.copytree(model, models / bin / "deleted")
    report = catalog.ingest(models)
    assert (report.unchanged, list(report.problems), names(catalog)) == (1, [], ["org/m"])


def test_a_folder_with_only_such_files_is_empty(models):
    for name in (".DS_Store", "._model.safetensors"):
        (models / name).write_bytes(APPLE_DOUBLE)
    assert (is_missing_or_empty(str(models)), holds_a_model(str(models))) == (True, False)
