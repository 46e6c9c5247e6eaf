"""Buckets and datasets on the Hub."""

import json

import pytest
from huggingface_hub import HfApi, HfFileSystem, constants

from catalog.errors import SourceError
from catalog.sources import open_file
from tests.builders import write_model
from tests.sources.helpers import OLDER, names, only, refusals

ROWS = b'{"text": "a b"}\n{"text": "a"}\n'
needs_buckets = pytest.mark.skipif(
    not hasattr(HfApi, "list_bucket_tree"), reason="this huggingface_hub knows no buckets"
)


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model", padding_side="up")


@pytest.fixture
def runs(hub, model):
    """The files of the bucket `org/runs`, which has three models."""
    hub.buckets["org/runs"] = {
        f"{folder}/{file.name}": file.read_bytes()
        for folder in ("final", "final-2", "a b#/step@1")
        for file in model.iterdir()
    }
    return hub.buckets["org/runs"]


@pytest.fixture
def data(hub):
    HfFileSystem.clear_instance_cache()
    files = {"README.md": b"# Rows", "data/one.jsonl": ROWS, "data/two.jsonl": ROWS}
    hub.publish("datasets/org/rows", files)
    hub.publish("datasets/org/rows", {"data/one.jsonl": ROWS * 3}, OLDER, "v1")
    hub.buckets["org/rows"] = files


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("", ["a b#/step@1", "final", "final-2"]),
        ("/final/", ["final"]),
        ("/final/tokenizer.json", ["final"]),
        ("/a b#", ["step@1"]),
    ],
)
def test_the_models_of_a_bucket_are_found(runs, path, expected):
    assert sorted(names(f"hf://buckets/org/runs{path}")) == expected


def test_a_model_at_the_top_of_a_bucket_has_the_findings_that_it_has_on_disk(hub, catalog, model):
    hub.buckets["org/tokenizer"] = {file.name: file.read_bytes() for file in model.iterdir()}
    found = [(f.rule, f.message) for f in catalog.check("hf://buckets/org/tokenizer")]
    assert found and found == [(f.rule, f.message) for f in catalog.check(model)]


def test_only_what_changed_is_read_again_and_only_what_is_gone_is_pruned(hub, runs, tokcat):
    hub.buckets["org/other"] = dict(runs)
    first = tokcat("ingest", "hf://buckets/org/runs", "hf://buckets/org/other/final", "--jobs", "1")
    assert first.stdout.startswith("4 added")
    runs["final/tokenizer_config.json"] = runs["final/tokenizer_config.json"].replace(b"up", b"no")
    del runs["final-2/tokenizer.json"], runs["final-2/tokenizer_config.json"]
    hub.requests.clear()
    assert tokcat("ingest", "hf://buckets/org/runs", "--prune", "--jobs", "1").exit_code == 0
    assert {name.partition("/")[0] for name in fetched(hub)} == {"final"}
    assert len(json.loads(tokcat("models", "-f", "json").stdout)) == 3


def fetched(hub):
    return [path.partition("/resolve/")[2] for path, _ in hub.requests if "/resolve/" in path]


@pytest.mark.parametrize("sends_hashes", [True, False])
def test_a_file_that_is_replaced_after_the_listing_is_not_read(hub, runs, sends_hashes):
    hub.sends_hashes = sends_hashes
    file = only("hf://buckets/org/runs/final").files[0]
    with open_file(file) as stream:
        assert stream.read() == runs[f"final/{file.name}"]
    runs[f"final/{file.name}"] = b"x" * file.size
    with pytest.raises(SourceError, match="replaced or removed"), open_file(file) as stream:
        stream.read()


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("hf://buckets/org/none", "bucket not found"),
        ("hf://buckets/org/runs/fin", "no such file or folder"),
        ("hf://buckets/org", "not a bucket's address"),
        ("hf://buckets", "not a bucket's address"),
        ("hf://buckets/org/runs@main", "not a bucket's address"),
        ("hf://buckets/org/runs/../other", "not a bucket's address"),
    ],
)
def test_a_wrong_bucket_address_gets_its_cause(hub, runs, address, cause):
    (refusal,) = refusals(address)
    assert cause in refusal.cause
    assert not any(path.startswith("/api/models") for path, _ in hub.requests)


@pytest.mark.parametrize(
    ("address", "rows"),
    [
        ("hf://datasets/org/rows", 4),
        ("hf://datasets/org/rows/data/one.jsonl", 2),
        ("hf://datasets/org/rows/data/*.jsonl", 4),
        ("hf://datasets/org/rows@v1/data", 6),
        pytest.param("hf://buckets/org/rows/data", 4, marks=needs_buckets),
        pytest.param("hf://buckets/org/rows/data/two.jsonl", 2, marks=needs_buckets),
    ],
)
def test_a_dataset_is_checked_and_counted(data, catalog, tokcat, tmp_path, address, rows):
    model = write_model(tmp_path / "sound")
    assert sum(each.rows for each in catalog.check(model, data=address, jobs=1).data) == rows
    counted = tokcat("count", address, "--model", str(model), "--jobs", "1", "-f", "json")
    assert counted.exit_code == 0, counted.stderr
    assert json.loads(counted.stdout)[0]["rows"] == rows


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("hf://datasets/org/none/one.jsonl", "repository not found"),
        ("hf://datasets/org/rows@v2/data", "revision not found"),
        ("hf://datasets/org/rows/data/three.jsonl", "No such file"),
        ("hf://datasets", "not a Hub address"),
    ],
)
def test_a_dataset_that_is_not_there_gets_its_cause(data, tokcat, model, address, cause):
    ended = tokcat("check", str(model), "--data", address)
    assert ended.exit_code == 2
    assert cause.lower() in ended.stderr.lower()


def test_a_gated_dataset_says_what_to_do(hub, data, tokcat, model):
    gated = 403, {"X-Error-Code": "GatedRepo"}, b""
    hub.intercept = lambda path: gated if "/resolve/" in path else None
    ended = tokcat("check", str(model), "--data", "hf://datasets/org/rows", "--jobs", "1")
    assert "ask for access" in ended.stderr + ended.stdout


def test_offline_mode_asks_for_no_dataset(hub, data, tokcat, model, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "offline mode" in tokcat("check", str(model), "--data", "hf://datasets/org/rows").stderr
    assert not hub.requests


def test_a_library_without_buckets_is_named(hub, tokcat, model, monkeypatch):
    monkeypatch.delattr(HfApi, "list_bucket_tree", raising=False)
    ended = tokcat("check", str(model), "--data", "hf://buckets/org/rows")
    assert "reads no dataset in a bucket: upgrade it" in ended.stderr
    assert not hub.requests
