import pickle
from dataclasses import astuple, replace

import pytest

from catalog import SourceError
from catalog.ui.text import comparison
from tests.builders import (
    ROLES,
    WORDS,
    added_token,
    lfs_pointer,
    sentencepiece,
    tokenizer_json,
    write_files,
    write_model,
)
from tests.places import EXAMPLES


def changes(found):
    return {(change.section, change.key): (change.a, change.b) for change in found.changes}


@pytest.mark.parametrize(
    ("b", "verdict"),
    [
        ("heron-base", "identical"),
        ("heron-mini", "same-ids"),
        ("heron-chat", "extended"),
        ("heron-v2", "different-ids"),
        ("kestrel", "unknown"),
    ],
)
def test_the_verdict(examples, b, verdict):
    assert examples.diff("heron-base", b).verdict == verdict


def test_one_id_for_two_tokens_is_a_difference_of_ids(examples):
    assert examples.diff("heron-chat", "summary-lora").verdict == "different-ids"


def test_tokens_that_move_together_are_one_run(catalog, tmp_path):
    many = [f"w{number}" for number in range(1000)]
    a = write_model(tmp_path / "a", [*WORDS, *many, "old"])
    b = write_model(tmp_path / "b", [*WORDS, "new", "newer", *many])
    found = catalog.diff(a, b)
    assert (found.added, found.removed, found.renumbered) == (2, 1, 1000)
    assert [astuple(run) for run in found.runs] == [
        ("added", None, 9, ("new", "newer")),
        ("removed", 1009, None, ("old",)),
        ("renumbered", 9, 11, tuple(many)),
    ]


def test_roles_declared_ids_and_settings(examples):
    found = changes(examples.diff("heron-chat", "heron-reupload"))
    assert found["roles", "pad"] == ({"token": "<pad>", "id": 0}, {"token": "</s>", "id": 2})
    assert found["declared_ids", "generation_config.eos_token_id"] == ([61, 2], 2)
    assert found["settings", "generation_config.temperature"] == (0.7, None)


def test_flags_merges_pipeline_and_template(catalog, tmp_path):
    a = write_model(tmp_path / "a", added=["<x>"], chat_template="one\ntwo")
    b = write_model(tmp_path / "b", chat_template="one\nthree")
    changed = tokenizer_json(merges=(), normalizer={"type": "NFKC"})
    changed["added_tokens"] = [{"id": 9, **added_token("<x>", lstrip=True)}]
    found = catalog.diff(a, write_files(b, {"tokenizer.json": changed}))
    assert changes(found)["flags", "<x>"] == ({"lstrip": False}, {"lstrip": True})
    assert changes(found)["merges", "count"] == (1, 0)
    assert changes(found)["pipeline", "normalizer"] == (None, {"type": "NFKC"})
    assert found.templates[0].diff.splitlines()[-2:] == ["-two", "+three"]


def test_what_only_one_side_knows_is_not_called_a_difference(catalog, tmp_path):
    a = write_model(tmp_path / "a", config={"vocab_size": 9, "pad_token_id": 3})
    found = catalog.diff(a, write_model(tmp_path / "b"))
    assert found.changes == ()
    assert [text.split(",")[0] for text in found.not_compared] == [
        "the size of the embedding matrix",
        "the settings in config.json",
    ]


def test_a_stored_model_equals_its_files(examples):
    for model in examples.models():
        stored = examples.diff("acme/heron-chat", model.name)
        read = examples.diff("acme/heron-chat", model.path)
        # The sentences name the model, or its path.
        named = {key: getattr(stored, key) for key in ("b", "summary", "not_compared")}
        assert replace(read, **named) == stored
        assert len(read.not_compared) == len(stored.not_compared)


def test_a_full_name_wins_over_a_path_unless_it_starts_with_a_dot(examples, tmp_path, monkeypatch):
    write_model(tmp_path / "acme/heron-base")
    monkeypatch.chdir(tmp_path)
    assert examples.diff("acme/heron-base", "heron-base").verdict == "identical"
    assert examples.diff("./acme/heron-base", "heron-base").verdict == "different-ids"


def test_a_folder_of_models_is_not_one_model(catalog):
    with pytest.raises(SourceError, match="several models"):
        catalog.diff(EXAMPLES / "acme", EXAMPLES / "acme/heron-base")


def test_what_a_model_may_have_unseen_is_not_said_to_be_removed(examples):
    assert examples.diff("heron-chat", "kestrel").runs == ()
    found = examples.diff("heron-chat", "tern")
    assert (found.changes, found.templates) == ((), ())
    assert (
        f"the special tokens that are unknown for {found.b}: bos, eos, pad, unk"
        in found.not_compared
    )


def test_an_unreadable_template_is_not_a_deleted_one(catalog, tmp_path):
    a = write_files(write_model(tmp_path / "a"), {"chat_template.jinja": "{{ x }}"})
    b = write_files(write_model(tmp_path / "b"), {"chat_template.jinja": lfs_pointer()})
    found = catalog.diff(a, b)
    assert (found.templates, found.not_compared) == (
        (),
        ("chat templates, because those of b are unknown",),
    )


