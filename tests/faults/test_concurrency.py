import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from catalog import Catalog, NoCatalogError
from tests.builders import WORDS, rows, write_model
from tests.faults.injected import trace_statements
from tests.faults.inspection import contents, files_beside, names
from tests.faults.processes import finish, wait_for_statement, wait_until, write_lock_held


def test_three_ingests_that_all_find_no_catalog(run, db, tree, tmp_path):
    db.touch()
    traces = [tmp_path / f"trace-{number}" for number in range(3)]
    # Holding them all at the point of making the schema turns a rare race into a certain one.
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript("pragma journal_mode = wal")
    with write_lock_held(db):
        ingests = [
            run.start("ingest", tree.folder, "-j", 1, fault=(trace_statements, trace))
            for trace in traces
        ]
        for trace in traces:
            wait_for_statement(trace, "begin immediate")
    ended = [finish(ingest) for ingest in ingests]
    assert [(each.status, each.err) for each in ended] == [(0, "")] * 3
    assert sum(int(each.out.split()[0]) for each in ended) == len(tree.contents)
    tree.assert_all_in(db)


def test_two_ingests_of_different_folders_give_out_each_name_once(run, db, tmp_path):
    for side in "left", "right":
        for number in range(20):
            write_model(tmp_path / side / f"m{number}", added=[f"<{side}>"])
    ingests = [run.start("ingest", tmp_path / side) for side in ("left", "right")]
    assert [(each.status, each.err) for each in map(finish, ingests)] == [(0, "")] * 2
    assert len(contents(db)) == 40


def test_threads_may_ingest_through_one_catalog(catalog, db, tree):
    with ThreadPoolExecutor(3) as threads:
        reports = list(threads.map(lambda _: catalog.ingest(tree.folder, jobs=1), range(3)))
    assert sum(report.added for report in reports) == len(tree.contents)
    tree.assert_all_in(db)


def test_readers_see_only_whole_models_during_an_ingest(run, catalog, tree):
    whole = {(name, len(views["tokens"])) for name, views in tree.contents.items()}
    counted = "select name, (select count(*) from tokens where model = name) from models"
    ingest = run.start("ingest", tree.folder, "--jobs", 1)

    def has_ended():
        with suppress(NoCatalogError):
            assert set(rows(catalog, counted)) <= whole
        return ingest.poll() is not None

    wait_until(has_ended)
    assert finish(ingest).status == 0
    assert set(rows(catalog, counted)) == whole


def test_a_reader_neither_waits_for_a_writer_nor_sees_its_unfinished_work(catalog, db, models):
    catalog.ingest(write_model(models / "m"))
    with write_lock_held(db) as writer:
        writer.execute("delete from model")
        assert [model.name for model in catalog.models()] == ["m"]


def test_an_answer_under_way_neither_blocks_a_writer_nor_changes(run, catalog, db, models):
    catalog.ingest(write_model(models / "m"))
    tokens = catalog.tokens("m")
    first = next(tokens)
    write_model(models / "m", ["other", *WORDS])
    assert run("ingest", models).status == 0
    assert catalog.remove("m") == ("m",)
    assert [token.token for token in (first, *tokens)] == WORDS
    assert files_beside(db) == ["catalog.db"]
    assert names(db) == []


def test_a_vocabulary_that_is_freed_after_an_ingest_found_it_stored(run, db, models, tmp_path):
    Catalog(db).ingest(write_model(models / "old"))
    trace = tmp_path / "trace"
    with write_lock_held(db) as writer:
        ingest = run.start("ingest", write_model(models / "new"), fault=(trace_statements, trace))
        wait_for_statement(trace, "begin immediate")
        for table in "model", "token_set", "token_list", "merge_list":
            writer.execute(f"delete from {table}")
        writer.execute("commit")
    assert finish(ingest).status == 0
    assert len(contents(db)["new"]["tokens"]) == len(WORDS)


def test_a_copy_of_the_one_file_is_the_whole_catalog(run, db, tree, tmp_path):
    run("ingest", tree.folder, "--jobs", 2)
    run("shared", "pad")
    assert files_beside(db) == ["catalog.db"]
    copy = shutil.copy(db, tmp_path / "a copy 100%?#.db")
    tree.assert_all_in(copy)
    assert Catalog(copy).ingest(tree.folder).unchanged == len(tree.contents)


def test_the_one_file_is_whole_even_while_an_idle_client_has_it_open(db, tree, models, tmp_path):
    Catalog(db).ingest(models)
    with closing(sqlite3.connect(db)) as client:
        client.execute("select * from models").fetchall()
        Catalog(db).ingest(tree.folder, jobs=1)
        tree.assert_all_in(shutil.copy(db, tmp_path / "copy.db"))
