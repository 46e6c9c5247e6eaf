"""Each kind of place, through the catalog."""

import json
import struct

import pytest

from catalog import Catalog
from tests.sources.helpers import MAIN, OLDER, cache_snapshot, touch

CONFIG = json.dumps({"pad_token": "<pad>", "added_tokens_decoder": {"0": {"content": "<pad>"}}})


@pytest.fixture
def store(tmp_path):
    with Catalog(tmp_path / "catalog.db") as opened:
        yield opened


def rows(store, columns):
    return [tuple(row) for row in store.sql(f"select {columns} from models order by name")]


def test_a_subfolder_or_a_link_adds_nothing(tmp_path, store):
    models = touch(tmp_path / "models", "org/m/tokenizer_config.json", content=CONFIG)
    (tmp_path / "link").symlink_to(models / "org/m")
    for source in models, models / "org", tmp_path / "link/tokenizer_config.json":
        store.ingest(source)
    assert rows(store, "name, path, pad_id") == [("org/m", str(models / "org/m"), 0)]


def test_a_new_model_gets_the_longer_name(tmp_path, store):
    for run in "first", "second":
        store.ingest(touch(tmp_path / run, "final/tokenizer_config.json", content=CONFIG))
    assert rows(store, "name") == [("final",), ("second/final",)]


def test_the_hubs_earlier_commit_is_in_its_history(hub, store):
    for commit, config in (OLDER, CONFIG), (MAIN, CONFIG.replace('"0"', '"5"')):
        hub.publish("org/m", {"tokenizer_config.json": config.encode()}, commit)
        store.ingest("hf://org/m")
    names = "org/m", "org/m@{1}", f"org/m@{OLDER[:8]}", f"org/m@{MAIN[:8]}"
    assert [store.show(name).pad_id for name in names] == [5, 0, 0, 5]


@pytest.mark.parametrize("first_on_hub", [OLDER, MAIN])
def test_the_hub_takes_the_name_from_a_cache_that_is_behind(hub, tmp_path, store, first_on_hub):
    cache_snapshot(tmp_path / "hub", "org/m", ["tokenizer_config.json"], OLDER, content=CONFIG)
    store.ingest(tmp_path / "hub")
    for commit in first_on_hub, MAIN:
        hub.publish("org/m", {"tokenizer_config.json": CONFIG.encode()}, commit)
        store.ingest("hf://org/m")
    store.ingest(tmp_path / "hub")
    assert [revision for (revision,) in rows(store, "revision")] == [MAIN, OLDER]
    assert (store.show("org/m").revision, store.show(f"org/m@{OLDER[:8]}").revision) == (
        MAIN,
        OLDER,
    )


def test_a_hub_model_is_read_without_its_weights_and_only_once(hub, store):
    size = 1000 * 4000 * 2
    tensor = {"dtype": "F16", "shape": [1000, 4000], "data_offsets": [0, size]}
    header = json.dumps({"model.embed_tokens.weight": tensor}).encode()
    weights = struct.pack("<Q", len(header)) + header + bytes(size)
    hub.publish("org/m", {"tokenizer_config.json": CONFIG.encode(), "model.safetensors": weights})
    store.ingest("hf://org/m")
    store.ingest("hf://org/m")
    facts = rows(store, "name, path, revision, pad_id, embedding_rows")
    assert facts == [("org/m", "hf://org/m", MAIN, 0, 1000)]
    assert sorted(hub.fetched()) == ["model.safetensors", "tokenizer_config.json"]
    assert hub.bytes_sent < 100_000
