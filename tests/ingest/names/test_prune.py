import os
import shutil

import pytest

from catalog import Catalog
from tests.builders import ROLES, WORDS, write_files, write_model
from tests.faults.inspection import contents, names, row_counts


@pytest.fixture
def disks(catalog, models):
    """Two sources, the name of one of which starts with the other's."""
    for name in "disk/a", "disk/b", "disk2/c", "disk2/d":
        write_model(models / name, [*WORDS, name])
    catalog.ingest(models / "disk", models / "disk2")
    return models / "disk", models / "disk2"


def test_only_what_is_gone_from_under_the_given_sources_is_pruned(catalog, db, disks):
    disk, other = disks
    shutil.rmtree(disk / "a")
    shutil.rmtree(other / "c")
    assert catalog.ingest(disk).removed == 0
    assert catalog.ingest(disk, prune=True).removed == 1
    assert names(db) == ["b", "c", "d"]


def test_pruning_and_trimming_leave_what_a_first_ingest_would(catalog, db, models):
    write_model(models / "kept")
    write_model(models / "emptied", [*WORDS, "x"], ["<x>"], {"a": 1}, merges=(), chat_template="x")
    write_files(models, {"loose.json": ROLES, "data.json": {"a": []}})
    catalog.ingest(models)
    for name in (
        "loose.json",
        "data.json",
        "emptied/tokenizer.json",
        "emptied/tokenizer_config.json",
    ):
        (models / name).unlink()
    assert catalog.ingest(models, prune=True).removed == 2
    catalog.trim(keep=0)
    fresh = Catalog(db.with_name("fresh.db"))
    fresh.ingest(models)
    assert (contents(db), row_counts(db)) == (contents(fresh.path), row_counts(fresh.path))


def test_an_excluded_model_is_not_gone(catalog, disks):
    assert catalog.ingest(disks[0], prune=True, exclude="a").removed == 0


UNMOUNTED = {
    "missing": lambda disk: None,
    "empty": os.mkdir,
    "only a note": lambda disk: write_files(disk, {"not-mounted.txt": "mount me"}),
    "a dangling link": lambda disk: disk.symlink_to("nowhere"),
}


@pytest.mark.parametrize("state", UNMOUNTED)
def test_nothing_is_pruned_if_a_source_looks_unmounted(tokcat, db, disks, state):
    disk, other = disks
    before = contents(db)
    shutil.rmtree(disk)
    UNMOUNTED[state](disk)
    shutil.rmtree(other / "c")
    for sources, status in ([disk], 2), ([other, disk], 1):
        ended = tokcat("ingest", *sources, "--prune")
        assert ended.exit_code == status
        [message] = ended.stderr.splitlines()
        assert str(disk) in message
        assert "nothing was pruned" in message.lower()
        assert contents(db) == before


@pytest.mark.parametrize("linked", [False, True])
def test_a_source_that_holds_only_new_models_is_pruned(catalog, db, disks, tmp_path, linked):
    disk = disks[0]
    shutil.rmtree(disk)
    disk.mkdir()
    if linked:
        (disk / "new").symlink_to(write_model(tmp_path / "elsewhere"))
    else:
        write_model(disk / "new")
    report = catalog.ingest(disk, prune=True)
    assert (report.added, report.removed, report.problems) == (1, 2, ())
    assert names(db) == ["c", "d", "new"]


def test_a_linked_disk_that_is_unmounted_keeps_its_models(catalog, db, models, tmp_path):
    write_model(models / "local")
    (models / "mount").symlink_to(write_model(tmp_path / "mount/far").parent)
    catalog.ingest(models)
    shutil.rmtree(tmp_path / "mount")
    catalog.ingest(models, prune=True)
    assert names(db) == ["local", "mount/far"]


def test_a_source_that_is_no_path_prunes_nothing(catalog, disks):
    shutil.rmtree(disks[0] / "a")
    assert catalog.ingest(disks[0], "nul\0", prune=True).removed == 0
