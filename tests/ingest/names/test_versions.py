"""Earlier versions, the log, and dropping them."""

import json
import os
import shutil
from dataclasses import asdict, replace
from datetime import date

import pytest

from catalog import UnknownModelError, UsageError
from tests.builders import WORDS, rows, write_files
from tests.faults.inspection import execute, row_counts
from tests.ingest.names.helpers import changes, fresh, model


@pytest.fixture
def three(catalog, store, set_time):
    """`prod` with pad ids 0, 1 and 2, from the 1st, 10th and 20th of a month."""
    for pad_id, day in enumerate(("01", "10", "20")):
        set_time(f"2030-03-{day}T12:00")
        model(store / "prod", pad_id, words=[*WORDS, f"only-in-{pad_id}"])
        catalog.ingest(store)
    return catalog


def test_an_ingest_names_what_changed(tokcat, store):
    tokcat("ingest", model(store / "prod", 0))
    model(store / "prod", 2, added=["<a>", "<b>", "<c>"])
    line = "pad id 0 → 2, 3 tokens added"
    assert tokcat("ingest", store).stdout.splitlines()[1] == f"  prod: {line}"
    model(store / "prod", 2, added=["<a>", "<b>", "<c>"], model_max_length=64)
    report = json.loads(tokcat("ingest", store, "--format", "json").stdout)
    assert [e["summary"] for e in report["changes"]] == ["model_max_length unset → 64"]
    logged = json.loads(tokcat("log", "prod", "--format", "json").stdout)
    assert [(e["change"], e["previous"]) for e in logged] == [
        ("changed", "prod@{1}"),
        ("changed", "prod@{2}"),
        ("added", None),
    ]
    assert logged[1]["summary"] == line and line in tokcat("log").stdout


def test_a_past_version_gives_all_that_it_gave_then(catalog, store):
    config = {"model_type": "llama", "eos_token_id": 7, "vocab_size": 9, "note": "x" * 300}
    catalog.ingest(model(store / "m", 2, added=["<a>"], config=config, chat_template="{{ 1 }}"))
    shown, tokens = catalog.show("m"), list(catalog.tokens("m"))
    assert shown.findings and shown.declared_ids and shown.chat_templates
    shutil.copytree(store / "m", copy := store.with_name("copy"))
    shutil.rmtree(store / "m")
    catalog.ingest(model(store / "m", words=WORDS[::-1], merges=()))

    assert repr_of(catalog.show("m@{1}")).replace("m@{1}", "m") == repr_of(shown)
    assert [replace(token, model="m") for token in catalog.tokens("m@{1}")] == tokens
    assert catalog.diff("m@{1}", copy).verdict == "identical"
    assert catalog.diff("m@{1}", "m").verdict == "different-ids"
    assert catalog.compat("m@{1}", "m@{0}").verdict == "no"


def repr_of(record):
    return repr(asdict(record))


@pytest.mark.parametrize(
    ("when", "pad_id"),
    [
        *(("0", 2), ("1", 1), ("2", 0)),
        *(("2030-03-01", 0), ("2030-03-09", 0), ("2030-03-10", 1), ("2031-01-01", 2)),
        *(("2030-03-10T11:59", 0), ("2030-03-10T12:00Z", 1), ("2030-03-10T12:30+01:00", 0)),
    ],
)
def test_a_version_by_count_or_date(three, when, pad_id):
    assert three.show(f"pro@{{{when}}}").pad_id == pad_id


@pytest.mark.parametrize(
    ("when", "message"),
    [("3", "has 2 earlier versions"), ("2030-02-28", "not in the catalog"), ("-1", "not a date")],
)
def test_a_version_that_never_was_is_refused(three, tokcat, when, message):
    ended = tokcat("show", f"prod@{{{when}}}")
    assert ended.exit_code == 2 and message in ended.stderr


def test_what_needs_the_files_says_that_a_version_has_none(three):
    with pytest.raises(UnknownModelError, match="is a version"):
        three.check("prod@{1}")
    assert "not kept" in three.diff("prod@{1}", "prod", probe=True).probing.problems[0]


