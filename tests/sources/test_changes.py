"""Noticing that a model has changed or gone, and naming a new one."""

import itertools
import os
import shutil

import pytest

from catalog.sources import is_gone, longer_names, open_file
from tests.sources.helpers import (
    MAIN,
    cache_snapshot,
    candidates,
    forbid_listing,
    ollama_model,
    only,
    touch,
)


def change_key_when_read(folder):
    model = only(folder)
    for file in model.files:
        with open_file(file):
            pass
    return model.change_key


def test_the_change_key_follows_the_models_own_files(tmp_path):
    first = change_key_when_read(touch(tmp_path, "vocab.txt"))
    assert change_key_when_read(touch(tmp_path, "README.md")) == first
    assert change_key_when_read(touch(tmp_path, "config.json")) != first
    (tmp_path / "config.json").unlink()
    assert change_key_when_read(tmp_path) == first


def test_a_file_rewritten_with_the_same_size_and_time_is_noticed(tmp_path):
    change_keys = set()
    for content in "abc":
        touch(tmp_path, "vocab.txt", content=content)
        os.utime(tmp_path / "vocab.txt", ns=(1, 1))
        change_keys.add(change_key_when_read(tmp_path))
    assert len(change_keys) == 3


def test_a_model_is_gone_with_its_last_tokenizer_file(tmp_path):
    folder = touch(tmp_path / "m", "vocab.txt", "config.json")
    assert not is_gone(str(folder))
    (folder / "vocab.txt").unlink()
    assert is_gone(str(folder))
    shutil.rmtree(folder)
    assert is_gone(str(folder))


def test_a_model_in_a_file_is_gone_with_the_file(tmp_path):
    touch(tmp_path, "t5.json", "q4.gguf", "no-ending")
    ollama_model(tmp_path / "store", "registry.ollama.ai/library/phi/latest")
    models = candidates(tmp_path, tmp_path / "no-ending")
    assert [is_gone(model.identity) for model in models] == [False] * 4
    for model in models:
        os.unlink(model.path)
    assert [is_gone(model.identity) for model in models] == [True] * 4


def test_a_loose_file_that_joined_another_model_is_gone(tmp_path):
    before = only(touch(tmp_path, "gpt2-vocab.json"))
    after = only(touch(tmp_path, "gpt2-tokenizer.json"))
    assert (is_gone(before.identity), is_gone(after.identity)) == (True, False)


def test_what_cannot_be_looked_at_is_not_gone(tmp_path, monkeypatch):
    forbid_listing(monkeypatch, tmp_path)
    assert not is_gone(str(tmp_path))
    assert not is_gone("hf://org/model")


def first_names(candidate, count):
    return list(itertools.islice(longer_names(candidate), count))


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("org/m/vocab.txt", ["models/org/m", "disk/models/org/m"]),
        ("org/t5.json", ["org/t5.json", "models/org/t5.json"]),
        ("q4.gguf", ["q4.gguf", "models/q4.gguf"]),
    ],
)
def test_longer_names_add_the_extension_then_parent_folders(tmp_path, file, expected):
    assert first_names(only(touch(tmp_path / "disk/models", file)), 2) == expected


def test_longer_names_of_a_hub_model_add_its_commit_then_a_number(tmp_path):
    model = only(cache_snapshot(tmp_path, "org/m", ["vocab.txt"]))
    assert first_names(model, 2) == [f"org/m@{MAIN[:8]}", f"org/m@{MAIN[:8]}~2"]


def test_longer_names_never_run_out_or_repeat(tmp_path):
    assert len(set(first_names(only(touch(tmp_path, "vocab.txt")), 500))) == 500
