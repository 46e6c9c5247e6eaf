"""Work grows no faster than the job. It is counted, never timed."""

import sqlite3
from dataclasses import astuple

import pytest

from catalog import Catalog, QueryError
from catalog.core.vocabulary import Vocabulary
from tests.builders import WORDS, rows, tokenizer_json, write_files, write_model


def write_additional(folder, count):
    tokens = [f"<|t{n}|>" for n in range(count)]
    return write_model(folder, added=tokens, additional_special_tokens=tokens)


def sqlite_steps(monkeypatch, ask):
    """Return how many hundreds of steps SQLite takes to answer."""
    steps = []

    class Counting(sqlite3.Connection):
        def set_progress_handler(self, handler, every):
            super().set_progress_handler(lambda: steps.append(1), 100)

    connect = sqlite3.connect
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Counting))
        ask()
    return len(steps)


def test_search_by_role_is_linear_in_the_additional_tokens(tmp_path, monkeypatch):
    def steps(count):
        with Catalog(tmp_path / f"{count}.db") as catalog:
            catalog.ingest(write_additional(tmp_path / str(count), count), jobs=1)
            found = []
            taken = sqlite_steps(
                monkeypatch, lambda: found.extend(catalog.search(role="additional"))
            )
        assert len(found) == count
        return taken

    assert 0 < steps(4_000) < 5 * steps(1_000)


def test_shared_is_linear_in_the_declared_ids(tmp_path, monkeypatch):
    def steps(count):
        folder = write_additional(tmp_path / str(count), count)
        write_files(folder, {"config.json": {"eos_token_id": list(range(count))}})
        with Catalog(tmp_path / f"{count}.db") as catalog:
            catalog.ingest(folder, jobs=1)
            return sqlite_steps(monkeypatch, lambda: catalog.shared("eos", source="config"))

    assert 0 < steps(4_000) < 5 * steps(1_000)


@pytest.mark.parametrize("role", ["pad", "eos", "unk"])
def test_search_by_role_gives_the_rows_of_the_views(examples, role):
    query = """
        select distinct t.* from tokens t join roles r using (model, token)
        where r.role = :role order by t.model, t.id"""
    found = [astuple(token) for token in examples.search(role=role)]
    assert found and found == rows(examples, query, role=role)


@pytest.mark.parametrize(
    "asked",
    [{"text": "a"}, {"text": "a", "exact": True}, {"id": 1}, {"special": True}, {"role": "eos"}],
)
def test_the_timeout_stops_every_kind_of_search(examples, asked):
    with pytest.raises(QueryError, match="timeout of 0 s"):
        list(examples.search(**asked, timeout=0))


def test_families_loads_each_vocabulary_once(catalog, tmp_path, monkeypatch):
    for n in range(20):
        write_model(tmp_path / f"models/{n}", words=[*WORDS, f"w{n:02}", "x" * 40])
    catalog.ingest(tmp_path / "models", jobs=1)
    loaded, load = [], Vocabulary.__init__
    monkeypatch.setattr(Vocabulary, "__init__", lambda *a: loaded.append(a[1]) or load(*a))
    assert len(catalog.families()) == len(loaded) == 20


def test_a_vocabulary_extends_only_one_with_the_same_ids(catalog, tmp_path):
    for name, ids in {
        "a": [0, 1],
        "ax": [0, 1, 5],
        "b": [0, 2],
        "bx": [0, 2, 3],
        "c": [0, 3, 4],
    }.items():
        saved = tokenizer_json(merges=())
        saved["model"]["vocab"] = dict(zip("pqr", ids, strict=False))
        write_files(tmp_path / "models" / name, {"tokenizer.json": saved})
    catalog.ingest(tmp_path / "models", jobs=1)
    names = {family.vocabulary: family.models[0] for family in catalog.families()}
    parents = {family.models[0]: names.get(family.extends) for family in catalog.families()}
    assert parents == {"a": None, "ax": "a", "b": None, "bx": "b", "c": None}
