"""Ingesting again changes nothing, and reads only what has changed."""

import os
import shutil

import pytest

from catalog import Catalog
from tests.builders import ROLES, rows, write_files, write_model
from tests.faults.injected import log_opened, mark_at_python_call
from tests.faults.inspection import contents, dump, names
from tests.faults.processes import ROOT


def counts(report):
    return report.added, report.changed, report.unchanged


def files_opened(run, models, **options):
    log = models.with_name("opened")
    log.write_text("")
    ended = run("ingest", models, fault=(log_opened, f"{models}/", log), **options)
    return {os.path.relpath(path, models) for path in log.read_text().splitlines()}, ended.out


def test_nothing_changes_if_nothing_has(catalog, db, models):
    write_model(models / "sound")
    write_files(models, {"broken/tokenizer.json": "{", "t5.json": ROLES, "data.json": {"a": []}})
    first, before = catalog.ingest(models), db.read_bytes()
    second = catalog.ingest(models, prune=True)
    assert (counts(first), counts(second)) == ((3, 0, 0), (0, 0, 3))
    assert second.problems == first.problems
    assert db.read_bytes() == before


def test_only_the_files_of_what_changed_are_opened(run, db, models):
    for name in "same", "edited":
        write_model(models / name)
    write_files(models, {"broken/tokenizer.json": "{", "data.json": {"a": []}})
    Catalog(db).ingest(models)
    write_files(models, {"edited/tokenizer_config.json": {"pad_token": "a"}, "new.json": ROLES})
    opened, summary = files_opened(run, models)
    assert opened == {"edited/tokenizer.json", "edited/tokenizer_config.json", "new.json"}
    assert summary.startswith("1 added, 1 changed, 2 unchanged")


def test_a_release_that_reads_differently_reads_everything_once(run, db, models, tmp_path):
    write_files(models, {"m/tokenizer_config.json": {"note": "a"}, "data.json": {"a": []}})
    Catalog(db).ingest(models)
    release = tmp_path / "release"
    shutil.copytree(ROOT / "catalog", release / "catalog")
    assert files_opened(run, models, package=release)[0] == set()

    with (release / "catalog/formats/settings.py").open("a") as source:
        source.write("\n\ndef _encode_lines(values):\n    return b'\"read better\"\\n'\n")
    assert files_opened(run, models, package=release)[0] == {"m/tokenizer_config.json", "data.json"}
    assert rows(Catalog(db), "select value from settings") == [('"read better"',)]
    assert files_opened(run, models, package=release)[0] == set()


@pytest.mark.parametrize(
    ("changed", "decodes"),
    [("checks/rules/pad_is_eos.py", False), ("formats/json/shapes.py", True)],
)
def test_a_release_decodes_again_only_if_it_decodes_differently(
    run, db, models, tmp_path, changed, decodes
):
    unused = {"vocab.json": {"only": 0, "checked": 1}, "merges.txt": "#version: 0.2\no n\n"}
    Catalog(db).ingest(write_files(write_model(models / "m"), unused))
    release, log = tmp_path / "release", tmp_path / "decoded"
    shutil.copytree(ROOT / "catalog", release / "catalog")
    with (release / "catalog" / changed).open("a") as source:
        source.write("# Another release.\n")
    fault = (mark_at_python_call, "decode_with_notes", log)
    run("ingest", models, fault=fault, package=release)
    assert log.exists() == decodes
    assert files_opened(run, models, package=release)[0] == set()


def test_another_version_of_tokenizers_reads_everything_once(run, db, models, tmp_path):
    Catalog(db).ingest(write_files(models, {"m/tokenizer_config.json": {}}))
    release = tmp_path / "release"
    shutil.copytree(ROOT / "catalog", release / "catalog")
    write_files(release, {"tokenizers-0.99.dist-info/METADATA": "Name: tokenizers\nVersion: 0.99"})
    assert files_opened(run, models, package=release)[0] == {"m/tokenizer_config.json"}
    assert files_opened(run, models, package=release)[0] == set()


def test_a_file_that_was_only_touched_changes_no_fact(catalog, db, models):
    catalog.ingest(write_model(models / "m"))
    before = contents(db)
    write_model(models / "m")
    assert counts(catalog.ingest(models)) == (0, 0, 1)
    assert contents(db) == before


def test_a_file_that_comes_or_goes_changes_the_model(catalog, models):
    catalog.ingest(write_model(models / "m"))
    write_files(models / "m", {"config.json": {"model_type": "llama"}})
    assert catalog.ingest(models).changed == 1
    assert rows(catalog, "select model_type from models") == [("llama",)]
    (models / "m/config.json").unlink()
    assert catalog.ingest(models).changed == 1
    assert rows(catalog, "select model_type from models") == [(None,)]


def test_a_file_that_was_not_a_model_can_become_one(catalog, db, models):
    catalog.ingest(write_files(models, {"file.json": {"a": []}}))
    assert names(db) == []
    assert catalog.ingest(write_files(models, {"file.json": ROLES})).added == 1


def test_another_path_to_the_same_models_adds_nothing(catalog, db, models, monkeypatch):
    write_model(models / "org/m")
    write_files(models / "org", {"loose.json": ROLES})
    catalog.ingest(models)
    before = dump(db)
    monkeypatch.chdir(models / "org")
    for source in models / "org", ".", "../org/m/", "m/tokenizer.json", "loose.json":
        assert counts(catalog.ingest(source))[:2] == (0, 0)
    assert dump(db) == before


def test_a_name_outlasts_changes_rivals_and_wider_ingests(catalog, db, models):
    catalog.ingest(write_model(models / "a/final"))
    catalog.ingest(write_model(models / "b/final"))
    given = rows(catalog, "select name, path from models order by path")
    assert [name for name, _ in given] == ["final", "b/final"]

    for side in "ab":
        write_model(models / side / "final", pad_token="a")
    assert catalog.ingest(models).changed == 2
    assert rows(catalog, "select name, path from models order by path") == given

    catalog.remove("final")
    catalog.ingest(write_model(models / "b/final"))
    assert names(db) == ["b/final"]
