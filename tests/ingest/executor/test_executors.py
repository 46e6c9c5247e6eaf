import multiprocessing
import os
import pickle
import shutil
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import pytest

from catalog import Catalog, CatalogError, UsageError
from catalog.ingest import batches
from tests.builders import WORDS, write_files, write_model
from tests.faults.injected import kill_on_opening
from tests.faults.inspection import contents, query, row_counts
from tests.places import EXAMPLES
from tests.sources.s3_server import bucket, error, s3_server

__all__ = ["bucket", "s3_server"]

MANY_WORDS = WORDS + [f"word-{number}" for number in range(2000)]
ONE_WORD = b"\xffword-1999\xff"
UNDER_WAY_FOR_ONE_JOB = 19


class Watched(Executor):
    """Runs each task at once, inside `around`, and keeps what would have crossed a network."""

    def __init__(self, around=nullcontext):
        self._around = around
        self.answers = []

    def submit(self, function, *arguments):
        future = Future()
        self.run(future, function, arguments)
        return future

    def run(self, future, function, arguments):
        try:
            with self._around():
                self.answers.append(pickle.dumps(function(*arguments)))
            future.set_result(pickle.loads(self.answers[-1]))
        except Exception as error:
            future.set_exception(error)

    def vocabularies_sent(self):
        return sum(answer.count(ONE_WORD) for answer in self.answers)


class Backwards(Watched):
    """Waits for so many tasks, and runs the last first."""

    def __init__(self, count):
        super().__init__()
        self._count = count
        self._held = []

    def submit(self, function, *arguments):
        self._held.append((future := Future(), function, arguments))
        self._count -= 1
        while self._count <= 0 and self._held:
            self.run(*self._held.pop())
        return future


@pytest.fixture(autouse=True)
def a_batch_for_each_model(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 1)


def write_fine_tunes(folder, count):
    for number in range(count):
        write_model(folder / f"m{number:02}", MANY_WORDS, added=[f"<x{number}>"])
    return folder


def assert_as_if_read_here(db, *sources):
    Catalog(here := db.with_name("here.db")).ingest(*sources, jobs=1)
    assert contents(db) == contents(here) != {}
    return here


def processes(method, **options):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"there is no {method} here")
    return ProcessPoolExecutor(2, multiprocessing.get_context(method), **options)


@pytest.mark.parametrize("kind", ["threads", "fork", "spawn"])
def test_an_executor_gives_the_same_facts_and_is_left_running(catalog, db, kind, caplog):
    with ThreadPoolExecutor(3) if kind == "threads" else processes(kind) as executor:
        assert catalog.ingest(EXAMPLES, executor=executor).added == 13
        assert executor.submit(abs, -1).result() == 1
    assert row_counts(db) == row_counts(assert_as_if_read_here(db, EXAMPLES))
    assert caplog.messages == []


@pytest.mark.parametrize("kind", ["threads", "fork", "spawn"])
def test_an_executor_reads_a_bucket(catalog, db, models, bucket, kind, caplog):
    address = bucket.upload(write_fine_tunes(models, 4))
    with ThreadPoolExecutor(3) if kind == "threads" else processes(kind) as executor:
        assert catalog.ingest(address, executor=executor).added == 4
    assert_as_if_read_here(db, address)
    assert caplog.messages == []


def test_a_worker_with_no_access_to_the_bucket_spoils_nothing(catalog, db, models, bucket, caplog):
    @contextmanager
    def denied():
        bucket.server.interfere = lambda key, query: error(403, "AccessDenied")
        yield
        bucket.server.reset()

    address = bucket.upload(write_fine_tunes(models, 2))
    assert catalog.ingest(address, executor=Watched(denied)).problems == ()
    [warning] = caplog.messages
    assert f"could not read {address}" in warning
    assert_as_if_read_here(db, address)


def test_what_only_this_process_holds_is_read_by_it(catalog, models):
    memory = pytest.importorskip("fsspec").filesystem("memory")
    memory.put(str(write_fine_tunes(models, 2)), "/for-executors", recursive=True)
    with processes("spawn") as executor:
        report = catalog.ingest("memory://for-executors", executor=executor)
    memory.rm("/for-executors", recursive=True)
    assert (report.added, report.problems) == (2, ())


