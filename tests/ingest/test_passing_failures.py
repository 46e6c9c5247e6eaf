"""A failure that belongs to one run leaves nothing behind once the next run has succeeded."""

import errno
import os
from unittest.mock import patch

import pytest

from catalog import Catalog, SourceError
from tests.builders import rows, safetensors, write_files, write_model

VIEWS = ("models", "files", "findings", "tokens")


def short_of_memory(name):
    """Memory runs out when the file's bytes have been read, as they are about to be parsed."""
    from catalog.formats.read import _parse

    def parse(file, *arguments):
        if file.name == name:
            raise MemoryError
        return _parse(file, *arguments)

    return patch("catalog.formats.read._parse", parse)


def failing_to_open(name, number):
    real = os.open

    def opener(path, *arguments, **options):
        if os.fspath(path).endswith(name):
            raise OSError(number, os.strerror(number))
        return real(path, *arguments, **options)

    return patch("os.open", opener)


FAILURES = {
    "memory": (lambda: short_of_memory("tokenizer.json"), "not enough memory"),
    "memory for a spare file": (lambda: short_of_memory("vocab.json"), "not enough memory"),
    "disk": (lambda: failing_to_open("model.safetensors", errno.EIO), os.strerror(errno.EIO)),
    "handles": (lambda: failing_to_open("vocab.json", errno.EMFILE), os.strerror(errno.EMFILE)),
}


@pytest.fixture
def folder(tmp_path):
    weights = safetensors({"model.embed_tokens.weight": (16, 4)})
    files = {"vocab.json": {"a": 4}, "model.safetensors": weights}
    return write_files(write_model(tmp_path / "m"), files)


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("was_stored", [False, True])
def test_the_next_ingest_ends_as_a_fresh_one(catalog, tmp_path, folder, failure, was_stored):
    failing, cause = FAILURES[failure]
    sound = write_files(tmp_path / "sound", {"vocab.txt": "a\nb\n"})
    if was_stored:
        catalog.ingest(folder, jobs=1)
        write_model(folder, added=["<new>"])
    with failing():
        problems = catalog.ingest(folder, sound, jobs=1).problems
    assert problems and all(cause in problem.cause for problem in problems)
    assert len(catalog.models()) == 1 + was_stored

    assert not catalog.ingest(folder, jobs=1).problems
    with Catalog(tmp_path / "fresh.db") as fresh:
        fresh.ingest(folder, sound, jobs=1)
        for query in (f"select * from {view}" for view in VIEWS):
            assert set(rows(catalog, query)) == set(rows(fresh, query))


def test_check_does_not_blame_the_file(catalog, folder):
    with short_of_memory("tokenizer.json"), pytest.raises(SourceError) as raised:
        catalog.check(folder)
    assert "tokenizer.json: not enough memory" in str(raised.value)