def test_all_else_speaks_of_the_current_version(three, store, tmp_path):
    now = fresh(tmp_path, store)
    for view in {column.view for column in now.schema()} - {"history"}:
        assert sorted(three.sql(f"select * from {view}"), key=repr) == sorted(
            now.sql(f"select * from {view}"), key=repr
        )
    assert [hit.token for hit in three.search("only-in")] == ["only-in-2"]
    assert three.families() == now.families()
    assert (three.stats().vocabularies, three.stats().earlier_versions) == (1, 2)


def test_the_log_since_a_day(three):
    assert [e.time for e in three.log(since=date(2030, 3, 10))] == [
        "2030-03-20T12:00:00Z",
        "2030-03-10T12:00:00Z",
    ]
    assert (len(three.log("p*", limit=1)), three.log("p*", limit=1).total) == (1, 3)
    assert rows(three, "select change from history where model = 'prod' order by position") == [
        ("added",),
        ("changed",),
        ("changed",),
    ]


@pytest.mark.parametrize("is_touched", [False, True])
def test_neither_a_touch_nor_a_better_reader_is_a_change(catalog, store, is_touched):
    catalog.ingest(model(store / "m"))
    as_an_older_release_read_it = (
        "update model set digest = x'00', pad_id = 1, padding_side = 'left',"
        " signature = cast(substr(signature, 1, 16) || x'00' as blob)"
    )
    execute(catalog.path, as_an_older_release_read_it)
    if is_touched:
        os.utime(store / "m/tokenizer.json")
    report = catalog.ingest(store)
    assert (report.changed, report.unchanged, catalog.models()[0].pad_id) == (0, 1, 3)
    assert changes(catalog) == ["added"]


def test_a_file_that_is_broken_for_a_while_makes_no_version(catalog, store):
    catalog.ingest(model(store / "m", 0))
    for pad_id in 0, 1:
        write_files(store / "m", {"tokenizer.json": "{"})
        assert "tokenizer.json cannot be read" in catalog.ingest(store).changes[0].summary
        catalog.ingest(model(store / "m", pad_id))
    assert [event.previous for event in catalog.log()] == ["m@{1}", *[None] * 4]
    assert catalog.diff("m@{1}", "m").verdict == "same-ids"


@pytest.mark.parametrize("is_pruned", [False, True])
@pytest.mark.parametrize("pattern", ["prod", "p*"])
def test_remove_frees_a_models_past_and_leaves_a_line(three, store, tmp_path, pattern, is_pruned):
    model(store / "other")
    shutil.rmtree(store / "prod")
    three.ingest(store, prune=is_pruned)
    assert three.remove(pattern) == ("prod",)
    assert changes(three, "prod") == [*["removed"] * (1 + is_pruned), "changed", "changed", "added"]
    assert row_counts(three.path) == row_counts(fresh(tmp_path, store).path)
    with pytest.raises(UnknownModelError, match="no longer kept"):
        three.show("prod@{1}")


def test_trimming_drops_the_oldest_versions(three, tokcat, store, tmp_path):
    with pytest.raises(UsageError, match="--keep"):
        three.trim()
    assert three.trim(before="2030-03-10") == ()
    assert three.trim("prod", keep=1) == ("prod@{2}",)
    assert three.show("prod@{1}").pad_id == 1
    with pytest.raises(UnknownModelError, match="no longer kept"):
        three.show("prod@{2030-03-05}")
    assert tokcat("trim", "--before", "2030-03-21").stdout == "Dropped 1 earlier version.\n"
    assert row_counts(three.path) == row_counts(fresh(tmp_path, store).path)
    assert changes(three) == ["changed", "changed", "added"]


def test_a_summary_stays_text(tokcat, store):
    tokcat("ingest", model(store / "m\x1b[2J"))
    model(store / "m\x1b[2J", **{"\x1b[31m": "\x07"})
    printed = tokcat("ingest", store).stdout + tokcat("log").stdout
    assert "[31m" in printed and "\x1b" not in printed and "\x07" not in printed
