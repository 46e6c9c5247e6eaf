"""A check passes only if every target was checked as it is now."""

import shutil
import sqlite3
from contextlib import closing

import fsspec
import pytest

from catalog import SourceError, UnknownModelError, UsageError
from catalog.sources.stores import hub_cache
from tests.builders import WORDS, lfs_pointer, write_files, write_model
from tests.checks.folders import CUSTOM_CODE

CONFIG = {"model_type": "llama", "vocab_size": 9}
GAP = [("not-checked", "error")]
BROKEN = [("invalid-side", "error")]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        write_model(tmp_path / "s" / name, config=CONFIG)
    return tmp_path / "s"


def kinds(found):
    return [(finding.rule, finding.severity) for finding in found]


def as_by_an_earlier_release(catalog):
    with closing(sqlite3.connect(catalog.path)) as connection, connection:
        connection.execute("update model set signature = cast(substr(signature, 1, 16) as blob)")
        connection.execute("delete from model_finding")


def test_it_says_how_many_models_were_checked(catalog, tokcat, here):
    catalog.ingest("s", jobs=1)
    for targets in (["./s"], [], ["*"]):
        assert tokcat("check", *targets).stdout == "Nothing found in 2 models.\n"
    write_model(here / "a", padding_side="up")
    assert "in 1 model (2 models were checked)." in tokcat("check", "./s").stdout


def test_an_empty_catalog_does_not_pass(catalog):
    catalog.ingest("s", jobs=1)
    catalog.remove("*")
    with pytest.raises(UsageError, match="no models"):
        catalog.check()


@pytest.mark.parametrize("targets", [["a"], ["?"], []])
def test_a_stored_model_is_read_again_once_its_files_change(catalog, here, targets):
    catalog.ingest("s", jobs=1)
    write_model(here / "a", padding_side="up")
    assert kinds(catalog.check(*targets)) == BROKEN
    assert list(catalog.sql("select * from findings")) == []

    catalog.ingest("s", jobs=1)
    write_model(here / "a")
    assert catalog.check(*targets) == ()


def test_a_new_file_is_a_change_too(catalog, here):
    catalog.ingest("s", jobs=1)
    write_files(here / "a", {"generation_config.json": "{"})
    assert kinds(catalog.check("a")) == [("unreadable-file", "error")]


def test_an_unchanged_model_is_not_read(catalog, monkeypatch):
    catalog.ingest("s", jobs=1)
    monkeypatch.setattr("catalog.checks.read_model.read_files", None)
    assert catalog.check().checked == 2


def test_a_model_that_newer_rules_have_not_seen_is_read_again(catalog, here):
    write_model(here / "a", padding_side="up")
    catalog.ingest("s", jobs=1)
    as_by_an_earlier_release(catalog)
    assert kinds(catalog.check()) == BROKEN


@pytest.mark.parametrize("select", [(), "pad-is-eos", "warning"])
def test_a_model_whose_files_are_gone_does_not_pass(catalog, here, select):
    catalog.ingest("s", jobs=1)
    shutil.rmtree(here / "a")
    found = catalog.check(select=select)
    assert (kinds(found), found.checked, found.stored) == (GAP, 1, 1)
    assert catalog.check(select=select, ignore="not-checked") == ()


def test_a_remote_model_is_as_of_its_last_ingest_unless_the_rules_are_newer(catalog, tokcat, here):
    memory = fsspec.filesystem("memory")
    memory.put(str(here / "a"), f"/{here.parent.name}/m", recursive=True)
    catalog.ingest(f"memory://{here.parent.name}", jobs=1)
    assert tokcat("check").stdout == (
        "Nothing found in 1 model. The files of 1 model are remote or gone, so its findings are "
        "as of the last ingest.\n"
    )
    as_by_an_earlier_release(catalog)
    assert tokcat("check").stdout == "Nothing found in 1 model.\n"
    memory.rm(f"/{here.parent.name}", recursive=True)
    assert kinds(catalog.check()) == GAP


@pytest.mark.parametrize("sources", [["deployed"], ["s", "deployed"]], ids=["a name", "an alias"])
def test_the_name_of_a_link_is_what_it_leads_to_now(catalog, here, tmp_path, sources):
    (link := tmp_path / "deployed" / "prod").parent.mkdir()
    link.symlink_to(here / "a")
    catalog.ingest(*sources, jobs=1)
    assert catalog.check("prod") == ()
    link.unlink(), link.symlink_to(write_model(tmp_path / "new", padding_side="up"))
    assert kinds(catalog.check("prod")) == kinds(catalog.check()) == BROKEN
    link.unlink(), link.symlink_to("nowhere")
    assert kinds(catalog.check("prod")) == GAP


@pytest.mark.parametrize("files", [{}, {"adapter_config.json": {"r": 8}}, {"a.json": {"b": "c"}}])
def test_a_named_path_without_a_model_fails_beside_others_too(catalog, tmp_path, files):
    write_files(tmp_path / "lora", files)
    with pytest.raises(SourceError, match="lora: there is no tokenizer file"):
        catalog.check("./s", "./lora")


