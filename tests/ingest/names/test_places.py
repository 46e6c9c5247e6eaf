"""Names follow links, branches and moves."""

import shutil

import pytest

from catalog import UnknownModelError
from tests.builders import ROLES, rows, write_files
from tests.faults.inspection import execute
from tests.ingest.names.helpers import A, B, C, changes, model, pads, point, snapshot
from tests.loaders.llama_cpp.files import SOUND, write


@pytest.fixture
def runs(tmp_path):
    for pad_id in range(3):
        model(tmp_path / f"runs/ckpt-{pad_id}", pad_id)
    return tmp_path / "runs"


@pytest.mark.parametrize("to", ["big/chat", "store/big/chat"])
def test_a_folder_that_is_moved_and_linked_is_read_there(catalog, store, tmp_path, to):
    catalog.ingest(model(store / "chat", 0).parent)
    (tmp_path / to).parent.mkdir()
    point(store / "chat", (store / "chat").rename(tmp_path / to))
    report = catalog.ingest(store)
    assert (report.added, report.moved, report.gone) == (0, 1, 0)
    model(tmp_path / to, 1)
    catalog.ingest(store)
    assert (pads(catalog), changes(catalog, "chat")) == ({"chat": 1}, ["changed", "moved", "added"])


def test_a_link_that_is_pointed_elsewhere_is_a_new_version(catalog, store, runs):
    for pad_id in range(3):
        point(store / "prod", runs / f"ckpt-{pad_id}")
        report = catalog.ingest(store)
        assert pads(catalog) == {"prod": pad_id}
    assert (report.added, report.changed) == (0, 1)
    assert [catalog.show(f"prod@{{{n}}}").path for n in (1, 2)] == [
        str(runs / "ckpt-1"),
        str(runs / "ckpt-0"),
    ]


def test_a_link_to_a_file_is_followed_too(catalog, store, tmp_path):
    for name in "ab":
        write_files(tmp_path, {f"{name}.json": {**ROLES, "pad_token": name}})
        point(store / "prod.json", tmp_path / f"{name}.json")
        catalog.ingest(store / "prod.json")
    assert [catalog.show(name).pad_token for name in ("prod", "prod@{1}")] == ["b", "a"]


def test_a_source_that_is_a_link_takes_its_names_along(catalog, tmp_path):
    for release in 0, 1:
        point(tmp_path / "current", model(tmp_path / f"v{release}/chat", release).parent)
        catalog.ingest(tmp_path / "current")
    assert (pads(catalog), catalog.show("chat@{1}").pad_id) == ({"chat": 1}, 0)


def test_links_may_meet_part_and_change_places(catalog, store, runs):
    for prod, staging in (0, 1), (1, 1), (1, 2), (2, 1):
        point(store / "prod", runs / f"ckpt-{prod}")
        point(store / "staging", runs / f"ckpt-{staging}")
        catalog.ingest(store)
        assert [catalog.show(name).pad_id for name in ("prod", "staging")] == [prod, staging]
        assert sorted(pads(catalog).values()) == sorted({prod, staging})
    assert [catalog.show(f"staging@{{{n}}}").pad_id for n in (1, 2)] == [2, 1]


def test_a_checkpoint_keeps_its_own_name_beside_a_links(catalog, store, runs):
    point(store / "prod", runs / "ckpt-0")
    catalog.ingest(store)
    catalog.ingest(runs)
    point(store / "prod", runs / "ckpt-1")
    catalog.ingest(store)
    assert pads(catalog) == {"ckpt-0": 0, "prod": 1, "ckpt-2": 2}
    assert catalog.show("ckpt-1").pad_id == 1
    assert catalog.remove("ckpt-1") == ("ckpt-1",) and len(catalog.models()) == 3


@pytest.mark.parametrize("deleted", ["link", "target"])
def test_a_model_behind_a_link_is_pruned_with_either(catalog, store, runs, deleted):
    model(store / "other")
    point(store / "prod", runs / "ckpt-0")
    catalog.ingest(store)
    (store / "prod").unlink() if deleted == "link" else shutil.rmtree(runs / "ckpt-0")
    assert catalog.ingest(store).gone == 1
    assert (catalog.ingest(store, prune=True).removed, pads(catalog)) == (1, {"other": 3})


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_repositorys_name_is_what_main_is(catalog, store, is_deleted):
    old = snapshot(store, A, 0)
    catalog.ingest(store)
    snapshot(store, B, 1)
    if is_deleted:
        shutil.rmtree(old)
    catalog.ingest(store, prune=True)
    assert pads(catalog) == {"org/m": 1} | ({} if is_deleted else {"org/m@aaaaaaaa": 0})
    for earlier in "org/m@{1}", "org/m@aaaaaaaa", f"org/m@{A}":
        assert catalog.show(earlier).revision == A
    assert catalog.show("org/m@bbbbbbbb").pad_id == catalog.show("org/m@main").pad_id == 1


