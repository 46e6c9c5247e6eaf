"""Catalogs and models that file modes put out of reach."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from catalog import Catalog
from tests.builders import ROLES, WORDS, write_files, write_model
from tests.db.stored_formats import STORED
from tests.faults.inspection import contents, files_beside, names, query
from tests.faults.processes import finish, obeying_permissions


@pytest.fixture
def chmod():
    """Modes are given back afterwards, or pytest could not clean up."""
    changed = []

    def change(path, mode):
        changed.append(path)
        path.chmod(mode)

    yield change
    for path in reversed(changed):
        path.chmod(0o755)


@pytest.fixture
def as_user(run):
    prefix = obeying_permissions()
    return lambda *args, **options: run(*args, prefix=prefix, **options)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "place/catalog.db"


@pytest.mark.parametrize(("file", "folder"), [(0o444, 0o555), (0o444, 0o755), (0o644, 0o555)])
def test_a_read_only_catalog_answers_and_is_left_as_it_is(as_user, chmod, db, models, file, folder):
    Catalog(db).ingest(write_model(models / "m"))
    before = db.read_bytes()
    chmod(db, file)
    chmod(db.parent, folder)
    assert json.loads(as_user("search", "--exact", "<pad>", "--format", "json").out)[0]["id"] == 3
    refused = as_user("ingest", write_model(models / "new"))
    assert refused.status == 2
    assert f"{db}: it is read-only" in refused.err
    assert (db.read_bytes(), files_beside(db)) == (before, ["catalog.db"])


def test_one_who_may_only_read_sees_what_an_owner_has_in_the_log(as_user, chmod, db, models):
    Catalog(db).ingest(write_model(models / "m"))
    with closing(sqlite3.connect(db, isolation_level=None)) as owner:
        owner.execute("update model set name = 'renamed'")
        chmod(db, 0o444)
        chmod(db.parent, 0o555)
        assert "renamed" in as_user("models").out


@pytest.fixture
def reader(run, chmod, db, models):
    """A process that may only read, in the middle of an answer that is larger than its pipe."""
    Catalog(db).ingest(write_model(models / "m", WORDS + [f"w{i}" for i in range(20_000)]))
    chmod(db.parent, 0o555)
    reader = run.start("tokens", "m", "--format", "jsonl", prefix=obeying_permissions())
    reader.stdout.readline()
    chmod(db.parent, 0o755)
    return reader


def test_a_read_only_user_gets_an_error_if_a_write_overlaps(reader, db):
    Catalog(db).remove("m")
    ended = finish(reader)
    assert ended.status == 2
    assert "it was written to while it was read" in ended.err


def test_a_new_catalog_moved_into_place_does_not_disturb_a_reader(reader, db):
    shutil.copy(db, db.with_name("new")).rename(db)
    assert finish(reader).status == 0


@pytest.mark.parametrize(
    ("mode", "cause"), [(0o555, "cannot be created: Permission denied"), (0, "Permission denied")]
)
def test_a_catalog_cannot_be_made_in_a_closed_folder(as_user, chmod, db, models, mode, cause):
    db.parent.mkdir()
    chmod(db.parent, mode)
    ended = as_user("ingest", write_model(models / "m"))
    assert (ended.status, ended.err) == (2, f"Error: {db}: {cause}\n")


def test_a_loose_file_that_cannot_be_opened_is_a_problem_but_no_model(as_user, chmod, db, models):
    write_model(models / "m")
    write_files(models, {"secrets.json": {"key": "value"}})
    chmod(models / "secrets.json", 0)
    for _ in range(2):
        ended = as_user("ingest", models)
        assert (ended.status, ended.err) == (
            1,
            f"refused: {models}/secrets.json: Permission denied\n",
        )
    assert names(db) == ["m"]


def test_models_whose_files_cannot_be_opened_are_stale(as_user, chmod, db, models):
    write_model(models / "m")
    write_files(models, {"loose.json": ROLES})
    Catalog(db).ingest(models)
    good, closed = contents(db), [models / "loose.json", models / "m/tokenizer_config.json"]
    for file in closed:
        chmod(file, 0)
    assert as_user("ingest", models).status == 1
    assert query(db, "select stale, pad_token from models") == [(1, "<pad>")] * 2
    for file in closed:
        chmod(file, 0o644)
    assert as_user("ingest", models).status == 0
    assert contents(db) == good


def test_prune_keeps_what_is_in_a_folder_that_cannot_be_listed(as_user, chmod, db, models):
    for name in "closed/m", "gone", "here":
        write_model(models / name)
    Catalog(db).ingest(models)
    shutil.rmtree(models / "gone")

    chmod(models, 0o300)
    ended = as_user("ingest", models, "--prune")
    assert ended.status == 2
    assert ended.err.startswith(f"Error: {models}: permission denied. Nothing was pruned")
    assert names(db) == ["closed/m", "gone", "here"]

    chmod(models, 0o755)
    chmod(models / "closed", 0)
    assert as_user("ingest", models, "--prune").status == 1
    assert names(db) == ["closed/m", "here"]


def test_a_read_only_catalog_of_the_first_format_answers(as_user, chmod, db):
    db.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(db)) as plain:
        plain.executescript((STORED / "tokcat_0001.sql").read_text(encoding="utf-8"))
    before = db.read_bytes()
    chmod(db, 0o444)
    chmod(db.parent, 0o555)
    assert len(json.loads(as_user("models", "--format", "json").out)) == 12
    assert (db.read_bytes(), files_beside(db)) == (before, ["catalog.db"])
