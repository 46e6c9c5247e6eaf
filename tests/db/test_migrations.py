"""Alembic makes and upgrades the schema, and a file that is not ours is left alone."""

import shutil
import signal

import pytest
from alembic.script import ScriptDirectory

from catalog import Catalog, StorageError
from catalog.db.migrate import scripts_folder
from catalog.db.revision import REVISIONS
from tests.builders import write_model
from tests.faults.fixtures import db, models, run
from tests.faults.injected import kill_at_statement, log_statements, trace_statements
from tests.faults.inspection import contents, dump, execute, files_beside, query
from tests.faults.processes import (
    ROOT,
    finish,
    obeying_permissions,
    wait_for_statement,
    write_lock_held,
)

__all__ = ["db", "models", "run"]

NEXT = "tokcat_9000"
# The hardest kind: the table has children that cascade, and views that use it.
REBUILD = """
    op.execute("create table extra (id integer)")
    with op.batch_alter_table("model", recreate="always") as batch:
        batch.add_column(sa.Column("note", sa.Text()))
    op.execute("update model set note = name")
"""


@pytest.fixture
def filled(db, models):
    write_model(models / "m", added=["<x>"], config={"eos_token_id": 2}, chat_template="x")
    Catalog(db).ingest(models)
    return db


@pytest.fixture
def next_release(tmp_path):
    """Makes a copy of the project that has one more migration."""

    def make(steps=REBUILD):
        release = tmp_path / "next 100%"
        for folder in "catalog", "migrations":
            shutil.copytree(ROOT / folder, release / folder)
        (release / "migrations/versions/next.py").write_text(
            "import sqlalchemy as sa\nfrom alembic import op\n"
            f"revision, down_revision = {NEXT!r}, {REVISIONS[-1]!r}\n"
            f"def upgrade():{steps}"
        )
        with (release / "catalog/db/revision.py").open("a") as source:
            source.write(f"REVISIONS += ({NEXT!r},)\n")
        return release

    return make


def revision_of(db):
    [(revision,)] = query(db, "select version_num from alembic_version")
    return revision


def alembic(run, *args):
    return run(*args, module="alembic", cwd=ROOT)


def test_the_revisions_in_the_code_are_those_of_the_scripts():
    scripts = ScriptDirectory(str(scripts_folder()))
    assert [script.revision for script in scripts.walk_revisions()] == list(reversed(REVISIONS))
    assert all(revision.startswith("tokcat_") for revision in REVISIONS)


def test_alembic_makes_the_same_catalog_from_the_checkout_and_finds_no_drift(run, db, models):
    assert alembic(run, "upgrade", "head").status == 0
    checked = alembic(run, "check")
    assert (checked.status, checked.out) == (0, "No new upgrade operations detected.\n")
    by_ingest = Catalog(db.with_name("by-ingest.db"))
    by_ingest.ingest(models)
    assert dump(db) == dump(by_ingest.path)
    assert query(db, "pragma journal_mode") == [("wal",)]


def test_alembic_check_notices_drift(run, filled):
    execute(filled, "drop index ix_model_pad_id_name")
    checked = alembic(run, "check")
    assert checked.status != 0
    assert "ix_model_pad_id_name" in checked.out + checked.err


def test_a_question_upgrades_an_older_catalog_and_keeps_every_row(run, filled, next_release):
    before, statistics = (
        contents(filled),
        sorted(map(str, query(filled, "select * from sqlite_stat1"))),
    )
    ended = run("sql", "select note from model", "--format", "csv", package=next_release())
    assert ended.out.split() == ["note", "m"]
    assert (revision_of(filled), contents(filled)) == (NEXT, before)
    assert sorted(map(str, query(filled, "select * from sqlite_stat1"))) == statistics


