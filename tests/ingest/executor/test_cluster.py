import shutil
import socket
import subprocess
import sys

import pytest

from catalog import Catalog, CatalogError
from tests.faults.cluster import ANY_PORT, local_cluster
from tests.faults.inspection import contents
from tests.faults.processes import ROOT, finish, press_ctrl_c, wait_until
from tests.faults.tree import tree
from tests.places import EXAMPLES
from tests.sources.s3_server import bucket, s3_server

__all__ = ["bucket", "s3_server", "tree"]

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as started:
        yield started


def test_a_cluster_gives_what_one_process_gives(run, db, tree, cluster):
    ended = run("ingest", tree.folder, "--dask", cluster.scheduler_address)
    assert (ended.status, ended.err) == (0, "")
    tree.assert_all_in(db)
    assert sum(prefix.state_counts["memory"] for prefix in tasks_of(cluster)) >= 4
    wait_until(lambda: not cluster.scheduler.tasks)


def tasks_of(cluster):
    return cluster.scheduler.task_prefixes.values()


def test_a_clients_executor_reads_and_is_left_running(db, tree, cluster):
    with distributed.Client(cluster) as client:
        executor = client.get_executor()
        Catalog(db).ingest(tree.folder, executor=executor)
        assert executor.submit(abs, -1).result() == 1
    tree.assert_all_in(db)


def test_a_cluster_reads_a_bucket(run, db, bucket):
    address = bucket.upload(EXAMPLES)
    with local_cluster(1) as cluster:
        ended = run("ingest", address, "--dask", cluster.scheduler_address)
    assert ended == run("ingest", address, db=(here := db.with_name("here.db")))
    assert len(contents(db)) == 13
    assert contents(db) == contents(here)


def test_workers_of_another_release_are_refused(run, db, tree, cluster, tmp_path):
    shutil.copytree(ROOT / "catalog", tmp_path / "newer/catalog")
    with open(tmp_path / "newer/catalog/checks/analysis/stops.py", "a") as module:
        module.write("# A change.\n")
    address = cluster.scheduler_address
    ended = run("ingest", tree.folder, "--dask", address, package=tmp_path / "newer")
    assert ended.status == 2
    assert "has another release of tokcat" in ended.err
    assert contents(db) == {}


def test_a_lost_worker_costs_nothing(run, db, tree, tmp_path):
    with local_cluster(1, ("kill_on_opening", tree.folder / "m3", tmp_path / "died")) as cluster:
        ended = run("ingest", tree.folder, "--dask", cluster.scheduler_address)
    assert (tmp_path / "died").exists()
    assert ended.status == 0
    tree.assert_all_in(db)


def test_a_model_that_kills_every_worker_costs_only_itself(run, db, tree):
    with local_cluster(1, ("kill_on_opening", tree.folder / "m3")) as cluster:
        ended = run("ingest", tree.folder, "--dask", cluster.scheduler_address)
    assert ended.status == 1
    assert f"{tree.folder}/m3: the process that read it died" in ended.err
    assert tree.contents.keys() - tree.whole_models_in(db) == {"m3"}


def test_a_cluster_without_workers_is_waited_for_but_not_for_ever(run, tree, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__NO_WORKERS_TIMEOUT", "2s")
    with local_cluster(0) as cluster:
        ended = run("ingest", tree.folder, "--dask", cluster.scheduler_address)
    assert ended.status == 2
    assert "has no workers. Waiting up to 2 s" in ended.err
    assert "has no workers, and none came in 2 s" in ended.err


def test_a_worker_that_comes_late_is_used(run, db, tree):
    with local_cluster(0) as cluster:
        ingest = run.start("ingest", tree.folder, "--dask", cluster.scheduler_address)
        wait_until(lambda: cluster.scheduler.tasks)
        cluster.scale(1)
        assert finish(ingest).status == 0
    tree.assert_all_in(db)


def test_ctrl_c_stops_and_leaves_no_task_behind(run, tree):
    with local_cluster(0) as cluster:
        ingest = run.start("ingest", tree.folder, "--dask", cluster.scheduler_address)
        wait_until(lambda: cluster.scheduler.tasks)
        press_ctrl_c(ingest)
        ended = finish(ingest)
        assert (ended.status, ended.err) == (130, "Interrupted.\n")
        wait_until(lambda: not cluster.scheduler.tasks)


def test_a_scheduler_that_closes_gets_a_message(run, tree):
    with local_cluster(0) as cluster:
        address = cluster.scheduler_address
        ingest = run.start("ingest", tree.folder, "--dask", address)
        wait_until(lambda: cluster.scheduler.tasks)
    ended = finish(ingest)
    assert ended.status == 2
    assert f"scheduler at {address} no longer answers" in ended.err


def test_a_scheduler_that_is_killed_gets_a_message(run, tree):
    script = (
        "from tests.faults.cluster import local_cluster\n"
        "from tests.faults.processes import wait_until\n"
        "with local_cluster(0) as cluster:\n"
        "    print(cluster.scheduler_address, flush=True)\n"
        "    wait_until(lambda: cluster.scheduler.tasks)\n"
        "    import os; os._exit(0)"
    )
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as scheduler:
        address = scheduler.stdout.readline().strip()
        ended = run("ingest", tree.folder, "--dask", address)
    assert ended.status == 2
    assert f"scheduler at {address} no longer answers" in ended.err


@pytest.mark.parametrize("listens", [False, True])
def test_an_address_with_no_scheduler_gets_a_message(run, db, tree, monkeypatch, listens):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "0.5s")
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        if listens:
            taken.listen()
        address = "tcp://{}:{}".format(*taken.getsockname())
        ended = run("ingest", tree.folder, "--dask", address)
    assert ended.status == 2
    assert f"No Dask scheduler answers at {address}" in ended.err
    assert not db.exists()


def test_what_is_no_address_is_refused(run, tree):
    ended = run("ingest", tree.folder, "--dask", "nonsense://")
    assert ended.status == 2
    assert "is no address of a Dask scheduler" in ended.err


def pretend(server, **packages):
    """Make a scheduler or a worker report other versions."""
    versions = distributed.versions.get_versions()
    versions["packages"] |= packages
    server.handlers["versions"] = lambda packages=None: versions


def test_a_scheduler_of_another_version_is_named_though_no_client_can_connect(run, db, tree):
    with local_cluster(0) as cluster:
        pretend(cluster.scheduler, distributed="2024.8.0")
        cluster.scheduler.handlers["identity"] = dict
        ended = run("ingest", tree.folder, "--dask", cluster.scheduler_address)
    assert ended.status == 2
    (line,) = ended.err.splitlines()
    assert (
        f"has distributed 2024.8.0, but tokcat runs with distributed {distributed.__version__}"
        in line
    )
    assert not db.exists()


def test_only_a_workers_dask_and_minor_python_must_match(db, tree):
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": ANY_PORT}
    with (
        distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        pretend(cluster.workers[0], python="3.9.1.final.0")
        with pytest.raises(CatalogError, match=r"The Dask worker at .* has Python 3\.9, but"):
            Catalog(db).ingest(tree.folder, executor=client.get_executor())
        pretend(cluster.workers[0], python="{}.{}.99".format(*sys.version_info), numpy="1.0")
        Catalog(db).ingest(tree.folder, executor=client.get_executor())
    tree.assert_all_in(db)
