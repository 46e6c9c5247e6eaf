"""The file gives back the space of what was removed."""

import sqlite3
from contextlib import closing

import pytest

from catalog import Catalog
from tests.builders import WORDS, write_model
from tests.faults.inspection import contents, names, query


def write_large(folder, size=5_000):
    return write_model(folder, WORDS + [f"{folder.name}-{number}" for number in range(size)])


def on_each_connection(monkeypatch, prepare):
    connect = sqlite3.connect

    def connect_and_prepare(*arguments, **options):
        connection = connect(*arguments, **options)
        prepare(connection)
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_and_prepare)


@pytest.fixture
def sqlite_keeps_deleted_text(monkeypatch):
    """Most builds of SQLite do so by default, but Debian's does not."""
    on_each_connection(monkeypatch, lambda opened: opened.execute("pragma secure_delete = off"))


def test_each_removal_shrinks_the_file_and_only_the_first_rewrites_it(catalog, db, models):
    catalog.ingest(*(write_large(models / name) for name in "abc"))
    before, sizes, schemas = contents(db), [db.stat().st_size], []
    for name in "ab":
        catalog.remove(name)
        sizes.append(db.stat().st_size)
        # SQLite raises this number when it rewrites the file.
        schemas.append(query(db, "pragma schema_version"))
    assert sizes[0] > sizes[1] > sizes[2]
    assert schemas[0] == schemas[1]
    assert contents(db) == {"c": before["c"]}


def test_trim_shrinks_the_file(catalog, db, models):
    catalog.ingest(write_large(models / "m"))
    catalog.ingest(write_model(models / "m"))
    before = db.stat().st_size
    catalog.trim(keep=0)
    assert db.stat().st_size < before


@pytest.mark.parametrize("size, is_rewritten", [(150, False), (5_000, True)])
@pytest.mark.usefixtures("sqlite_keeps_deleted_text")
def test_removed_tokens_are_not_left_in_the_file(catalog, db, models, size, is_rewritten):
    catalog.ingest(write_large(models / "kept", 100_000), write_large(models / "private", size))
    assert b"private-1" in db.read_bytes()
    schema = query(db, "pragma schema_version")
    catalog.remove("private")
    assert (query(db, "pragma schema_version") != schema) == is_rewritten
    assert b"private-1" not in db.read_bytes()


def test_the_log_keeps_no_copy_of_the_file_while_another_program_has_it_open(catalog, db, models):
    catalog.ingest(*(write_large(models / name) for name in "ab"))
    before = db.stat().st_size
    with closing(sqlite3.connect(db)) as other:
        other.execute("select name from models").fetchall()
        catalog.remove("a")
        assert sum(file.stat().st_size for file in db.parent.glob(f"{db.name}*")) < before


def test_a_removal_stands_if_a_users_index_cannot_be_rebuilt(catalog, db, models, caplog):
    catalog.ingest(*(write_large(models / name) for name in "ab"))
    with closing(sqlite3.connect(db)) as user:
        user.create_function("mine", 1, len, deterministic=True)
        user.executescript("create table notes (text); create index by_mine on notes (mine(text))")
    assert list(catalog.remove("a")) == ["a"]
    assert "The removal is done, but the catalog's file has not shrunk: " in caplog.text
    assert "mine" in caplog.text
    assert names(db) == ["b"]


def test_an_interrupted_rewrite_says_that_the_removal_is_done(
    catalog, db, models, caplog, monkeypatch
):
    catalog.ingest(*(write_large(models / name) for name in "ab"))

    def interrupt_the_rewrite(connection):
        connection.set_trace_callback(lambda sql: sql == "vacuum" and connection.interrupt())

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        on_each_connection(patched, interrupt_the_rewrite)
        catalog.remove("a")
    assert "The removal is done, but the catalog's file has not shrunk: that was" in caplog.text
    assert list(contents(db)) == ["b"]


def test_an_ingest_goes_on_in_a_file_that_is_rewritten_between_its_batches(db, models, tmp_path):
    Catalog(db).ingest(write_large(tmp_path / "old"))
    for number in range(80):
        write_large(models / f"m{number}", 100)
    removed_after = []

    def remove_once(done, total):
        if done and not removed_after:
            Catalog(db).remove("old")
            removed_after.append(done)

    Catalog(db).ingest(models, jobs=1, progress=remove_once)
    assert removed_after[0] < 80
    Catalog(tmp_path / "clean.db").ingest(models)
    assert contents(db) == contents(tmp_path / "clean.db")
