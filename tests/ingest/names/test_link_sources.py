"""A link that is itself the source has a history under its own name."""

import pytest

from tests.builders import write_model
from tests.ingest.names.helpers import model, pads, point


@pytest.fixture
def runs(tmp_path):
    for pad_id in range(3):
        model(tmp_path / f"runs/ck-{pad_id}", pad_id)
    return tmp_path / "runs"


@pytest.mark.parametrize("typed", ["prod", "prod/", "prod/tokenizer.json"])
def test_each_release_is_a_version(catalog, store, runs, typed):
    for pad_id in range(3):
        point(store / "prod", runs / f"ck-{pad_id}")
        catalog.ingest(f"{store}/{typed}")
        assert pads(catalog) == {"prod": pad_id}
    assert catalog.ingest(store).changes == ()
    assert [catalog.show(f"prod@{{{n}}}").pad_id for n in (1, 2)] == [1, 0]


@pytest.mark.parametrize("typed", ["prod", "prod/tokenizer.json"])
def test_a_checkpoint_that_has_a_name_keeps_it(catalog, store, runs, typed):
    catalog.ingest(runs / "ck-0")
    for pad_id in 0, 1:
        point(store / "prod", runs / f"ck-{pad_id}")
        catalog.ingest(store / typed)
    assert (pads(catalog), catalog.show("prod@{1}").pad_id) == ({"ck-0": 0, "prod": 1}, 0)


def test_a_link_to_a_file_that_has_a_name(catalog, store, runs):
    for pad_id in 0, 1:
        file = (runs / f"ck-{pad_id}/tokenizer.json").rename(runs / f"{pad_id}.json")
        point(store / "prod.json", file)
        catalog.ingest(file)
        catalog.ingest(store / "prod.json")
    assert catalog.show("prod@{1}").path == str(runs / "0.json")


@pytest.mark.parametrize("are_named", [False, True])
def test_two_links_of_one_name_have_a_history_each(catalog, store, runs, are_named):
    if are_named:
        catalog.ingest(runs)
    for pad_id in 1, 2:
        point(store / "eu/prod", runs / "ck-0")
        point(store / "us/prod", runs / f"ck-{pad_id}")
        catalog.ingest(store / "eu/prod", store / "us/prod")
    assert [catalog.show(n).pad_id for n in ("prod", "us/prod", "us/prod@{1}")] == [0, 2, 1]


def test_a_checkpoint_that_is_a_source_too_has_its_own_name(catalog, runs):
    for pad_id in 0, 1:
        point(runs / "best", f"ck-{pad_id}")
        catalog.ingest(*sorted(runs.iterdir()))
    assert pads(catalog) == {"ck-0": 0, "ck-1": 1, "ck-2": 2}
    assert [catalog.show(name).pad_id for name in ("best", "best@{1}")] == [1, 0]


def test_a_model_below_a_link_follows_it(catalog, tmp_path):
    for pad_id in 0, 1:
        point(tmp_path / "current", model(tmp_path / f"v{pad_id}/chat", pad_id).parent)
        catalog.ingest(tmp_path / "current/chat")
    assert (pads(catalog), catalog.show("chat@{1}").pad_id) == ({"chat": 1}, 0)


def test_another_checkpoint_with_the_same_tokenizer_is_a_version_of_an_alias(catalog, store, runs):
    model(runs / "ck-1", 0)
    for name in "ck-0", "ck-1":
        point(store / "prod", runs / name)
        catalog.ingest(runs, store / "prod")
    assert catalog.show("prod@{1}").path == str(runs / "ck-0")


def test_removing_a_checkpoint_keeps_the_past_of_a_link_to_it(catalog, tmp_path):
    store = tmp_path / "store"
    write_model(store / "one"), write_model(store / "two", pad_token="</s>")
    for target in ("one", "two"):
        (store / "prod").unlink(missing_ok=True)
        (store / "prod").symlink_to(target)
        catalog.ingest(store, jobs=1)
    assert list(catalog.remove("two")) == ["prod", "two"]
    assert catalog.show("prod@{1}").pad_token == "<pad>"