def test_main_may_come_to_a_snapshot_that_has_a_name(catalog, store):
    snapshot(store, A, 0), snapshot(store, B, 1, ref="v2"), snapshot(store, C, 2, ref=None)
    catalog.ingest(store)
    for pad_id, commit in (1, B), (2, C), (0, A):
        write_files(store, {"models--org--m/refs/main": commit})
        catalog.ingest(store)
        assert (pads(catalog)["org/m"], len(pads(catalog))) == (pad_id, 3)
        assert [catalog.show(f"org/m@{x}").pad_id for x in ("v2", "cccccccc")] == [1, 2]


def test_a_main_with_no_tokenizer_leaves_the_old_snapshot_its_commit(catalog, store):
    catalog.ingest(snapshot(store, A, 0))
    write_files(store / "models--org--m", {"refs/main": B, f"snapshots/{B}/README.md": ""})
    catalog.ingest(store)
    with pytest.raises(UnknownModelError):
        catalog.show("org/m")
    assert pads(catalog) == {"org/m@aaaaaaaa": 0}


@pytest.mark.parametrize("copy", [shutil.copy2, shutil.copy], ids=["times kept", "times lost"])
def test_a_store_that_moves_keeps_its_names_and_history(catalog, store, tmp_path, copy):
    for name in "abcde":
        model(store / "org" / name, 0)
    catalog.ingest(store)
    catalog.ingest(model(store / "org/a", 1))
    moved = shutil.copytree(store, tmp_path / "mnt/models", copy_function=copy)
    shutil.rmtree(store)
    model(moved / "org/b", 2)
    shutil.rmtree(moved / "org/c")
    report = catalog.ingest(moved)
    assert (report.added, report.changed, report.moved, report.gone) == (0, 1, 3, 1)
    catalog.ingest(moved, prune=True)
    assert pads(catalog) == {"org/a": 1, "org/b": 2, "org/d": 0, "org/e": 0}
    assert catalog.show("org/a@{1}").pad_id == catalog.show("org/b@{1}").pad_id == 0


def test_a_folder_that_is_renamed_keeps_its_name(catalog, store):
    catalog.ingest(model(store / "a").parent)
    (store / "a").rename(store / "b")
    assert catalog.ingest(store, prune=True).moved == 1
    assert [(found.name, found.path) for found in catalog.models()] == [("a", str(store / "b"))]
    assert catalog.show("b").name == "a"


def test_the_next_checkpoint_is_not_the_last_one_moved(catalog, store):
    catalog.ingest(model(store / "checkpoint-100").parent)
    shutil.rmtree(store / "checkpoint-100")
    model(store / "checkpoint-200")
    catalog.ingest(store, prune=True)
    assert list(pads(catalog)) == ["checkpoint-200"]


def test_a_copy_is_another_model(catalog, store, tmp_path):
    catalog.ingest(model(store / "a").parent)
    assert catalog.ingest(shutil.copytree(store, tmp_path / "backup")).added == 1
    assert list(pads(catalog)) == ["a", "backup/a"]


def test_one_copy_from_an_unmounted_disk_prunes_none_of_the_rest(catalog, store, tmp_path):
    for pad_id, name in enumerate("abc"):
        model(store / name, pad_id)
    catalog.ingest(store)
    shutil.copytree(store / "a", tmp_path / "laptop/a")
    store.rename(tmp_path / "unmounted")
    catalog.ingest(tmp_path / "laptop", prune=True)
    assert list(pads(catalog)) == ["a", "b", "c"]


def test_a_name_that_a_lost_model_holds_is_reported(catalog, store, tmp_path):
    catalog.ingest(model(store / "final", 0))
    shutil.rmtree(store)
    [told] = catalog.ingest(model(tmp_path / "run/final", 1)).changes
    assert (told.model, told.summary) == (
        "run/final",
        "final is another model, whose files are gone",
    )


def test_an_excluded_place_is_not_looked_at_for_pruning(catalog, store):
    model(store / "mnt/chat"), model(store / "base")
    catalog.ingest(store)
    shutil.rmtree(store / "mnt/chat")
    report = catalog.ingest(store, prune=True, exclude="mnt")
    assert (report.removed, report.gone, len(catalog.models())) == (0, 0, 2)


def test_an_ingest_that_was_stopped_is_finished_by_the_next(catalog, store, tmp_path):
    catalog.ingest(model(store / "a").parent)

    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        catalog.ingest(store.rename(tmp_path / "moved"), progress=stop)
    assert len(catalog.models()) == 2
    catalog.ingest(tmp_path / "moved")
    assert (list(pads(catalog)), changes(catalog)) == (["a"], ["moved", "added"])


def test_a_link_that_the_first_format_knew_nothing_of_is_followed(catalog, store, runs):
    point(store / "prod", runs / "ckpt-0")
    catalog.ingest(store)
    execute(catalog.path, "update model set way = null, stamp = null, recipes_id = null")
    point(store / "prod", runs / "ckpt-1")
    catalog.ingest(store)
    assert (pads(catalog), catalog.show("prod@{1}").pad_id) == ({"prod": 1}, 0)
    with pytest.raises(UnknownModelError, match="1 earlier version"):
        catalog.show("prod@{2}")


