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


def test_a_newcomer_gets_the_longer_name(tmp_path, store):
    for run in "first", "second":
        store.ingest(touch(tmp_path / run, "final/tokenizer_config.json", content=CONFIG))
    assert rows(store, "name") == [("final",), ("second/final",)]


def test_a_cached_model_keeps_its_name_when_main_moves_on(tmp_path, store):
    for commit in OLDER, MAIN:
        cache_snapshot(tmp_path / "hub", "org/m", ["tokenizer_config.json"], commit, content=CONFIG)
        store.ingest(tmp_path / "hub")
    assert rows(store, "name, revision") == [("org/m", OLDER), (f"org/m@{MAIN[:8]}", MAIN)]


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
