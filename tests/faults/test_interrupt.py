"""Ctrl-C and --timeout. Whatever is interrupted here would otherwise never end."""

import pytest

from catalog import Catalog
from tests.builders import WORDS, write_model
from tests.faults.injected import hang_on_opening, mark_at_call, trace_statements
from tests.faults.inspection import execute, files_beside, names
from tests.faults.processes import (
    finish,
    is_running,
    press_ctrl_c,
    wait_for_statement,
    wait_until,
    workers_of,
    write_lock_held,
)

ENDLESS_SQL = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n"
ENDLESS_REGEX = r"^(a|aa|a?a)+\1$"


@pytest.fixture
def mark(tmp_path):
    return tmp_path / "mark"


@pytest.fixture
def long_token(db, models):
    Catalog(db).ingest(write_model(models / "m", [*WORDS, "a" * 200 + "!"]))


def interrupt(process):
    press_ctrl_c(process)
    ended = finish(process)
    assert (ended.status, ended.err) == (130, "Interrupted.\n")


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_keeps_finished_work_and_leaves_no_worker(run, db, tree, models, mark, jobs):
    Catalog(db).ingest(models)
    ingest = run.start(
        "ingest", tree.folder, "--jobs", jobs, fault=(hang_on_opening, tree.folder / "m5", mark)
    )
    wait_until(lambda: mark.exists() and len(names(db)) == 4)
    workers = workers_of(ingest)
    # With one job, the only child is the one that renders templates.
    assert len(workers) > 1 if jobs > 1 else len(workers) == 1
    interrupt(ingest)
    assert not any(map(is_running, workers))
    assert files_beside(db) == ["catalog.db"]
    assert tree.whole_models_in(db) == ["m0", "m1", "m2", "m3"]
    tree.assert_next_ingest_completes(db)


def test_ctrl_c_while_waiting_for_another_writer(run, db, tree, models, mark):
    Catalog(db).ingest(models)
    with write_lock_held(db):
        ingest = run.start("ingest", tree.folder, fault=(trace_statements, mark))
        wait_for_statement(mark, "begin immediate")
        interrupt(ingest)
    tree.assert_next_ingest_completes(db)


def test_ctrl_c_in_the_middle_of_a_write(run, db, tree, models, mark):
    Catalog(db).ingest(models)
    stall = "create trigger stall after insert on model when new.name = 'm3' begin {}; end"
    endless = "select count(*) from " + ", ".join(f"token_entry t{i}" for i in range(8))
    execute(db, stall.format(endless))
    ingest = run.start("ingest", tree.folder, "--jobs", 2, fault=(trace_statements, mark))
    wait_for_statement(mark, "'m3', x'")
    interrupt(ingest)
    assert tree.whole_models_in(db) == ["m0", "m1"]
    execute(db, "drop trigger stall")
    tree.assert_next_ingest_completes(db)


@pytest.mark.usefixtures("long_token")
def test_ctrl_c_stops_runaway_sql(run, mark):
    process = run.start("sql", ENDLESS_SQL, fault=(trace_statements, mark))
    wait_for_statement(mark, ENDLESS_SQL)
    interrupt(process)


@pytest.mark.usefixtures("long_token")
def test_ctrl_c_stops_a_runaway_regex(run, mark):
    process = run.start(
        "search", "--regex", ENDLESS_REGEX, fault=(mark_at_call, "Pattern.search", mark)
    )
    wait_until(mark.exists)
    interrupt(process)


@pytest.mark.usefixtures("long_token")
@pytest.mark.parametrize("command", [("sql", ENDLESS_SQL), ("search", "--regex", ENDLESS_REGEX)])
def test_the_timeout_stops_a_runaway(run, command):
    ended = run(*command, "--timeout", 0.3)
    assert ended.status == 2
    assert "Stopped at the timeout of 0.3 s" in ended.err
