"""An adapter's findings against its base are in the catalog, and stay true."""

import json
import shutil
from pathlib import Path

import pytest

from catalog import Catalog
from catalog.ingest import writing
from tests.builders import write_files
from tests.checks.folders import CONFIG, decoder_model
from tests.checks.test_base_rules import NOT_CHECKED, PAST, adapter, kinds, new_pad, put, stored

NEW_PAD = [("info", "base-role-changed")]


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    put("s/org/base", decoder_model()), put("s/lora", new_pad())


def ingest(*sources, **options):
    return Catalog().ingest(*sources, jobs=1, **options)


def resize_base():
    write_files(Path("s/org/base"), {CONFIG: decoder_model(config={"vocab_size": 16})[CONFIG]})


def assert_all_say(expected):
    assert stored() == kinds(Catalog().show("lora").findings) == expected
    assert kinds(Catalog().check("lora")) == expected


def test_every_answer_agrees_with_check():
    assert ingest("s").errors == 1
    assert_all_say(PAST)
    Catalog().export("out", format="jsonl")
    assert json.loads(Path("out/findings.jsonl").read_text())["rule"] == PAST[0][1]


@pytest.mark.parametrize("source", ["s", "s/lora"], ids=["a stored base", "a base on disk"])
def test_they_follow_a_change_of_the_base(source):
    ingest(source)
    assert_all_say(PAST)
    resize_base()
    assert kinds(Catalog().check("lora")) == NEW_PAD
    ingest("s/org/base" if source == "s" else source)
    assert_all_say(NEW_PAD)
    assert [event.change for event in Catalog().log("lora")] == ["added"]


def test_they_follow_a_change_of_the_adapter():
    ingest("s")
    shutil.rmtree("s/lora"), put("s/lora", adapter())
    ingest("s")
    assert_all_say([])
    assert Catalog().show("lora@{1}").findings == ()


@pytest.mark.parametrize("is_pruned", [True, False])
def test_they_go_with_the_base_and_come_back_with_it(is_pruned):
    ingest("s")
    shutil.move("s/org", "away")
    ingest("s", prune=True) if is_pruned else Catalog().remove("org/base")
    assert_all_say(NOT_CHECKED)
    shutil.move("away", "s/org")
    ingest("s")
    assert_all_say(PAST)


@pytest.mark.parametrize("source", ["..", "../other"], ids=["a stored base", "a base on disk"])
def test_a_base_that_was_found_from_the_working_folder_is_remembered(tmp_path, monkeypatch, source):
    put("work/far", decoder_model()), put("other", new_pad(base="far"))
    monkeypatch.setenv("TOKCAT_DB", str(tmp_path / "catalog.db"))
    monkeypatch.chdir("work")
    ingest(source)
    monkeypatch.chdir(tmp_path)
    ingest("s")
    assert kinds(Catalog().show("other").findings) == kinds(Catalog().check("other")) == PAST


def test_an_ingest_that_is_cut_short_leaves_no_finding_against_the_old_base(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    ingest("s")
    resize_base()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writing, "finish", interrupt)
        ingest("s")
    assert stored() == []
    ingest("s")
    assert_all_say(NEW_PAD)


def test_a_base_that_a_link_no_longer_leads_to_is_dropped(tmp_path):
    shutil.rmtree("s/lora"), put("s/lora", new_pad(base=str(tmp_path / "current")))
    Path("current").symlink_to("s/org/base")
    ingest("s")
    assert_all_say(PAST)
    Path("current").unlink()
    ingest("s")
    assert_all_say(NOT_CHECKED)
