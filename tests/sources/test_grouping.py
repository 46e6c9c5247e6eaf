"""Which files make which models."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.core.file_kinds import USUAL_NAMES
from catalog.sources.grouping import group_files
from tests.sources.helpers import candidates, names, only, touch, usual_names


@pytest.mark.parametrize(
    "name",
    [
        "tokenizer_config.json",
        "tokenizer.json",
        "added_tokens.json",
        "special_tokens_map.json",
        "vocab.json",
        "vocab.txt",
        "tekken.json",
        "ice_text.model",
        "tokenizer.model.v3",
        "tokenizer.model.v7m1",
        "source.spm",
        "qwen.tiktoken",
    ],
)
def test_one_tokenizer_file_makes_its_folder_a_model(tmp_path, name):
    model = only(touch(tmp_path / "base", name))
    assert (model.name, model.layout, model.path) == ("base", "folder", str(tmp_path / "base"))
    assert usual_names(model) == {name: name}


COMPANIONS = [
    "merges.txt",
    "bpe.codes",
    "target_vocab.json",
    "config.json",
    "generation_config.json",
    "adapter_config.json",
    "preprocessor_config.json",
    "chat_template.jinja",
    "chat_template.json",
    "additional_chat_templates/tools.jinja",
    "tokenizer.4.0.0.json",
    "model-00001-of-00002.safetensors",
    "model.safetensors.index.json",
]
STRANGERS = [
    "README.md",
    "LICENSE.txt",
    "requirements-dev.txt",
    "package.json",
    "trainer_state.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
    "train.jsonl",
    "._tokenizer.json",
    "._weights.gguf",
]


def test_companions_belong_to_the_model_and_unrecognised_files_do_not(tmp_path):
    model = only(touch(tmp_path, "vocab.json", *COMPANIONS, *STRANGERS))
    assert usual_names(model) == {name: name for name in ["vocab.json", *COMPANIONS]}


def test_companions_alone_make_no_model(tmp_path):
    assert names(touch(tmp_path, *COMPANIONS, *STRANGERS)) == []


@pytest.mark.parametrize(
    "name",
    [
        "Tokenizer_Config.JSON",
        "tokenizer_config.json.txt",
        "tokenizer_config (1).json",
        "tokenizer_config(12).json",
        "tokenizer_config - Copy.json",
        "tokenizer_config - Copy (2).json",
        "tokenizer_config copy.json",
        "tokenizer_config copy 2.json",
        "Copy of tokenizer_config.json",
        "tokenizer_config.json.1",
        "TOKENIZER_CONFIG (1).JSON.TXT",
        "tokenizer_config.json (1).txt",
    ],
)
def test_a_misspelt_name_stands_in_unless_it_has_a_rival(tmp_path, name):
    alone = only(touch(tmp_path / "alone", name, "Config.json"))
    assert usual_names(alone) == {name: "tokenizer_config.json", "Config.json": "config.json"}

    folder, loose = candidates(touch(tmp_path / "both", name, "tokenizer_config.json"))
    assert usual_names(folder) == {"tokenizer_config.json": "tokenizer_config.json"}
    assert (loose.layout, usual_names(loose)) == ("loose", {name: None})


def test_of_two_misspelt_names_neither_stands_in(tmp_path):
    touch(tmp_path, "tokenizer (1).json", "tokenizer (2).json")
    assert names(tmp_path) == ["tokenizer (1)", "tokenizer (2)"]


def test_loose_files_are_named_by_stem_and_left_to_their_content(tmp_path):
    models = candidates(touch(tmp_path, "t5.json", "saved/001_ab.txt", "label_vocab.txt"))
    assert [model.name for model in models] == ["label_vocab", "t5", "saved/001_ab"]
    assert {file.usual_name for model in models for file in model.files} == {None}


def test_files_that_share_a_prefix_are_one_model(tmp_path):
    touch(tmp_path, "gpt2-vocab.json", "gpt2-merges.txt", "gpt2-chat_template.jinja")
    touch(tmp_path, "t5_v1_tokenizer_config.json", "t5_v1_spiece.model")
    assert {model.name: set(usual_names(model).values()) for model in candidates(tmp_path)} == {
        "gpt2": {"vocab.json", "merges.txt", "chat_template.jinja"},
        "t5_v1": {"tokenizer_config.json", "spiece.model"},
    }


def test_each_gguf_is_a_model_and_its_parts_are_one(tmp_path):
    parts = [f"big-0000{number}-of-00003.gguf" for number in (1, 2, 3)]
    folder, small, big = candidates(touch(tmp_path, *parts[::-1], "Q4_K.GGUF", "vocab.txt"))
    assert list(usual_names(folder)) == ["vocab.txt"]
    assert (small.name, usual_names(small)) == ("Q4_K", {"Q4_K.GGUF": "q4_k.gguf"})
    assert (big.name, big.layout, list(usual_names(big))) == ("big", "gguf", parts)
    assert big.path == str(tmp_path / parts[0])


@pytest.mark.parametrize("name", ["tokenizer.json", "config.json"])
def test_naming_a_file_of_a_folder_means_the_folder(tmp_path, name):
    touch(tmp_path, "tokenizer.json", "config.json")
    named, whole = only(tmp_path / name), only(tmp_path)
    assert (named.identity, named.change_key) == (whole.identity, whole.change_key)
    assert len(candidates(tmp_path / name, tmp_path)) == 1
    assert len(candidates(tmp_path, tmp_path / name)) == 1


@pytest.mark.parametrize("name", ["config.json", "package.json", "no-ending", "notes.txt"])
def test_any_named_file_is_tried(tmp_path, name):
    touch(tmp_path, name)
    for model in only(tmp_path / name), only(tmp_path, tmp_path / name):
        assert (model.layout, model.named, usual_names(model)) == ("loose", True, {name: None})


file_names = st.builds(
    lambda *parts: "".join(parts),
    st.sampled_from(["", "", "a-", "a_", "b.", "._", "Copy of "]),
    st.sampled_from([*USUAL_NAMES, "x.gguf", "x-00001-of-00002.gguf"])
    | st.text("a. -\n", max_size=4),
    st.sampled_from(["", "", ".txt", " (1)"]),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(file_names, unique=True, max_size=12))
def test_no_file_is_in_two_models_whatever_the_order_of_listing(listing):
    groups = group_files(tuple(listing))
    members = [member.name for group in groups for member in group.members]
    assert len(members) == len(set(members))
    assert groups == group_files(tuple(reversed(listing)))