def test_a_gguf_file_that_a_new_release_reads_better_has_only_moved(catalog, store):
    write(store / "m.gguf", SOUND["gpt2"])
    catalog.ingest(store)
    execute(catalog.path, "update model set digest = x'00', signature = x'00', adds_bos = 1")
    assert catalog.ingest(store.rename(store.with_name("moved"))).moved == 1


def test_half_of_two_models_is_no_store_that_moved(catalog, store, tmp_path, caplog):
    model(store / "a", 0), model(store / "b", 1)
    catalog.ingest(store)
    shutil.copytree(store / "a", tmp_path / "laptop/a")
    store.rename(tmp_path / "unmounted")
    assert catalog.ingest(tmp_path / "laptop", prune=True).removed == 0
    assert f"{store} is gone, but its models are kept (b)" in caplog.text


def test_a_model_that_is_seen_at_its_old_place_did_not_move_with_the_rest(catalog, store, tmp_path):
    for pad_id, name in enumerate("abc"):
        model(store / name, pad_id)
    catalog.ingest(store)
    laptop = shutil.copytree(store, tmp_path / "laptop", ignore=shutil.ignore_patterns("c"))
    away = store.rename(tmp_path / "unmounted")
    assert catalog.ingest(laptop).gone == 1
    catalog.ingest(away.rename(store))
    assert catalog.ingest(laptop, prune=True).removed == 0


def test_a_new_model_at_a_renamed_ones_place_gets_the_name(catalog, store):
    catalog.ingest(model(store / "prod", 0).parent)
    (store / "prod").rename(store / "prod-old")
    catalog.ingest(store)
    catalog.ingest(model(store / "prod", 1).parent)
    assert (pads(catalog), catalog.show("prod@{1}").pad_id) == ({"prod": 1, "prod-old": 0}, 0)


def test_a_stale_model_that_moves_has_its_last_good_facts_in_its_past(catalog, store, tmp_path):
    catalog.ingest(model(store / "m", 1).parent)
    catalog.ingest(write_files(store / "m", {"tokenizer.json": "{"}))
    catalog.ingest(store.rename(tmp_path / "moved"))
    assert (list(pads(catalog)), catalog.show("m@{1}").pad_id) == (["m"], 1)


def test_a_second_link_to_a_model_takes_nothing_from_the_first(catalog, store, runs):
    model(store / "prod-2024")
    for canary in 1, 0:
        point(store / "deployed/prod", runs / "ckpt-0")
        point(store / "deployed/canary", runs / f"ckpt-{canary}")
        catalog.ingest(store)
    assert rows(catalog, "select * from aliases") == [("deployed/prod", "deployed/canary")]
    assert catalog.show("canary").name == catalog.show("prod").name == "deployed/prod"
    assert catalog.show("canary@{1}").pad_id == 1
    assert catalog.remove("deployed/prod") == ("deployed/prod",)
    assert pads(catalog) == {"deployed/canary": 0, "prod-2024": 3}


def test_a_name_that_was_removed_is_not_taken_for_part_of_another(catalog, store):
    model(store / "org/m"), model(store / "mirror/org/m")
    catalog.ingest(store)
    catalog.remove("org/m")
    with pytest.raises(UnknownModelError, match="org/m was removed"):
        catalog.show("org/m")


def test_a_link_to_an_unmounted_disk_is_reported(catalog, store, runs, tmp_path, caplog):
    model(store / "other")
    point(store / "prod", runs / "ckpt-0")
    catalog.ingest(store)
    point(store / "prod", tmp_path / "absent/ckpt")
    assert catalog.ingest(store, prune=True).removed == 0
    assert "not read: prod: a link leads nowhere" in caplog.text


@pytest.mark.parametrize("first", ["", "runs", "deployed"])
def test_a_link_within_the_source_has_a_history_whatever_came_first(catalog, store, first):
    model(store / "runs/a", 0), model(store / "runs/b", 1)
    point(store / "deployed/prod", "../runs/a")
    catalog.ingest(store / first)
    catalog.ingest(store)
    point(store / "deployed/prod", "../runs/b")
    assert catalog.ingest(store).changed == 1
    name = "prod" if first == "deployed" else "deployed/prod"
    assert [catalog.show(each).pad_id for each in (name, f"{name}@{{1}}")] == [1, 0]
    assert len(catalog.models("*b")) == 1 and len(catalog.models()) == 2

    (store / "deployed/prod").unlink()
    catalog.ingest(store)
    point(store / "deployed/prod", "../runs/a")
    catalog.ingest(store)
    assert catalog.show("deployed/prod").pad_id == 0


def test_a_copy_of_a_checkpoint_that_stays_is_not_the_one_that_went(catalog, store):
    shutil.copytree(model(store / "ckpt-1"), store / "ckpt-2")
    catalog.ingest(store)
    shutil.copytree(store / "ckpt-2", store / "ckpt-3")
    shutil.rmtree(store / "ckpt-1")
    catalog.ingest(store, prune=True)
    assert list(pads(catalog)) == ["ckpt-2", "ckpt-3"]
