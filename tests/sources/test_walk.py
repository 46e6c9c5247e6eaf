"""Trees as people have them."""

import itertools
import os
import subprocess
import sys

import pytest

from catalog.core.candidate import Refusal, Scope
from catalog.sources import discover
from tests.sources.helpers import candidates, forbid_listing, names, only, refusals, touch


def models(root, *folders):
    return touch(root, *(f"{folder}/tokenizer.json" for folder in folders))


def test_models_are_named_by_their_path_in_sorted_order(tmp_path):
    folders = [".hidden/m", "org/run", "org/run/checkpoint-500", "sd/tokenizer", "sd/tokenizer_2"]
    assert names(models(tmp_path, *reversed(folders))) == folders


def test_a_relative_source_gives_absolute_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(models(tmp_path, "base") / "base")
    for source in ".", "../base/", "tokenizer.json":
        assert (only(source).name, only(source).path) == ("base", str(tmp_path / "base"))


@pytest.mark.parametrize("name", ["my model", "modèle", "[a]*", "a\nb", os.fsdecode(b"caf\xe9")])
def test_any_name_works(tmp_path, name):
    touch(tmp_path, f"{name}/vocab.txt", f"{name}/{name}.model", f"{name}/{name}.json")
    folder, loose = candidates(tmp_path)
    assert (folder.name, loose.name) == (name, f"{name}/{name}")
    assert [file.size for file in folder.files] == [2, 2]


def test_overlapping_sources_in_any_order_give_each_model_once(tmp_path):
    touch(models(tmp_path, "m/org/a", "m/b"), "m/org/t5.json")
    (tmp_path / "link").symlink_to("m/org")
    sources = [tmp_path / path for path in ("m", "m/org", "link", "m/org/t5.json", "link/a")]
    expected = [str(tmp_path / path) for path in ("m/b", "m/org/a", "m/org/t5.json")]
    for order in itertools.permutations(sources):
        assert sorted(model.identity for model in candidates(*order)) == expected


def test_the_real_place_gives_the_name_not_a_link_to_it(tmp_path):
    touch(models(tmp_path, "one/z", "two/real"), "one/z.gguf")
    (tmp_path / "one/a").symlink_to("z")
    (tmp_path / "one/a.gguf").symlink_to("z.gguf")
    (tmp_path / "one/b.json").symlink_to("z/tokenizer.json")
    (tmp_path / "one/c").symlink_to("../two/real")
    assert names(tmp_path / "one", tmp_path / "two") == ["z", "z", "real"]


def test_links_out_of_the_source_are_followed_once(tmp_path):
    touch(models(tmp_path, "disk/org/m"), "disk/x.gguf", "source/README.md")
    for link, target in {"a": "org", "b": "org/m", "c.gguf": "x.gguf", "d.gguf": "x.gguf"}.items():
        (tmp_path / "source" / link).symlink_to(tmp_path / "disk" / target)
    assert {model.name: model.identity for model in candidates(tmp_path / "source")} == {
        "a/m": str(tmp_path / "disk/org/m"),
        "c": str(tmp_path / "disk/x.gguf"),
    }


def test_link_loops_end(tmp_path):
    models(tmp_path, "source/m", "outside/o", "unrelated")
    links = {"source/m/up": "..", "source/top": "..", "source/self": "self"}
    links |= {"source/out": "../outside", "outside/back": "../source", "outside/o/up": ".."}
    for link, target in links.items():
        (tmp_path / link).symlink_to(target)
    assert names(tmp_path / "source") == ["m", "out/o"]


def test_a_tree_deeper_than_the_stack_is_walked(tmp_path):
    folders = [tmp_path.joinpath(*["d"] * depth) for depth in range(1, 1201)]
    for folder in folders:
        folder.mkdir()
    try:
        touch(folders[-1], "tokenizer.json")
        assert only(tmp_path).path == str(folders[-1])
    finally:  # pytest's own cleaning up is recursive.
        (folders[-1] / "tokenizer.json").unlink()
        for folder in reversed(folders):
            folder.rmdir()


@pytest.mark.parametrize(
    ("folder", "mark"),
    [
        (".git", None),
        ("node_modules", None),
        ("__pycache__", None),
        ("lib/site-packages", None),
        (".cache/huggingface/download", None),
        (".cache/huggingface/trees", None),
        ("env", "pyvenv.cfg"),
        ("conda", "conda-meta/history"),
    ],
)
def test_the_folders_of_tools_are_skipped_unless_asked_for(tmp_path, folder, mark):
    models(tmp_path / folder, "m")
    if mark:
        touch(tmp_path / folder, mark)
    assert names(tmp_path) == []
    assert names(tmp_path, tmp_path / folder) == ["m"]
    (tmp_path / "wanted").symlink_to(f"{folder}/m")
    assert names(tmp_path) == ["wanted"]


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("checkpoint-*", ["q4", "new/run", "old/run"]),
        ("old/", ["q4", "new/run", "new/run/checkpoint-1"]),
        ("./new/run", ["q4", "old/run"]),
        ("*/run/*", ["q4"]),
        ("*.gguf", ["new/run", "new/run/checkpoint-1", "old/run"]),
    ],
)
def test_exclude_matches_a_name_or_a_path(tmp_path, glob, left):
    touch(models(tmp_path, "new/run", "new/run/checkpoint-1", "old/run"), "q4.gguf")
    assert names(tmp_path, exclude=[glob]) == left


def test_a_missing_source_is_refused_and_the_rest_go_on(tmp_path):
    missing, dangling, good = (str(tmp_path / name) for name in ("missing", "dangling", "good"))
    models(tmp_path, "good")
    os.symlink("unmounted", dangling)
    *events, model = discover([missing, dangling, good])
    assert events == [
        Scope(missing),
        Refusal(missing, "no such file or directory"),
        Scope(str(tmp_path / "unmounted"), via_link=dangling),
        Refusal(dangling, "dangling symbolic link: unmounted does not exist"),
        Scope(good),
    ]
    assert model.name == "good"


@pytest.mark.parametrize("source", ["", "m\0o\0"])
def test_what_cannot_be_a_path_is_refused(source):
    (refusal,) = discover([source])
    assert refusal.cause.startswith("not a path")


def test_pipes_and_dangling_links_under_other_names_are_skipped(tmp_path):
    os.mkfifo(tmp_path / "log.txt")
    os.symlink("lost", tmp_path / "latest.json")
    assert names(tmp_path) == []
    assert names(tmp_path, tmp_path / "log.txt") == ["log"]


def test_an_unreadable_folder_is_refused_and_the_rest_go_on(tmp_path, monkeypatch):
    forbid_listing(monkeypatch, models(tmp_path, "a", "b", "c") / "b")
    assert names(tmp_path) == ["a", "c"]
    assert refusals(tmp_path) == [Refusal(str(tmp_path / "b"), "permission denied")]


def test_the_walk_is_lazy(tmp_path):
    events = discover([str(models(tmp_path, "a", "b"))])
    assert [next(events), next(events).name] == [Scope(str(tmp_path)), "a"]
    touch(tmp_path, "b/config.json")
    assert len(next(events).files) == 2


def test_a_search_of_the_disk_does_not_load_the_hub_client(tmp_path):
    script = (
        "import sys; from catalog.sources import discover; list(discover(sys.argv[1:]));"
        "sys.exit('huggingface_hub' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, models(tmp_path, "a")]).returncode == 0