def test_a_vocabulary_is_sent_only_until_the_catalog_has_it(catalog, db, models):
    catalog.ingest(write_fine_tunes(models / "a", 40), executor=(first := Watched()), jobs=1)
    assert (len(first.answers), first.vocabularies_sent()) == (40, UNDER_WAY_FOR_ONE_JOB)
    catalog.ingest(write_fine_tunes(models / "b", 5), executor=(second := Watched()))
    assert (len(second.answers), second.vocabularies_sent()) == (5, 0)
    assert_as_if_read_here(db, models / "a", models / "b")


def test_an_answer_holds_a_vocabulary_once_for_all_its_models(catalog, db, models, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 10**9)
    catalog.ingest(write_fine_tunes(models, 6), executor=(executor := Watched()))
    assert (len(executor.answers), executor.vocabularies_sent()) == (1, 1)
    assert_as_if_read_here(db, models)


def test_tasks_may_run_in_any_order(catalog, db, models):
    catalog.ingest(write_fine_tunes(models, 6), executor=(executor := Backwards(6)))
    assert len(executor.answers) == 6
    assert_as_if_read_here(db, models)


def test_a_worker_sends_a_vocabulary_again_for_another_catalog(db, models):
    write_fine_tunes(models, 1)
    for path in (db, db.with_name("other.db")):
        Catalog(path).ingest(models, executor=(executor := Watched()))
        assert (len(executor.answers), executor.vocabularies_sent()) == (1, 1)


def test_a_vocabulary_that_is_freed_meanwhile_is_asked_for(catalog, db, models):
    catalog.ingest(write_fine_tunes(models, 1))
    # Storing the first frees the vocabulary, after the others were told not to send it.
    write_model(models / "m00")
    for name in ("n1", "n2"):
        write_model(models / name, MANY_WORDS)
    report = catalog.ingest(models, executor=(executor := Watched()))
    assert (report.added, report.changed, report.problems) == (2, 1, ())
    assert executor.vocabularies_sent() <= 1
    assert_as_if_read_here(db, models)


def test_a_vocabulary_that_another_process_removes_is_asked_for(catalog, db, models):
    catalog.ingest(write_model(models / "old", MANY_WORDS))

    @contextmanager
    def removing():
        if query(db, "select 1 from models where name = 'old'"):
            Catalog(db).remove("old")
        yield

    catalog.ingest(write_fine_tunes(models / "new", 3), executor=(executor := Watched(removing)))
    assert (len(executor.answers), executor.vocabularies_sent()) == (4, 1)
    assert_as_if_read_here(db, models / "new")


def test_workers_need_neither_the_catalog_nor_the_current_folder(catalog, db, models, monkeypatch):
    catalog.ingest(write_model(models / "old"))
    monkeypatch.chdir(write_fine_tunes(models / "new", 1).parent)

    @contextmanager
    def elsewhere():
        with monkeypatch.context() as patch:
            patch.chdir(EXAMPLES)
            patch.setattr("catalog.db.engine.Database.read", None)
            yield

    catalog.ingest("new", executor=(executor := Watched(elsewhere)))
    assert executor.vocabularies_sent() == 1
    assert_as_if_read_here(db, models / "old", "new")


@pytest.mark.parametrize("jobs, most", [(1, UNDER_WAY_FOR_ONE_JOB), (8, 33)])
def test_the_work_under_way_is_bounded_by_the_number_of_workers(catalog, models, jobs, most):
    executor, ahead = Watched(), []
    catalog.ingest(
        write_fine_tunes(models, 40),
        executor=executor,
        jobs=jobs,
        progress=lambda done, total: ahead.append(len(executor.answers) - done + 1),
    )
    assert max(ahead) == most


def test_a_worker_of_another_release_is_refused(catalog, db, models, monkeypatch):
    @contextmanager
    def another_release():
        with monkeypatch.context() as patch:
            patch.setattr("catalog.core.workers.calls.release", lambda: "0123")
            yield

    with pytest.raises(CatalogError, match=r"worker on .+ has another release of tokcat \(0123,"):
        catalog.ingest(write_fine_tunes(models, 2), executor=Watched(another_release))
    assert contents(db) == {}


