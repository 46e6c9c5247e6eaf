import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from catalog.core.workers.executors import Executors
from catalog.errors import CatalogError, SourceError
from tests.core import tasks
from tests.faults.cluster import local_cluster
from tests.faults.processes import ROOT, wait_until

HERE = os.getpid()


@contextmanager
def started(kind):
    if kind == "own":
        yield Executors()
    elif kind == "dask":
        with local_cluster(1) as cluster:
            yield Executors(dask=cluster.scheduler_address)
    else:
        spawn = multiprocessing.get_context("spawn")
        with ThreadPoolExecutor(3) if kind == "threads" else ProcessPoolExecutor(2, spawn) as pool:
            yield Executors(executor=pool)


@pytest.fixture(scope="module", params=["own", "threads", "processes", "dask"])
def executors(request):
    with started(request.param) as each:
        yield each


class Slow(Executor):
    """Runs only its first task."""

    def __init__(self):
        self.futures = []

    def submit(self, function, *arguments):
        self.futures.append(future := Future())
        if len(self.futures) == 1:
            future.set_result(function(*arguments))
        return future


def our_warnings(caplog):
    return [each.message for each in caplog.records if each.name.startswith("catalog")]


def test_results_come_in_order(executors, caplog):
    assert list(executors.map(abs, range(0, -50, -1), jobs=2)) == list(range(50))
    assert list(executors.map(abs, [], jobs=2)) == []
    assert our_warnings(caplog) == []


def test_a_task_can_start_workers_of_its_own(executors):
    assert list(executors.map(tasks.double_in_a_subprocess, range(4), jobs=2)) == [0, 2, 4, 6]


def test_an_error_is_raised_as_it_is_and_not_blamed_on_a_worker(executors, caplog):
    with pytest.raises(SourceError, match=r"^a is not there\.$"):
        list(executors.map(tasks.refuse, ["a", "b"], jobs=2))
    assert our_warnings(caplog) == []


def test_our_own_processes_are_no_more_than_the_jobs():
    used = set(Executors().map(tasks.process_id, range(9), jobs=2))
    assert HERE not in used and len(used) <= 2


@pytest.mark.parametrize("kind", ["processes", "dask"])
def test_what_only_a_worker_cannot_do_is_done_here(kind, caplog):
    with started(kind) as executors:
        assert list(executors.map(tasks.refuse_elsewhere, [HERE] * 3, jobs=1)) == [HERE] * 3
    [warning] = our_warnings(caplog)
    assert "failed (/mnt/data is not there). Such work is done here" in warning


@pytest.mark.parametrize(
    "kind, count, words",
    [("own", 2, "worker died"), ("dask", 2, "worker died"), ("processes", 30, "is broken")],
)
def test_the_work_of_a_lost_worker_is_done_here(kind, count, words, caplog):
    with started(kind) as executors:
        assert list(executors.map(tasks.die_elsewhere, [HERE] * count, jobs=1)) == [HERE] * count
    [warning] = our_warnings(caplog)
    assert words in warning


def test_a_worker_of_another_release_is_refused(monkeypatch):
    monkeypatch.setattr("catalog.core.workers.calls.release", lambda: "0123")
    with pytest.raises(CatalogError, match=r"has another release of tokcat \(0123,"):
        next(Executors(executor=Slow()).map(abs, [1], jobs=1))


def test_a_failure_says_nothing_of_ingest():
    (executor := ThreadPoolExecutor()).shutdown()
    with pytest.raises(CatalogError, match=r"after shutdown'\)\.$"):
        next(Executors(executor=executor).map(abs, [1], jobs=1))


def test_the_work_under_way_is_bounded_and_closing_cancels_it():
    results = Executors(1, executor := Slow()).map(abs, range(100), jobs=1)
    assert next(results) == 0
    results.close()
    assert [future.cancelled() for future in executor.futures[1:]] == [True] * 18


def test_closing_ends_our_own_processes(tmp_path):
    results = Executors().map(tasks.hang, [None, mark := tmp_path / "mark"], jobs=2)
    next(results)
    wait_until(mark.exists)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(int(mark.read_text()), 0)


def test_a_busy_process_of_ours_ends_when_its_parent_is_killed(tmp_path):
    script = (
        "import sys\n"
        "from catalog.core.workers.executors import Executors\n"
        "from tests.core.tasks import hang\n"
        "next(Executors().map(hang, sys.argv[1:], jobs=1))"
    )
    command = [sys.executable, "-c", script, mark := tmp_path / "mark"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE) as parent:
        wait_until(mark.exists)
        parent.kill()
        # The worker shares this stream, so it ends only when the worker has.
        assert parent.communicate(timeout=60) == (None, b"")
