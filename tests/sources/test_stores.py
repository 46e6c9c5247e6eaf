"""The Hugging Face cache and Ollama's store."""

import json

import pytest

from catalog.sources import hf_cache_root, ollama_root, open_file
from tests.sources.helpers import (
    MAIN,
    OLDER,
    cache_snapshot,
    candidates,
    names,
    ollama_model,
    only,
    refusals,
    touch,
    usual_names,
)

LIBRARY = "registry.ollama.ai/library"


@pytest.mark.parametrize(
    ("root", "variables", "expected"),
    [
        (hf_cache_root, {}, "/me/.cache/huggingface/hub"),
        (hf_cache_root, {"XDG_CACHE_HOME": "/x"}, "/x/huggingface/hub"),
        (hf_cache_root, {"XDG_CACHE_HOME": "/x", "HF_HOME": "~/h"}, "/me/h/hub"),
        (hf_cache_root, {"HF_HOME": "/h", "HUGGINGFACE_HUB_CACHE": "/old"}, "/old"),
        (hf_cache_root, {"HUGGINGFACE_HUB_CACHE": "/old", "HF_HUB_CACHE": "/new"}, "/new"),
        (ollama_root, {"OLLAMA_MODELS": "~/o"}, "/me/o"),
    ],
)
def test_roots_follow_the_environment(monkeypatch, root, variables, expected):
    for name in "XDG_CACHE_HOME", "HF_HOME", "HUGGINGFACE_HUB_CACHE", "HF_HUB_CACHE":
        monkeypatch.delenv(name, raising=False)
    for name, value in {"HOME": "/me", **variables}.items():
        monkeypatch.setenv(name, value)
    assert root() == expected


def test_cached_revisions_are_told_apart(tmp_path):
    cache_snapshot(tmp_path, "org/m", ["vocab.txt"], OLDER, ref=None)
    cache_snapshot(tmp_path, "org/m", ["vocab.txt"], "0" * 40, ref="refs/pr/1")
    cache_snapshot(tmp_path, "org/m", ["vocab.txt"], ref="a-tag")
    touch(tmp_path, "models--org--m/refs/main", content=MAIN + "\n")
    assert [(model.name, model.revision, model.hub_id) for model in candidates(tmp_path)] == [
        ("org/m", MAIN, "org/m"),
        ("org/m@refs/pr/1", "0" * 40, "org/m"),
        (f"org/m@{OLDER[:8]}", OLDER, "org/m"),
    ]


def test_subfolders_and_gguf_files_of_a_repository_are_models(tmp_path):
    cache_snapshot(tmp_path, "org/sd", ["tokenizer/vocab.json", "q4.gguf", "results.json"])
    cache_snapshot(tmp_path, "gpt2", ["vocab.json"])
    cache_snapshot(tmp_path, "org/only-config", ["config.json"])
    touch(tmp_path, f"datasets--a--b/snapshots/{MAIN}/vocab.txt", "spaces--a/snapshots/t5.json")
    assert names(tmp_path) == ["gpt2", "org/sd/q4", "org/sd/tokenizer"]


def test_a_cached_model_is_the_same_however_it_is_reached(tmp_path):
    snapshot = cache_snapshot(tmp_path / ".cache/hub", "org/m", ["vocab.txt"])
    (tmp_path / "link").symlink_to(snapshot)
    ways = [tmp_path / "link", snapshot / "vocab.txt", snapshot, *snapshot.parents[:5]]
    for way in ways:
        assert (only(way).name, only(way).identity) == ("org/m", str(snapshot))
    assert names(*ways) == names(*reversed(ways)) == ["org/m"]


def test_a_link_to_a_gguf_in_a_store_is_the_stores_model(tmp_path):
    snapshot = cache_snapshot(tmp_path / "hub", "org/m", ["q4.gguf", "q8.gguf"])
    ollama_model(tmp_path / "ollama", f"{LIBRARY}/phi/latest")
    links = touch(tmp_path / "links", "README.md")
    (links / "a.gguf").symlink_to(snapshot / "q4.gguf")
    (links / "b.gguf").symlink_to(next((tmp_path / "ollama/blobs").iterdir()))
    assert names(links) == ["org/m/q4", "phi:latest"]
    assert names(tmp_path) == ["org/m/q4", "org/m/q8", "phi:latest"]


