"""What is stored, how often, and when it is freed."""

import json

import pytest

from catalog import Catalog, StorageError
from catalog.db.decodes import StoredDecodes
from tests.builders import ROLES, WORDS, rows, write_files, write_model
from tests.faults.inspection import contents, execute, names, query, row_counts

MANY_WORDS = WORDS + [f"word-{number}" for number in range(20_000)]
NOT_OF_MODELS = {"alembic_version", "sqlite_stat1"}


def fail_on_storing(db, name, failure):
    """Its files are stored after a model's row and its tokens, so this strikes midway."""
    execute(
        db,
        f"""create trigger sabotage before insert on model_file
        when new.model_id = (select id from model where name = '{name}')
        begin select {failure}; end""",
    )


def test_a_vocabulary_is_stored_once_whatever_its_file_or_ingest(catalog, db, models):
    catalog.ingest(write_model(models / "base", MANY_WORDS))
    alone = db.stat().st_size
    for number in range(10):
        write_model(models / f"tuned-{number}", MANY_WORDS, added=[f"<{number}>"])
    write_files(models / "other-format", {"vocab.json": {w: i for i, w in enumerate(MANY_WORDS)}})
    assert catalog.ingest(models).added == 11
    assert rows(catalog, "select count(*) from vocabularies") == [(len(MANY_WORDS),)]
    assert rows(catalog, "select count(*) from tokens where token = 'word-7'") == [(12,)]
    assert db.stat().st_size < 1.1 * alone


@pytest.mark.parametrize(
    "vocabulary",
    [
        {"a": 0, "A": 1, " a": 2, "": 3, '"\\': 4, "1": 5, "null": 6, "\U0001f600": 7, "\n": 8},
        {"a": 0, "a\0b": 1, "\0": 2},
        {"a": 5, "b": 5, "c": 2**32 - 1},
    ],
    ids=["odd text", "NUL", "odd ids"],
)
def test_tokens_come_back_exactly(catalog, db, models, vocabulary):
    catalog.ingest(write_files(models / "m", {"vocab.json": vocabulary}))
    assert dict(query(db, "select token, id from vocabularies")) == vocabulary


def test_no_key_of_a_config_is_lost(catalog, models):
    odd = {"nested": {"a": [1, None, {"b": 2.5}]}, "": None, "a\0b": "\0", "long": "x" * 5000}
    odd |= {"big": 10**30, "Big": False, "infinite": float("inf")}
    files = {
        "tokenizer_config.json": {**ROLES, "model_max_length": 512, "chat_template": "x", **odd},
        "special_tokens_map.json": {"pad_token": "<s>", "not_a_role": 7},
        "config.json": {"model_type": "llama", "vocab_size": 9, "eos_token_id": [1, 2], **odd},
        "generation_config.json": {"temperature": 0.5, **odd},
        "adapter_config.json": {"base_model_name_or_path": "org/base", "r": 8},
    }
    catalog.ingest(write_files(models / "m", files))
    stored = {name: {} for name in files}
    for file, key, value in rows(catalog, "select file, key, value from settings"):
        stored[file][key] = json.loads(value)
    assert stored == files


def test_a_model_that_cannot_be_stored_leaves_no_trace_and_costs_no_other(catalog, db, models):
    catalog.ingest(models)
    fail_on_storing(db, "b", "raise(abort, 'no')")
    for name in "abc":
        write_model(models / name, [*WORDS, name * 3])
    report = catalog.ingest(models)
    assert (report.added, [problem.path for problem in report.problems]) == (2, [f"{models}/b"])

    fresh = Catalog(db.with_name("fresh.db"))
    fresh.ingest(models, exclude="b")
    assert (contents(db), row_counts(db)) == (contents(fresh.path), row_counts(fresh.path))


def test_a_model_whose_replacement_fails_midway_stays_as_it_was(catalog, db, models):
    catalog.ingest(write_model(models / "m"))
    before = contents(db)
    fail_on_storing(db, "m", "abs(-9223372036854775807 - 1)")
    with pytest.raises(StorageError, match="integer overflow"):
        catalog.ingest(write_model(models / "m", ["other", *WORDS]))
    assert contents(db) == before


def test_remove_frees_a_vocabulary_with_its_last_model(catalog, db, models):
    catalog.ingest(models)
    empty = db.stat().st_size
    for name in "a", "b":
        config = {"eos_token_id": 2, "note": "x" * 1000}
        write_model(models / name, MANY_WORDS, [f"<{name}>"], config, chat_template=name)
    catalog.ingest(models)
    before = contents(db)

    catalog.remove("a")
    assert contents(db) == {"b": before["b"]}
    catalog.remove("b")
    assert {table for table, count in row_counts(db).items() if count} == NOT_OF_MODELS
    # A file that shrinks by itself has one more page, SQLite's pointer map.
    [(page_size,)] = query(db, "pragma page_size")
    assert db.stat().st_size == empty + page_size
    assert catalog.ingest(models).added == 2
    assert contents(db) == before


def test_what_a_changed_model_used_before_is_freed_with_its_past(catalog, db, models):
    catalog.ingest(write_model(models / "m", [*WORDS, "old"], ["<old>"], chat_template="old"))
    catalog.ingest(write_model(models / "m", merges=()))
    catalog.trim(keep=0)
    Catalog(db.with_name("fresh.db")).ingest(models)
    assert row_counts(db) == row_counts(db.with_name("fresh.db"))


def test_the_catalog_is_never_opened_as_a_source(catalog, db, models):
    catalog.ingest(write_model(models / "m"))
    [problem] = catalog.ingest(models, db).problems
    assert problem.cause == "not a model: it is the catalog"
    assert names(db) == ["m"]


def test_what_other_parsers_decoded_is_forgotten(catalog, db, models):
    catalog.ingest(write_model(models / "m"))
    before = row_counts(db)["decoded"]
    for key in "00", "ff" * 24:
        execute(db, f"insert into decoded select x'{key}', vocabulary, null, x'', null from model")
    catalog.ingest(models)
    assert row_counts(db)["decoded"] == before > 0


@pytest.mark.parametrize("key", ["a\0b", "a\nb", 'é"\\', ""])
def test_a_setting_is_stored_whatever_its_key(catalog, models, key):
    write_files(models, {"m/tokenizer_config.json": {key: "x\0\n", "a": "long" * 100}})
    catalog.ingest(models)
    stored = dict(rows(catalog, "select key, value from settings"))
    assert {k: json.loads(text) for k, text in stored.items()} == {key: "x\0\n", "a": "long" * 100}


def test_a_lookup_that_outlives_its_batch_leaves_no_connection_open(catalog, db, models):
    write_files(models / "a", {"vocab.txt": "[UNK]\nhello\n"})
    catalog.ingest(models)
    [(key,)] = query(db, "select key from decoded")
    stored = StoredDecodes(db)
    with stored:
        assert stored.find(key).vocabulary.tokens == ["[UNK]", "hello"]
    assert stored.find(key) is None


def test_a_catalog_out_of_reach_is_reported_before_the_search(tmp_path, models):
    write_files(models / "a", {"vocab.txt": "[UNK]\nhello\n"})
    read = []
    with pytest.raises(StorageError, match="too long"):
        Catalog(tmp_path / ("x" * 300)).ingest(models, progress=lambda *told: read.append(told))
    assert not read
