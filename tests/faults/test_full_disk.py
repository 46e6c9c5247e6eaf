import os
import shutil
import subprocess

import pytest

from catalog import Catalog
from tests.builders import write_model
from tests.faults.injected import limit_file_size


@pytest.mark.parametrize(("kilobytes", "some_kept"), [(0, False), (100, False), (2_600, True)])
def test_an_ingest_stops_with_a_message_and_the_next_completes(run, db, tree, kilobytes, some_kept):
    ended = run("ingest", tree.folder, "--jobs", 2, fault=(limit_file_size, kilobytes * 1000))
    assert ended.status == 2
    assert f"{db}: the disk failed or is full" in ended.err
    assert bool(tree.whole_models_in(db)) == some_kept
    tree.assert_next_ingest_completes(db)


def test_no_room_to_fold_the_log_into_the_file_is_said_and_loses_nothing(run, db, tree, models):
    Catalog(db).ingest(tree.folder, jobs=1)
    write_model(models / "new", [f"token-{i}" for i in range(1000)], merges=())
    ended = run("ingest", models, fault=(limit_file_size, db.stat().st_size))
    assert ended.status == 2
    assert "the disk failed or is full" in ended.err
    assert Catalog(db).ingest(models).unchanged == 1


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 5 MB in a mount namespace of its own, and how to run a command in there."""
    folder = tmp_path / "disk"
    folder.mkdir()
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("a small disk needs unshare and nsenter")
    script = 'mount -t tmpfs -o size=5m tmpfs "$0" && echo mounted && exec cat'
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", script, folder], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system lets no user mount a file system")
        enter = ["nsenter", "--preserve-credentials", "-U", "-m", "-t", str(holder.pid)]
        yield folder, enter


def test_a_disk_that_is_really_full(run, tree, models, small_disk):
    folder, enter = small_disk
    there = {"db": folder / "catalog.db", "prefix": enter}
    assert run("ingest", write_model(models / "first"), **there).status == 0
    subprocess.run([*enter, "cp", tree.folder / "m1/generation_config.json", folder / "filler"])

    ended = run("ingest", tree.folder, **there)
    assert ended.status == 2
    assert "is full" in ended.err
    assert run("sql", "select name from models", "--format", "csv", **there).out == "name\nfirst\n"

    subprocess.run([*enter, "rm", folder / "filler"], check=True)
    assert run("ingest", tree.folder, **there).out.startswith("8 added")


def test_a_removal_stands_without_room_to_shrink_the_file(run, models, small_disk):
    folder, enter = small_disk
    there = {"db": folder / "catalog.db", "prefix": enter}
    for name, size in ("kept", 10_000), ("gone", 2_000):
        model = write_model(models / name, [f"{name}-{i}" for i in range(size)], merges=())
        assert run("ingest", model, **there).status == 0

    def size():
        return int(subprocess.check_output([*enter, "stat", "-c", "%s", there["db"]]))

    before = size()
    subprocess.run([*enter, "fallocate", "-l", "1500000", folder / "filler"], check=True)
    ended = run("remove", "gone", **there)
    assert (ended.status, size()) == (0, before)
    assert "has not shrunk: it needs room for a copy" in ended.err
    assert run("sql", "select name from models", "--format", "csv", **there).out == "name\nkept\n"

    subprocess.run([*enter, "rm", folder / "filler"], check=True)
    ended = run("trim", "--keep", 0, **there)
    assert (ended.status, "shrunk" in ended.err) == (0, False)
    assert size() < before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_output_to_a_full_disk_is_an_error(run, db, models):
    Catalog(db).ingest(write_model(models / "m"))
    with open("/dev/full", "w") as full:
        ended = run("tokens", "m", "--format", "json", stdout=full)
    assert (ended.status, ended.err) == (2, "Error: the output: No space left on device\n")
