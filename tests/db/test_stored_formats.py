"""A catalog that any release has stored opens whole. Never change the files in stored/."""

import json
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from catalog import UnknownModelError
from catalog.db.revision import REVISIONS
from tests.builders import rows, write_model
from tests.db.stored_formats import STORED, answers, view_rows
from tests.faults.fixtures import db, run
from tests.faults.injected import kill_at_statement, log_statements
from tests.faults.inspection import execute
from tests.ingest.names.helpers import A, B, snapshot
from tests.places import EXAMPLES

__all__ = ["db", "run"]


@pytest.fixture(params=REVISIONS)
def recorded(request, catalog):
    """Restores a stored catalog as the `catalog` fixture, and gives what it once answered."""
    dump = STORED / f"{request.param}.sql"
    with closing(sqlite3.connect(catalog.path)) as plain:
        plain.executescript(dump.read_text(encoding="utf-8"))
    with dump.with_suffix(".jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def test_it_gives_the_same_answers(catalog, recorded, request):
    first, *views = recorded
    expected = first["answers"]
    if request.node.callspec.params["recorded"] == REVISIONS[0]:
        # That format lacks what would prove an "identical" or a "yes".
        verdicts = [verdict.replace("identical", "same-ids") for verdict in expected["diff"]]
        expected |= {"diff": verdicts, "compat": [], "past": []}
    assert answers(catalog) == expected
    for view in views:
        assert view_rows(catalog, view["view"], view["columns"]) == view["rows"], view["view"]


def test_it_can_still_be_written_to(catalog, recorded, tmp_path):
    before = catalog.stats().models
    assert catalog.ingest(write_model(tmp_path / "new")).models == before + 1
    assert len(catalog.remove("acme/*")) == 5
    assert rows(catalog, "pragma integrity_check") == [("ok",)]
    assert rows(catalog, "pragma foreign_key_check") == []


def test_chat_facts_are_known_or_say_how_to_get_them(catalog, recorded):
    assert catalog.chat(model="acme/heron-chat")[0].prompt.startswith("<|im_start|>system")
    shown = catalog.show("acme/heron-chat")
    [template], stop = shown.chat_templates, shown.stop_tokens[0]
    assert template.format or "ingest it again" in template.why_unknown
    assert stop.id is not None or "ingest it again" in stop.source
    catalog.ingest(EXAMPLES)
    shown = catalog.show("acme/heron-chat")
    assert (shown.chat_templates[0].system, shown.stop_tokens[0].id) == ("kept", 2)


def test_todays_vocabularies_are_found_in_it(catalog, recorded):
    before = catalog.stats().vocabularies
    report = catalog.ingest(EXAMPLES)
    assert report.added + report.moved + report.changed == report.models == 13
    assert catalog.stats().vocabularies == before


@pytest.mark.parametrize("recorded", REVISIONS[:1], indirect=True)
def test_what_the_first_format_lacks_is_said_not_to_be_compared(catalog, recorded):
    pair = "acme/heron-chat", "community/heron-reupload"
    assert "earlier release, so run `tokcat ingest` again" in catalog.diff(*pair).not_compared[0]
    found = catalog.compat(*pair)
    assert found.verdict == "unknown" and "`tokcat ingest` again" in found.reason
    assert catalog.compat(*pair, use="distill").verdict == "yes"


@pytest.mark.parametrize("recorded", REVISIONS[:1], indirect=True)
@pytest.mark.parametrize(
    ("key", "value"), [("unpadded_vocab_size", "60"), ("text_config", '{"unpadded_vocab_size":60}')]
)
def test_the_unpadded_size_is_taken_from_the_stored_config(catalog, recorded, key, value):
    with closing(sqlite3.connect(catalog.path)) as plain, plain:
        plain.execute(
            "insert into setting_entry select f.setting_set_id, ?, ?, null"
            " from model_file f join model m on m.id = f.model_id"
            " where m.name = 'acme/heron-base' and f.kind = 'model_config'",
            (key, value),
        )
    assert catalog.compat("heron-base", "heron-mini", use="vllm").verdict == "yes"


@pytest.mark.parametrize("recorded", REVISIONS[:1], indirect=True)
def test_a_migrated_model_has_one_version_of_unknown_time(catalog, recorded):
    assert {(event.change, event.time) for event in catalog.log()} == {("added", None)}
    assert (len(catalog.log()), catalog.log(since="2020-01-01").unknown) == (12, 12)
    assert catalog.show("heron-chat@{2999-01-01}").name == "acme/heron-chat"
    with pytest.raises(UnknownModelError, match="is unknown"):
        catalog.show("heron-chat@{2020-01-01}")


@pytest.mark.parametrize("recorded", REVISIONS[:1], indirect=True)
def test_a_snapshot_that_was_named_after_main_follows_it(catalog, recorded, tmp_path):
    old = snapshot(tmp_path / "hub", A, 0)
    execute(
        catalog.path,
        f"update model set name = 'org/m', revision = '{A}', path = '{old}',"
        f" identity = cast('{old}' as blob) where name = 'acme/heron-base'",
    )
    snapshot(tmp_path / "hub", B, 1)
    catalog.ingest(tmp_path / "hub")
    assert [(m.name, m.pad_id) for m in catalog.models("org/*")] == [
        ("org/m", 1),
        ("org/m@aaaaaaaa", 0),
    ]


@pytest.mark.parametrize("recorded", REVISIONS[:1], indirect=True)
def test_it_opens_whole_after_a_kill_during_its_migration(catalog, recorded, run, db, tmp_path):
    start = shutil.copy(db, tmp_path / "start")
    run("stats", fault=(log_statements, tmp_path / "log"))
    commit = (tmp_path / "log").read_text().split().index("commit")
    for point in commit // 3, commit * 2 // 3, commit, commit + 1:
        shutil.copy(start, db)
        assert run("stats", fault=(kill_at_statement, point)).status == -signal.SIGKILL
        for view in recorded[1:]:
            assert view_rows(catalog, view["view"], view["columns"]) == view["rows"]
        assert len(catalog.log()) == 12
