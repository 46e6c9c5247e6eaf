"""An unreadable file is named and recorded, and costs nothing else."""

import pytest

from catalog import Catalog
from tests.builders import ROLES, WORDS, lfs_pointer, rows, write_files, write_model
from tests.faults.inspection import contents, names, row_counts

BROKEN = '{\n  "pad_token": oops\n}'
FACTS = ("tokens", "roles", "settings", "declared_ids", "chat_templates")


def facts(db):
    return {view: contents(db)["m"].get(view) for view in FACTS}


def broken_files(catalog):
    return [name for (name,) in rows(catalog, "select name from files where problem is not null")]


def assert_as_if_first_ingested_now(db, models):
    fresh = Catalog(db.with_name("fresh.db"))
    fresh.ingest(models)
    Catalog(db).trim(keep=0)
    assert (contents(db), row_counts(db)) == (contents(fresh.path), row_counts(fresh.path))


@pytest.fixture
def good(catalog, models):
    write_model(models / "m", added=["<x>"], config={"eos_token_id": 2}, chat_template="x")
    catalog.ingest(models)
    return models / "m"


def test_the_file_is_named_with_its_place_and_the_rest_go_on(tokcat, catalog, models):
    write_model(models / "sound")
    write_files(write_model(models / "hurt"), {"special_tokens_map.json": BROKEN})
    ended = tokcat("ingest", models)
    assert ended.exit_code == 1
    [(problem,)] = rows(catalog, "select problem from files where problem is not null")
    assert "line 2, column 16" in problem
    assert ended.stderr == f"refused: {models}/hurt/special_tokens_map.json: {problem}\n"
    assert rows(catalog, "select stale, vocab_size from models") == [(0, len(WORDS))] * 2


def test_the_status_is_1_for_as_long_as_a_source_has_an_unreadable_file(tokcat, models):
    write_model(models / "sound")
    write_files(models / "hurt", {"tokenizer.json": lfs_pointer()})
    for _ in range(2):
        ended = tokcat("ingest", models)
        assert ended.exit_code == 1
        assert "Git LFS pointer: run git lfs pull" in ended.stderr
    assert tokcat("ingest", models / "sound").exit_code == 0
    write_model(models / "hurt")
    assert tokcat("ingest", models).exit_code == 0


def test_pointers_for_weights_and_spare_files_are_no_bad_news(tokcat, catalog, good):
    write_files(good, dict.fromkeys(["model.safetensors", "tokenizer.model"], lfs_pointer()))
    assert tokcat("ingest", good).exit_code == 0
    assert broken_files(catalog) == ["model.safetensors", "tokenizer.model"]
    assert rows(catalog, "select stale from models") == [(0,)]


def test_a_missing_source_does_not_stop_the_others(tokcat, db, models):
    ended = tokcat("ingest", models / "missing", write_model(models / "m"))
    assert (ended.exit_code, names(db)) == (1, ["m"])


@pytest.mark.parametrize("source", ["missing", "data.json", "nul\0"])
def test_an_ingest_that_can_do_nothing_makes_no_catalog(tokcat, db, models, source):
    write_files(models, {"data.json": {"a": []}})
    assert tokcat("ingest", models / source, "--prune").exit_code == 2
    assert not db.exists()


@pytest.mark.parametrize("content", [BROKEN, "", lfs_pointer()], ids=["bad", "empty", "pointer"])
@pytest.mark.parametrize(
    "name", ["tokenizer.json", "tokenizer_config.json", "config.json", "added_tokens.json"]
)
def test_a_good_model_with_an_unreadable_file_is_stale_until_fixed(
    catalog, db, good, name, content
):
    before, file = facts(db), good / name
    original = file.read_bytes() if file.exists() else "{}"
    write_files(good, {name: content})
    for _ in range(2):
        report = catalog.ingest(good)
        assert (report.stale, report.refused) == (1, 1)
        assert facts(db) == before
        assert catalog.models()[0].stale
        assert broken_files(catalog) == [name]
        assert name in {finding.file for finding in catalog.check("m", select="error")}

    write_files(good, {name: original})
    report = catalog.ingest(good)
    assert (report.changed, report.stale, report.refused) == (1, 0, 0)
    assert_as_if_first_ingested_now(db, good.parent)


def test_a_stale_model_lists_the_files_that_are_unreadable_now(catalog, db, good):
    before, config = facts(db), (good / "config.json").read_bytes()
    write_files(good, {"config.json": BROKEN, "generation_config.json": BROKEN})
    catalog.ingest(good)
    write_files(good, {"config.json": config, "tokenizer.json": BROKEN})
    (good / "generation_config.json").unlink()
    catalog.ingest(good)
    assert broken_files(catalog) == ["tokenizer.json"]
    sizes = {file.name: file.stat().st_size for file in good.iterdir()}
    assert dict(rows(catalog, "select name, size from files")) == sizes
    assert facts(db) == before


def test_deleting_the_unreadable_file_ends_staleness(catalog, db, good):
    catalog.ingest(write_files(good, {"config.json": BROKEN}))
    (good / "config.json").unlink()
    assert catalog.ingest(good).stale == 0
    assert_as_if_first_ingested_now(db, good.parent)


def test_a_model_that_was_never_good_follows_its_other_files(catalog, models):
    catalog.ingest(write_files(write_model(models / "m"), {"config.json": BROKEN}))
    catalog.ingest(write_model(models / "m", pad_token="<s>"))
    assert rows(catalog, "select stale, pad_token from models") == [(0, "<s>")]


def test_a_broken_file_that_is_no_longer_needed_ends_staleness(catalog, models):
    catalog.ingest(write_files(models / "m", {"vocab.json": {"a": 0}}))
    assert catalog.ingest(write_files(models / "m", {"vocab.json": BROKEN})).stale == 1
    report = catalog.ingest(write_model(models / "m"))
    assert (report.stale, report.refused) == (0, 0)


@pytest.mark.parametrize("content", ["", "<html></html>", '{"a": []}'])
def test_a_loose_model_overwritten_with_something_else_is_stale(catalog, db, models, content):
    catalog.ingest(write_files(models, {"m.json": ROLES}))
    before = contents(db)
    report = catalog.ingest(write_files(models, {"m.json": content}), prune=True)
    assert (report.stale, report.refused) == (1, 1)
    assert contents(db)["m"]["roles"] == before["m"]["roles"]
    catalog.ingest(write_files(models, {"m.json": ROLES}))
    assert contents(db) == before
