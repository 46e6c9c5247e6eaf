"""Shards give the same answer wherever they are read, and Ctrl-C leaves nothing behind."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.faults.cluster import local_cluster
from tests.faults.processes import finish, press_ctrl_c, wait_until
from tests.queries.chat_models import PLAIN
from tests.queries.data.helpers import CUT, ROWS, write_model, write_rows

# A column that is never read makes each shard large enough to be a task of its own.
BULK = {"notes": "x" * 5_000_000}


@pytest.fixture
def shards(model):
    write_rows(Path("d/1.jsonl"), [ROWS[0] | BULK, ROWS[1]])
    write_rows(Path("d/2.jsonl"), [ROWS[2] | BULK, "{broken", ROWS[3]])
    return Path("d").absolute()


@pytest.fixture(params=["jobs", "executor", "dask"])
def elsewhere(request):
    if request.param == "jobs":
        yield {"jobs": 2}
    elif request.param == "executor":
        with ThreadPoolExecutor(2) as executor:
            yield {"executor": executor}
    else:
        with local_cluster(1) as cluster:
            yield {"dask": cluster.scheduler_address}


def test_workers_give_what_one_process_gives(catalog, elsewhere, model, shards, caplog):
    write_model(model.with_name("twin"))
    write_model(model.with_name("longer"), "x" + PLAIN)
    write_model(model.with_name("bare"), None)
    calls = []

    def answers(**how):
        how["progress"] = lambda *call: calls.append(call)
        counted = catalog.count(shards, model="./models", **how)
        checked = catalog.check("./models", data=shards, max_length=CUT, **how)
        return counted, list(checked), checked.data

    assert answers(jobs=1) == answers(**elsewhere)
    first, second = (path.stat().st_size for path in sorted(shards.iterdir()))
    assert calls[-2:] == [(first, first + second), (first + second, first + second)]
    assert "here instead" not in caplog.text


def test_rows_that_no_worker_can_reach_are_read_here(catalog, model, caplog):
    with ThreadPoolExecutor(1) as executor:
        assert catalog.count(ROWS, model=model, executor=executor)[0].rows == 4
    assert "No worker can reach <rows>" in caplog.text


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_leaves_no_process_and_no_folder(run, model, tmp_path, monkeypatch, jobs):
    for name in "12":
        write_rows(tmp_path / f"d/{name}.jsonl", ROWS * 20_000)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    process = run.start("check", model, "--data", tmp_path / "d", "--jobs", jobs)
    # Beside the command's own folder, each job has one, and the jobs share a parent.
    folders = 1 if jobs == 1 else 4
    wait_until(lambda: sum(len(names) for _, names, _ in os.walk(scratch)) >= folders)
    press_ctrl_c(process)
    ended = finish(process)
    assert (ended.status, ended.err) == (130, "Interrupted.\n")
    assert list(scratch.iterdir()) == []
