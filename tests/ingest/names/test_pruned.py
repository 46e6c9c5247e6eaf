"""A pruned model keeps its versions, and its history goes on when it turns up again."""

import shutil

import pytest

from catalog import UnknownModelError
from tests.builders import rows, write_files
from tests.faults.inspection import row_counts
from tests.ingest.names.helpers import A, B, changes, fresh, model, pads, point, snapshot, upload


def past_pads(catalog, name):
    return [catalog.show(event.previous).pad_id for event in catalog.log(name) if event.previous]


@pytest.fixture
def disk(catalog, store, tmp_path):
    """`nas/a` had pad id 0 and then 1, and was pruned while its disk was here, unmounted."""
    model(store / "local")
    for pad_id in 0, 1:
        model(store / "nas/a", pad_id)
        catalog.ingest(store)
    away = (store / "nas").rename(tmp_path / "disk")
    (store / "nas").mkdir()
    assert catalog.ingest(store, prune=True).removed == 1
    return away


def test_a_pruned_model_is_in_no_answer_but_has_all_its_versions(catalog, disk, tokcat):
    assert (pads(catalog), past_pads(catalog, "nas/a")) == ({"local": 3}, [1, 0])
    assert catalog.diff("nas/a@{1}", disk / "a").verdict == "identical"
    assert catalog.show("nas@{2}").pad_id == 0
    assert "Its last version is nas/a@{1}." in tokcat("show", "nas/a").stderr


def test_a_date_finds_a_pruned_model_only_while_it_was_there(catalog, store, set_time):
    model(store / "other"), model(store / "m", 1)
    for day, act in (
        ("01", lambda: None),
        ("10", lambda: shutil.rmtree(store / "m")),
        ("20", lambda: model(store / "m", 2)),
    ):
        set_time(f"2030-03-{day}T12:00")
        act()
        catalog.ingest(store, prune=True)
    assert [catalog.show(f"m@{{2030-03-{day}}}").pad_id for day in ("05", "25")] == [1, 2]
    with pytest.raises(UnknownModelError, match="not in the catalog then"):
        catalog.show("m@{2030-03-15}")


def test_trim_frees_a_pruned_model(catalog, disk, store, tmp_path):
    assert catalog.trim("nas/a", keep=1) == ("nas/a@{2}",)
    assert catalog.trim(before="2999-01-01") == ("nas/a@{1}",)
    assert row_counts(catalog.path) == row_counts(fresh(tmp_path, store).path)


@pytest.mark.parametrize("source", ["", "nas", "nas/a", ".."])
@pytest.mark.parametrize("pad_id", [1, 2])
def test_it_comes_back_under_its_name_from_any_source(catalog, disk, store, source, pad_id):
    model(disk.replace(store / "nas") / "a", pad_id)
    [told] = catalog.ingest(store / source).changes
    assert (pads(catalog), past_pads(catalog, "nas/a")) == ({"local": 3, "nas/a": pad_id}, [1, 0])
    assert told.summary.endswith("with the same files" if pad_id == 1 else "pad id 1 → 2")


@pytest.mark.parametrize("how", ["renamed", "copied", "changed", "bucket", "link"])
def test_it_turns_up_in_another_source(catalog, disk, tmp_path, memory_bucket, how):
    source = tmp_path / "elsewhere"
    source.mkdir()
    if how == "renamed":
        (disk / "a").rename(source / "b")
    elif how == "changed":
        model(source / "nas/a", 2)
    elif how == "link":
        point(source := source / "prod", disk / "a")
    else:
        shutil.copytree(disk, source / "archive/nas", copy_function=shutil.copy)
    catalog.ingest(upload(source, memory_bucket) if how == "bucket" else source, jobs=1)
    assert list(pads(catalog)) == ["local", "nas/a"]
    assert changes(catalog, "nas/a") == ["added", "removed", "changed", "added"]
    assert past_pads(catalog, "nas/a") == [1, 0]


def test_a_backup_is_not_the_pruned_model_if_that_is_back(catalog, disk, store, tmp_path):
    shutil.copytree(disk.replace(store / "nas") / "a", tmp_path / "backup/b")
    catalog.ingest(tmp_path / "backup")
    catalog.ingest(store)
    assert catalog.show("nas/a").path == str(store / "nas/a")


def test_the_next_checkpoint_is_not_the_pruned_one(catalog, disk, store):
    model(store / "nas/b", 1)
    catalog.ingest(store)
    assert list(pads(catalog)) == ["local", "nas/b"]