def test_a_file_is_absent_only_where_the_cache_proves_it(tmp_path):
    repository = cache_snapshot(tmp_path, "org/m", ["vocab.txt"]).parents[1]
    bare = only(tmp_path)
    assert {"added_tokens.json", "tokenizer.json"} <= bare.not_downloaded
    assert "vocab.txt" not in bare.not_downloaded

    marked = only(touch(repository, f".no_exist/{MAIN}/added_tokens.json"))
    assert bare.not_downloaded - marked.not_downloaded == {"added_tokens.json"}

    tree = {"files": {"vocab.txt": {}, "tokenizer.json": {}, "onnx/config.json": {}}}
    listed = only(touch(repository, f"trees/{MAIN}.json", content=json.dumps(tree)))
    assert listed.not_downloaded == {"tokenizer.json"}
    assert len({bare.change_key, marked.change_key, listed.change_key}) == 3

    damaged = only(touch(repository, f"trees/{MAIN}.json", content='{"files": '))
    assert damaged.not_downloaded == marked.not_downloaded


def test_a_broken_link_costs_only_its_file(tmp_path):
    snapshot = cache_snapshot(tmp_path, "org/m", ["config.json", "vocab.txt"])
    (snapshot / "config.json").resolve().unlink()
    broken, good = only(tmp_path).files
    with pytest.raises(OSError, match="dangling"), open_file(broken):
        pass
    with open_file(good) as stream:
        assert stream.read() == b"{}"


@pytest.mark.parametrize("glob", ["org/*", "org", "m", "models--org--*"])
def test_a_cached_model_is_excluded_by_name_or_path(tmp_path, glob):
    cache_snapshot(tmp_path, "org/m", ["vocab.txt", "onnx/vocab.txt"])
    cache_snapshot(tmp_path, "gpt2", ["vocab.json"])
    assert names(tmp_path, exclude=[glob]) == ["gpt2"]


def test_ollama_models_are_named_as_ollama_names_them(tmp_path):
    store = tmp_path / ".ollama/models"
    for manifest in f"{LIBRARY}/phi/3b", "registry.ollama.ai/me/bot/latest", "hf.co/org/m/Q4":
        ollama_model(store, manifest)
    touch(store, "beside.gguf", f"manifests/{LIBRARY}/phi/.DS_Store")
    expected = ["hf.co/org/m:Q4", "phi:3b", "me/bot:latest"]
    assert names(tmp_path) == [".ollama/models/beside", *expected]
    assert names(store / "manifests") == names(store / "blobs") == expected
    assert refusals(tmp_path) == []


def test_an_ollama_model_is_its_manifest_and_reads_its_blob(tmp_path):
    manifest = ollama_model(tmp_path, f"{LIBRARY}/phi/3b")
    ollama_model(tmp_path, f"{LIBRARY}/other/latest", "d" * 64)
    model = only(manifest)
    assert model == only(manifest.parent)
    assert (model.identity, model.layout) == (str(manifest), "gguf")
    assert usual_names(model) == {f"sha256-{'c' * 64}": f"sha256-{'c' * 64}.gguf"}

    ollama_model(tmp_path, f"{LIBRARY}/phi/3b", "d" * 64)
    assert only(manifest).change_key != model.change_key


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not an Ollama manifest"),
        ('{"layers": 3}', "not an Ollama manifest"),
        ('{"layers": null}', "bad:latest has no GGUF file"),
        (
            '{"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "../x"}]}',
            "bad:latest has no GGUF file",
        ),
    ],
)
def test_a_bad_manifest_is_refused_and_the_rest_go_on(tmp_path, content, cause):
    ollama_model(tmp_path, f"{LIBRARY}/good/latest")
    touch(tmp_path, f"manifests/{LIBRARY}/bad/latest", content=content)
    (refusal,) = refusals(tmp_path)
    assert cause in refusal.cause
    assert names(tmp_path) == ["good:latest"]


def test_folders_that_only_look_like_stores_are_walked(tmp_path):
    touch(tmp_path, "manifests/a/b/c/vocab.txt", "blobs/t5.json", "models--mine/run/vocab.txt")
    assert names(tmp_path) == ["blobs/t5", "manifests/a/b/c", "models--mine/run"]
