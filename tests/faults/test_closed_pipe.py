import os

import pytest

from catalog import Catalog
from tests.builders import WORDS, write_model
from tests.faults.inspection import files_beside, names


@pytest.mark.parametrize(
    "command",
    [
        ("tokens", "m", "--limit", 0),
        ("search", "w", "--format", "json"),
        ("sql", "select * from tokens", "--format", "csv"),
    ],
)
def test_head_ends_a_long_answer_quietly(run, db, models, command):
    Catalog(db).ingest(write_model(models / "m", WORDS + [f"w{i}" for i in range(20_000)]))
    process = run.start(*command)
    assert process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)
    assert files_beside(db) == ["catalog.db"]


def test_an_ingest_that_nobody_listens_to_is_stored(run, db, models):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    ended = run("ingest", write_model(models / "m"), stdout=writing_end)
    os.close(writing_end)
    assert (ended.status, ended.err) == (141, "")
    assert names(db) == ["m"]