@pytest.mark.parametrize("order", [("one", "two", "new"), ("new", "two", "one")])
def test_models_that_want_one_name_get_their_own_back(catalog, tmp_path, order):
    for pad_id, run in enumerate(["one", "two"]):
        model(tmp_path / run / f"{run}-base")
        catalog.ingest(model(tmp_path / run / "final", pad_id).parent)
        (tmp_path / run / "final").rename(tmp_path / f"{run}-away")
    catalog.ingest(tmp_path / "one", tmp_path / "two", prune=True)
    for run in "one", "two":
        (tmp_path / f"{run}-away").rename(tmp_path / run / "final")
    model(tmp_path / "new/final", 2)
    catalog.ingest(*(tmp_path / run for run in order))
    assert [catalog.show(name).pad_id for name in ("final", "two/final", "new/final")] == [0, 1, 2]


@pytest.mark.parametrize("is_bucket", [False, True])
def test_a_copy_that_was_ingested_first_carries_the_history_on(
    catalog, store, tmp_path, memory_bucket, is_bucket
):
    model(store / "other")
    for pad_id in 0, 1:
        catalog.ingest(model(store / "a", pad_id).parent)
    copy = shutil.copytree(store / "a", tmp_path / "bucket/a").parent
    catalog.ingest(upload(copy, memory_bucket) if is_bucket else copy, jobs=1)
    away = (store / "a").rename(tmp_path / "away")
    catalog.ingest(store, prune=True)
    assert rows(catalog, "select * from aliases") == [("bucket/a", "a")]
    assert past_pads(catalog, "a") == [1, 0]

    catalog.ingest(away.rename(store / "a").parent)
    assert list(pads(catalog)) == ["a", "bucket/a", "other"]
    assert catalog.show("a").path == str(store / "a")


def test_another_runs_checkpoint_is_no_copy(catalog, tmp_path):
    runs = [tmp_path / "one", tmp_path / "two"]
    for run in runs:
        model(run / f"{run.name}-base")
        catalog.ingest(model(run / "checkpoint-1").parent)
    shutil.rmtree(runs[0] / "checkpoint-1")
    catalog.ingest(*runs, prune=True)
    with pytest.raises(UnknownModelError, match="was removed"):
        catalog.show("checkpoint-1")


def test_each_name_of_a_pruned_model_keeps_its_versions(catalog, store):
    model(store / "other")
    point(store / "prod", model(store / "run", 0))
    catalog.ingest(store)
    catalog.ingest(model(store / "run", 1).parent)
    shutil.rmtree(store / "run")
    catalog.ingest(store, prune=True)
    assert past_pads(catalog, "prod") == past_pads(catalog, "run") == [1, 0]


def test_a_pruned_links_name_waits_for_the_link(catalog, store, tmp_path):
    model(store / "other"), model(tmp_path / "runs/b", 1)
    point(store / "prod", model(tmp_path / "runs/a", 0))
    catalog.ingest(store)
    (tmp_path / "runs/a").rename(tmp_path / "away")
    catalog.ingest(store, prune=True)
    catalog.ingest((tmp_path / "away").rename(store / "a"))
    point(store / "prod", tmp_path / "runs/b")
    catalog.ingest(store)
    assert (pads(catalog), past_pads(catalog, "prod")) == ({"a": 0, "other": 3, "prod": 1}, [0])


def test_a_link_that_still_leads_to_it_has_its_name_back(catalog, store, tmp_path):
    model(store / "other"), model(tmp_path / "runs/b", 1)
    point(store / "prod", run := model(tmp_path / "runs/a", 0))
    catalog.ingest(store)
    away = run.rename(tmp_path / "away")
    catalog.ingest(store, prune=True)
    catalog.ingest(away.rename(run))
    assert catalog.show("prod").path == str(run)
    point(store / "prod", tmp_path / "runs/b")
    catalog.ingest(store)
    assert catalog.show("prod").pad_id == 1


def test_a_pruned_snapshot_is_found_by_its_commit(catalog, store):
    old = snapshot(store, A, 0, ref=None)
    snapshot(store, B, 1)
    catalog.ingest(store)
    shutil.rmtree(old)
    assert catalog.ingest(store, prune=True).removed == 1
    assert catalog.show(f"org/m@{A}").pad_id == 0


def test_a_version_that_only_a_stopped_ingest_saw_is_kept(catalog, store):
    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        catalog.ingest(model(store / "m", 0), progress=stop)
    catalog.ingest(model(store / "m", 1))
    assert (changes(catalog), past_pads(catalog, "m")) == (["changed", "added"], [0])


def test_a_stale_models_last_good_facts_outlast_its_link(catalog, store, tmp_path):
    """Broken alike, the two folders have the same files, but had other tokens."""
    for name in "a", "b":
        point(store / name, model(tmp_path / name, added=[f"<{name}>"]))
    catalog.ingest(store)
    for name in "a", "b":
        write_files(tmp_path / name, {"tokenizer.json": "{"})
    catalog.ingest(store)
    point(store / "a", tmp_path / "b")
    catalog.ingest(store)
    assert catalog.show("a@{1}").added_tokens[-1].token == "<a>"
