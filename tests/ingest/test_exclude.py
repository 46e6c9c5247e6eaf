"""`--exclude` takes a path as a shell completes it, and says when it matches nothing."""

import shutil

import pytest

from tests.builders import write_model
from tests.faults.inspection import names


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    for name in "local", "nas/a", "old/nas/b":
        write_model(tmp_path / "store" / name, added=[f"<{name}>"])
    (tmp_path / "link").symlink_to("store")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("source", ["store", "./store/", "{}/store", "link"])
@pytest.mark.parametrize("glob", ["store/nas", "./store/nas/", "{}/store/nas", "link/na*"])
def test_a_path_matches_however_it_is_spelt(catalog, db, tmp_path, caplog, source, glob):
    source, glob = source.format(tmp_path), glob.format(tmp_path)
    catalog.ingest(source, exclude=glob)
    assert names(db) == ["local", "old/nas/b"]

    catalog.ingest(source)
    shutil.rmtree("store/nas")
    report = catalog.ingest(source, exclude=glob, prune=True)
    assert (report.removed, report.problems, caplog.text) == (0, (), "")


def test_a_path_leaves_out_nothing_in_another_source(catalog, db):
    catalog.ingest("store/old", "store", exclude="store/nas")
    assert names(db) == ["local", "nas/b"]


def test_a_path_may_leave_out_a_whole_source(catalog, db, caplog):
    catalog.ingest("store/local", "store/nas/a", exclude="store/nas/")
    assert (names(db), caplog.text) == (["local"], "")


@pytest.mark.parametrize("glob", ["store", "s*", "*/local"])
def test_a_name_is_not_matched_with_the_source_itself(catalog, glob):
    assert catalog.ingest("store", exclude=glob).added == 3


def test_a_name_with_brackets_matches_itself(catalog, tmp_path):
    write_model(tmp_path / "store/run[1]")
    assert catalog.ingest("store", exclude="store/run[1]").added == 3


def test_only_what_matches_nothing_is_said(catalog, tmp_path, caplog):
    (tmp_path / "store/.git/lfs").mkdir(parents=True)
    globs = ["old", "o*", "old/nas", ".git", ".git/lfs", "nsa", "*.gguf"]
    catalog.ingest("store", exclude=globs)
    assert caplog.messages == [f"--exclude '{glob}' matches nothing." for glob in globs[-2:]]


def test_a_path_that_matches_nothing_holds_pruning_back(tokcat, db):
    arguments = "ingest", "store", "--prune", "--exclude", "store/nsa"
    assert tokcat(*arguments).exit_code == 0
    shutil.rmtree("store/nas")
    ended = tokcat(*arguments)
    assert (ended.exit_code, len(names(db))) == (1, 3)
    assert "store/nsa: this --exclude matches nothing" in ended.stderr


@pytest.mark.parametrize("glob", ["checkpoint-*", "wandb", "store/*/checkpoint-1"])
def test_a_standing_name_or_wildcard_does_not(catalog, glob):
    catalog.ingest("store")
    shutil.rmtree("store/nas")
    assert catalog.ingest("store", prune=True, exclude=glob).removed == 1
