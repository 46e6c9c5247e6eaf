"""The file gives back the space of what was removed."""

import pytest

from catalog import Catalog
from tests.builders import WORDS, write_model
from tests.faults.inspection import contents, query


def write_large(folder, size=5_000):
    return write_model(folder, WORDS + [f"{folder.name}-{number}" for number in range(size)])


def test_each_removal_shrinks_the_file_and_only_the_first_rewrites_it(catalog, db, models):
    catalog.ingest(*(write_large(models / name) for name in "abc"))
    before, sizes, schemas = contents(db), [db.stat().st_size], []
    for name in "ab":
        catalog.remove(name)
        sizes.append(db.stat().st_size)
        # SQLite raises this number when it rewrites the file.
        schemas.append(query(db, "pragma schema_version"))
    assert sizes[0] > sizes[1] > sizes[2]
    assert schemas[0] == schemas[1]
    assert contents(db) == {"c": before["c"]}


def test_trim_shrinks_the_file(catalog, db, models):
    catalog.ingest(write_large(models / "m"))
    catalog.ingest(write_model(models / "m"))
    before = db.stat().st_size
    catalog.trim(keep=0)
    assert db.stat().st_size < before


@pytest.mark.parametrize("size, is_rewritten", [(150, False), (5_000, True)])
def test_removed_tokens_are_not_left_in_the_file(catalog, db, models, size, is_rewritten):
    catalog.ingest(write_large(models / "kept", 100_000), write_large(models / "private", size))
    assert b"private-1" in db.read_bytes()
    schema = query(db, "pragma schema_version")
    catalog.remove("private")
    assert (query(db, "pragma schema_version") != schema) == is_rewritten
    assert b"private-1" not in db.read_bytes()


def test_an_ingest_goes_on_in_a_file_that_is_rewritten_between_its_batches(db, models, tmp_path):
    Catalog(db).ingest(write_large(tmp_path / "old"))
    for number in range(80):
        write_large(models / f"m{number}", 100)
    removed_after = []

    def remove_once(done, total):
        if done and not removed_after:
            Catalog(db).remove("old")
            removed_after.append(done)

    Catalog(db).ingest(models, jobs=1, progress=remove_once)
    assert removed_after[0] < 80
    Catalog(tmp_path / "clean.db").ingest(models)
    assert contents(db) == contents(tmp_path / "clean.db")