def test_an_upgrade_that_is_killed_is_all_or_nothing(run, filled, next_release, tmp_path):
    release, old, start = next_release(), dump(filled), shutil.copy(filled, tmp_path / "start")
    run("stats", package=release, fault=(log_statements, tmp_path / "log"))
    facts, statements = contents(filled), (tmp_path / "log").read_text().split()
    commit = statements.index("commit")
    # With the table copied; with it dropped; with all done but the commit; and just after that.
    for point in statements.index("drop"), statements.index("alter"), commit, commit + 1:
        shutil.copy(start, filled)
        ended = run("stats", package=release, fault=(kill_at_statement, point))
        assert ended.status == -signal.SIGKILL
        assert contents(filled) == facts
        if point <= commit:
            assert dump(filled) == old
    assert (revision_of(filled), query(filled, "select note from model")) == (NEXT, [("m",)])


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("op.execute('select missing from model')", "no such column"),
        ("op.execute('delete from model')", "The upgrade was undone"),
    ],
)
def test_an_upgrade_that_fails_is_undone(run, filled, next_release, step, message):
    before = dump(filled)
    ended = run("stats", package=next_release(f"{REBUILD}    {step}"))
    assert ended.status == 2
    assert message in ended.err
    assert dump(filled) == before


def test_two_commands_at_once_upgrade_once(run, filled, next_release, tmp_path):
    release, traces = next_release(), [tmp_path / "first", tmp_path / "second"]
    with write_lock_held(filled):
        both = [run.start("stats", package=release, fault=(trace_statements, t)) for t in traces]
        for trace in traces:
            wait_for_statement(trace, "begin immediate")
    assert [(ended.status, ended.err) for ended in map(finish, both)] == [(0, "")] * 2
    assert revision_of(filled) == NEXT


def test_an_older_catalog_that_is_read_only_answers_from_a_copy(run, filled, next_release):
    filled.chmod(0o444)
    before = filled.read_bytes()
    ended = run("stats", package=next_release(), prefix=obeying_permissions())
    assert ended.status == 0 and NEXT in ended.out
    assert filled.read_bytes() == before


def newer(db):
    Catalog(db).ingest(write_model(db.parent / "other"))
    execute(db, f"update alembic_version set version_num = '{NEXT}'")


def cut_short(db):
    Catalog(db).ingest(write_model(db.parent / "other"))
    db.write_bytes(db.read_bytes()[:10_000])


def made_by(script):
    return lambda db: execute(db, script)


FOREIGN = "not a tokenizer catalog"
NOT_OURS = {
    "newer": (newer, "written by a newer release"),
    "foreign": (made_by("create table model (id); insert into model values (1)"), FOREIGN),
    "foreign, with a log": (made_by("pragma journal_mode = wal; create table t (id)"), FOREIGN),
    "foreign, by Alembic": (
        made_by("create table alembic_version as select '1a2b' as version_num"),
        FOREIGN,
    ),
    "text": (lambda db: db.write_text("name,pad_id\n" * 50), "not a SQLite file"),
    "cut short": (cut_short, "damaged"),
}


@pytest.mark.parametrize("kind", NOT_OURS)
def test_what_is_no_usable_catalog_is_refused_untouched(tokcat, db, models, kind):
    make, message = NOT_OURS[kind]
    make(db)
    before = db.read_bytes()
    write_model(models / "m")
    for command in ("ingest", models), ("models",), ("remove", "m"), ("sql", "select 1"):
        ended = tokcat(*command)
        assert ended.exit_code == 2
        assert ended.stderr.startswith(f"Error: {db}: ")
        assert message in ended.stderr
    assert (db.read_bytes(), files_beside(db)) == (before, ["catalog.db"])


def test_alembic_too_leaves_a_foreign_file_alone(run, db):
    execute(db, "create table t (id)")
    before = db.read_bytes()
    ended = alembic(run, "upgrade", "head")
    assert ended.status != 0
    assert FOREIGN in ended.out + ended.err
    assert db.read_bytes() == before


def test_a_folder_is_not_taken_for_a_catalog(models):
    with pytest.raises(StorageError, match="this is not a file"):
        Catalog(models).ingest(models)


@pytest.mark.parametrize("given", [":memory:", "new/"])
def test_no_file_is_made_for_a_path_that_means_something_else(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StorageError, match="a catalog is a file"):
        Catalog(given).ingest(write_model(tmp_path / "m"))
    assert not (tmp_path / given).exists()