def test_an_unreadable_vocabulary_is_not_called_another_kind_of_file(catalog, tmp_path):
    config = {"tokenizer_config.json": {"tokenizer_class": "T5Tokenizer"}}
    a = write_files(tmp_path / "a", {**config, "spiece.model": sentencepiece()})
    b = write_files(tmp_path / "b", {**config, "spiece.model": sentencepiece()[:20]})
    reasons = [reason for reason in catalog.diff(a, b).not_compared if "split text" in reason]
    assert reasons == ["how they split text, because in b, spiece.model is unreadable"]


@pytest.mark.parametrize(
    "broken", ["tokenizer_config.json", "tokenizer.json", "config.json", "special_tokens_map.json"]
)
def test_what_an_unreadable_file_may_say_is_not_a_difference(catalog, tmp_path, broken):
    settings = {"model_max_length": 77, "add_bos_token": True, "chat_template": "{{ messages }}"}
    files = {
        "tokenizer_config.json": {"bos_token": "<s>", "mask_token": "<x>", **settings},
        "special_tokens_map.json": {**ROLES, "additional_special_tokens": ["<y>"]},
        "config.json": {"model_type": "llama"},
    }
    a, b = (write_files(write_model(tmp_path / n, added=["<x>", "<y>"]), files) for n in "ab")
    write_files(b, {broken: lfs_pointer()})
    for found in catalog.diff(a, b), catalog.diff(b, a):
        assert (found.changes, found.templates) == ((), ())
        assert found.verdict != "identical"
        reason = f"special tokens, flags and sizes, because {broken} of b cannot be read"
        assert reason in found.not_compared


def test_the_files_that_can_be_read_are_compared_beside_an_unreadable_one(catalog, tmp_path):
    a, b = (write_model(tmp_path / str(i), config={"image_token_index": i}) for i in (4, 5))
    write_files(b, {"tokenizer_config.json": lfs_pointer()})
    assert [(change.a, change.b) for change in catalog.diff(a, b).changes] == [(4, 5)]


def test_a_spare_file_differs_only_if_it_has_changed(catalog, tmp_path):
    def write(name, loaded, spare):
        folder = write_model(tmp_path / name, [*WORDS, "x", "y", "xy", "yx"], merges=loaded)
        return write_files(folder, {"merges.txt": "\n".join(["#version: 0.2", *spare, ""])})

    both, one = ["x y", "y x"], ["x y"]
    a = write("a", both, both)
    assert {change.section for change in catalog.diff(a, write("b", one, both)).changes} == {
        "merges"
    }
    [change] = catalog.diff(a, write("c", both, one)).changes
    assert (change.key, change.a) == ("merges in merges.txt", "those that are loaded")


def test_an_id_that_a_config_names_is_reported_once(catalog, tmp_path):
    a, b = (write_model(tmp_path / str(i), config={"image_token_index": i}) for i in (4, 5))
    assert changes(catalog.diff(a, b)) == {("declared_ids", "config.image_token_index"): (4, 5)}


def test_a_token_that_shares_its_id_is_compared_too(catalog, tmp_path):
    saved = tokenizer_json()
    a = write_files(tmp_path / "a", {"tokenizer.json": saved})
    saved["model"]["vocab"]["!"] = len(WORDS) - 1
    found = catalog.diff(a, write_files(tmp_path / "b", {"tokenizer.json": saved}))
    assert [astuple(run) for run in found.runs] == [("added", None, len(WORDS) - 1, ("!",))]


@pytest.mark.parametrize("dropout", [None, 0.1])
def test_probing_is_suggested_if_splitting_was_not_compared(catalog, tmp_path, dropout):
    saved = tokenizer_json(words=[*WORDS, "new"])
    saved["model"]["dropout"] = dropout
    b = write_files(write_model(tmp_path / "b"), {"tokenizer.json": saved})
    saved["model"]["vocab"].pop("new")
    found = catalog.diff(write_files(write_model(tmp_path / "a"), {"tokenizer.json": saved}), b)
    assert (found.verdict, found.changes[0].section) == ("extended", "sizes")
    assert any("--probe" in line for line in comparison.diff(found, None)) == bool(dropout)
    assert pickle.loads(pickle.dumps(found)).not_compared.includes_splitting == bool(dropout)


def test_the_log_reports_a_token_that_became_an_added_one(catalog, tmp_path):
    folder = write_files(tmp_path / "m", {"tokenizer.json": tokenizer_json()})
    catalog.ingest(folder)
    added = [{"id": WORDS.index("a"), **added_token("a", special=False)}]
    write_files(folder, {"tokenizer.json": tokenizer_json(added_tokens=added)})
    catalog.ingest(folder)
    assert "flags of 1 token changed" in [event.summary for event in catalog.log()]