def test_paths_that_overlap_each_hold_a_model(catalog, here, tmp_path):
    (tmp_path / "link").symlink_to(here / "a")
    assert catalog.check("./s", "./s/a", "./link", "./s/b/tokenizer.json").checked == 2


@pytest.mark.parametrize(
    ("name", "fails"),
    [("prod", True), ("run.best", True), ("m.gguf", True), ("debug.log", False), (".#a", False)],
)
def test_a_link_that_leads_nowhere(catalog, here, name, fails):
    (here / name).symlink_to("gone")
    assert kinds(catalog.check("./s", select="pad-is-eos")) == GAP * fails


@pytest.mark.parametrize("select", ["id-out-of-range", "warning"])
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_selected_rule_cannot_pass_a_file_that_was_not_read(catalog, here, select, is_stored):
    write_files(here / "a", {"tokenizer.json": lfs_pointer()})
    catalog.ingest("s", jobs=1)
    target = "a" if is_stored else "./s/a"
    [found] = catalog.check(target, select=select)
    assert kinds([found]) == GAP and "tokenizer.json is a Git LFS pointer" in found.message
    assert kinds(catalog.check(target, select=[select, "error"])) == [("lfs-pointer", "error")]
    assert catalog.check(target, select=select, ignore="lfs-pointer") == ()
    catalog.check(target, write_baseline="accepted.json")
    assert catalog.check(target, select=select, baseline="accepted.json") == ()


@pytest.mark.parametrize(
    ("settings", "rule", "says"),
    [
        ({}, "id-out-of-range", "how many rows"),
        ({}, "base-ids-moved", "No --base is given"),
        (CUSTOM_CODE, "invalid-side", "never run"),
    ],
)
def test_a_selected_rule_that_lacks_what_it_needs(catalog, tmp_path, settings, rule, says):
    folder = write_model(tmp_path / "bare", **settings)
    [found] = catalog.check(folder, select=rule)
    assert kinds([found]) == GAP and rule in found.message and says in found.message
    assert catalog.check(folder, select="pad-is-eos") == ()


def test_a_stale_model_is_read_again(catalog, here):
    catalog.ingest("s", jobs=1)
    write_files(write_model(here / "a", padding_side="up"), {"config.json": "{"})
    assert catalog.ingest("s", jobs=1).stale == 1
    assert kinds(catalog.check("a")) == [*BROKEN, ("unreadable-file", "error")]


def test_a_baseline_that_accepts_one_gap_does_not_accept_another(catalog, here):
    (here / "a/config.json").unlink()
    catalog.ingest("s", jobs=1)
    options = {"select": "id-out-of-range"}
    assert catalog.check(write_baseline="accepted.json", **options).accepted == 1
    assert catalog.check(baseline="accepted.json", **options) == ()
    shutil.rmtree(here / "a")
    assert kinds(catalog.check(baseline="accepted.json", **options)) == GAP


def test_a_hub_cache_is_listed_once_and_its_branch_is_followed(catalog, tmp_path, monkeypatch):
    repository = tmp_path / "hub/models--org--m"
    for commit in "abc":
        write_model(repository / "snapshots" / (commit * 40))
    write_files(repository, {"refs/main": "a" * 40})
    catalog.ingest("hub", jobs=1)
    listed, cached_models = [], hub_cache.cached_models
    monkeypatch.setattr(
        hub_cache, "cached_models", lambda *a: listed.append(a) or cached_models(*a)
    )
    assert (catalog.check().checked, len(listed)) == (3, 1)

    write_model(repository / "snapshots" / ("d" * 40), padding_side="up")
    write_files(repository, {"refs/main": "d" * 40})
    assert kinds(catalog.check("org/m")) == BROKEN


def test_a_name_that_is_also_the_path_of_another_model_stands_for_both(catalog, tmp_path):
    catalog.ingest("s", jobs=1)
    write_model(tmp_path / "a", padding_side="up")
    (tmp_path / "b").mkdir()
    found = catalog.check("a", "b")
    assert (kinds(found), found.checked) == (BROKEN, 3)


def test_a_run_that_was_never_saved_does_not_pass_as_a_later_one(catalog, here):
    write_model(here / "run-10")
    catalog.ingest("s", jobs=1)
    assert catalog.check("10").checked == 1
    with pytest.raises(UnknownModelError, match="Did you mean run-10"):
        catalog.check("run-1")


def test_a_base_that_is_named_by_a_link_is_what_that_leads_to_now(catalog, here, tmp_path):
    (link := here / "prod").symlink_to("a")
    catalog.ingest("s", jobs=1)
    assert catalog.check("b", base="prod") == ()
    link.unlink(), link.symlink_to(write_model(tmp_path / "new", WORDS[::-1], config=CONFIG))
    assert ("base-ids-moved", "error") in kinds(catalog.check("b", base="prod"))
    link.unlink()
    with pytest.raises(SourceError, match="prod: its files are gone"):
        catalog.check("b", base="prod")
