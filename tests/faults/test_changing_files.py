"""Files that change under an ingest."""

import hashlib
import os
import shutil

import pytest

from catalog import Catalog
from catalog.formats import model_files as files
from tests.builders import ROLES, rows, write_files, write_model
from tests.faults.inspection import contents, names

CONFIG = "tokenizer_config.json"


@pytest.fixture
def while_reading(monkeypatch):
    """Acts on a file after it has been read, and before it is closed."""
    read_file = files.read_file

    def plant(path, action, times=1):
        turns = iter(range(times))

        def disturbed(source, *rest):
            try:
                return read_file(source, *rest)
            finally:
                if source.location == str(path) and next(turns, None) is not None:
                    action()

        monkeypatch.setattr(files, "read_file", disturbed)

    return plant


def after_the_search(action):
    """A progress function that acts between listing the files and reading them."""
    return lambda done, total: done or action()


def append(path, text):
    with path.open("a") as stream:
        stream.write(text)


def undisturbed(models):
    Catalog(models.parent / "fresh.db").ingest(models)
    return contents(models.parent / "fresh.db")


def test_a_file_that_changes_while_it_is_read_is_read_again(catalog, db, models, while_reading):
    folder = write_model(models / "m")
    while_reading(folder / CONFIG, lambda: write_model(folder, pad_token="</s>", note="longer"))
    assert catalog.ingest(models).problems == ()
    assert contents(db) == undisturbed(models)


def test_a_file_that_grows_after_the_search_is_described_as_read(catalog, models):
    config = write_model(models / "m") / CONFIG
    catalog.ingest(models, progress=after_the_search(lambda: append(config, " " * 100)))
    described = rows(catalog, "select size, sha256 from files where name = :name", name=CONFIG)
    assert described == [(config.stat().st_size, hashlib.sha256(config.read_bytes()).hexdigest())]


def test_a_file_that_keeps_changing_is_a_problem_until_it_stops(catalog, db, models, while_reading):
    config = write_model(models / "m") / CONFIG
    while_reading(config, lambda: append(config, " "), times=3)
    [problem] = catalog.ingest(models).problems
    assert "kept changing" in problem.cause
    assert catalog.ingest(models).problems == ()
    assert contents(db) == undisturbed(models)


def test_a_growing_log_is_no_model_and_no_problem(catalog, db, models, while_reading):
    log = write_files(write_model(models / "m"), {"train.txt": "step 1\n"}) / "train.txt"
    while_reading(log, lambda: append(log, "step 2\n"), times=100)
    assert catalog.ingest(models).problems == ()
    assert names(db) == ["m"]


def test_a_file_that_vanishes_while_it_is_read(catalog, db, models, while_reading):
    config = write_model(models / "m") / CONFIG
    while_reading(config, config.unlink)
    [problem] = catalog.ingest(models).problems
    assert (problem.path, problem.cause) == (str(config), "No such file or directory")
    assert catalog.ingest(models).problems == ()
    assert contents(db) == undisturbed(models)


def test_a_new_model_that_vanishes_before_it_is_read_leaves_nothing(catalog, db, models):
    write_model(models / "stays")
    doomed = write_files(write_model(models / "doomed/m").parent, {"loose.json": ROLES})
    report = catalog.ingest(models, progress=after_the_search(lambda: shutil.rmtree(doomed)))
    assert {problem.path for problem in report.problems} == {f"{doomed}/m", f"{doomed}/loose.json"}
    assert contents(db) == undisturbed(models)


def test_a_stored_model_that_vanishes_before_it_is_read_keeps_its_facts(catalog, models):
    catalog.ingest(write_model(models / "m"))
    folder = write_model(models / "m", pad_token="<s>")
    catalog.ingest(models, progress=after_the_search(lambda: shutil.rmtree(folder)))
    assert rows(catalog, "select stale, pad_token from models") == [(1, "<pad>")]


@pytest.mark.parametrize("by_renaming", [False, True])
def test_a_file_replaced_with_the_same_size_and_time_is_noticed(catalog, models, by_renaming):
    config = write_model(models / "m") / CONFIG
    catalog.ingest(models)
    before = config.stat()
    written = config.with_name("new") if by_renaming else config
    written.write_text(config.read_text().replace("<pad>", "<unk>"))
    os.utime(written, ns=(before.st_atime_ns, before.st_mtime_ns))
    written.rename(config)
    assert (config.stat().st_size, config.stat().st_mtime_ns) == (
        before.st_size,
        before.st_mtime_ns,
    )
    assert catalog.ingest(models).changed == 1
    assert rows(catalog, "select pad_token from models") == [("<unk>",)]