def test_a_worker_whose_release_knows_no_executors_is_refused(catalog, db, models, monkeypatch):
    @contextmanager
    def an_old_release():
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "catalog.core.workers.calls", None)
            yield

    with pytest.raises(CatalogError, match="another release of tokcat, or none"):
        catalog.ingest(write_fine_tunes(models, 2), executor=Watched(an_old_release))
    assert contents(db) == {}


@pytest.mark.parametrize("there", ["nothing", "no config", "other files"])
def test_a_worker_that_cannot_see_the_store_spoils_nothing(catalog, db, models, caplog, there):
    catalog.ingest(write_model(models / "old"))
    write_model(models / "old", pad_token="<s>")
    write_model(models / "new")
    write_files(models, {"loose.json": {"pad_token": "<pad>", "eos_token": "</s>"}})

    @contextmanager
    def unmounted():
        away = models.rename(models.with_name("away"))
        if there != "nothing":
            shutil.copytree(away, models)
            for config in [*models.glob("*/tokenizer_config.json"), models / "loose.json"]:
                config.unlink() if there == "no config" else config.write_text("{}")
        yield
        shutil.rmtree(models, ignore_errors=True)
        away.rename(models)

    report = catalog.ingest(models, executor=Watched(unmounted))
    assert (report.added, report.changed, report.stale, report.problems) == (2, 1, 0, ())
    [warning] = caplog.messages
    assert f"could not read {models}" in warning
    assert_as_if_read_here(db, models)


def test_a_model_that_nobody_can_read_is_not_blamed_on_the_worker(catalog, db, models, caplog):
    os.symlink(models / "nowhere", write_model(models / "m") / "config.json")
    [problem] = catalog.ingest(models, executor=Watched()).problems
    assert "dangling" in problem.cause
    assert caplog.messages == []
    assert_as_if_read_here(db, models)


def test_a_process_pool_that_breaks_costs_nothing(catalog, db, models, caplog):
    write_fine_tunes(models, 24)
    with processes("spawn", initializer=kill_on_opening, initargs=(str(models / "m02"),)) as pool:
        assert catalog.ingest(models, executor=pool).problems == ()
    [warning] = caplog.messages
    assert "executor is broken" in warning
    assert_as_if_read_here(db, models)


class Idle(Executor):
    """Has no workers."""

    def __init__(self):
        self.futures = []

    def submit(self, function, *arguments):
        self.futures.append(Future())
        return self.futures[-1]


def test_a_long_wait_is_reported_and_an_interrupt_cancels(catalog, models, monkeypatch):
    def interrupt(message, *_):
        raise KeyboardInterrupt(message)

    monkeypatch.setattr("catalog.core.workers.futures._QUIET_SECONDS", 0)
    monkeypatch.setattr("catalog.core.workers.futures._log.warning", interrupt)
    with pytest.raises(KeyboardInterrupt, match="Still waiting"):
        catalog.ingest(write_fine_tunes(models, 3), executor=(executor := Idle()))
    assert [future.cancelled() for future in executor.futures] == [True] * 3


def test_an_executor_that_cancels_or_is_shut_down_gets_a_message(catalog, models):
    class Cancelling(Idle):
        def submit(self, *arguments):
            (future := super().submit(*arguments)).cancel()
            return future

    with pytest.raises(CatalogError, match=r"cancelled the reading\. What is stored so far"):
        catalog.ingest(write_model(models / "m"), executor=Cancelling())
    (executor := ThreadPoolExecutor()).shutdown()
    with pytest.raises(CatalogError, match="after shutdown"):
        catalog.ingest(models, executor=executor)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"executor": 4}, "must be a concurrent.futures.Executor"),
        ({"executor": Idle(), "dask": "tcp://127.0.0.1:1"}, "only one"),
        ({"dask": " "}, "address is empty"),
        ({"dask": "tcp://127.0.0.1:1"}, "needs the `dask` extra"),
    ],
)
def test_a_wrong_choice_of_readers_is_refused(catalog, options, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=message):
        catalog.ingest(EXAMPLES, **options)
