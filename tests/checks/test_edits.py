"""What holds for the edits of every rule, and for the tokens that they propose."""

import json
import shlex
import subprocess
import sys
from itertools import product

import pytest

from catalog import Catalog
from tests.checks.folders import (
    ABSENT,
    BASE,
    CONFIG,
    GENERATION,
    ROLE_MAP,
    SETTINGS,
    TEMPLATE,
    added,
    bpe,
    decoder_model,
    numbered,
    role_object,
    write_folder,
)

RESERVED = {f"<|reserved_{n}|>": 8 + n for n in range(6)}
NO_PAD = [token.replace("<pad>", "c") for token in BASE]


def with_reserved(settings=None, config=None, files=None):
    tokenizer = {"added_tokens": added(RESERVED), "model": bpe(numbered(NO_PAD))}
    config = {"vocab_size": 13, "pad_token_id": ABSENT, **(config or {})}
    return decoder_model(tokenizer, {"pad_token": ABSENT, **(settings or {})}, config, files)


def read(folder, name):
    return json.loads((folder / name).read_text())


def test_unused_tokens_have_a_row_and_no_job(tmp_path):
    files = with_reserved(
        {
            "mask_token": "<|reserved_0|>",
            "chat_template": TEMPLATE + "<|reserved_1|>",
            "additional_special_tokens": ["<|reserved_3|>"],
        },
        files={GENERATION: {"eos_token_id": [2, 10]}},
    )
    (folder := tmp_path / "model").mkdir()
    with Catalog(tmp_path / "catalog.db") as catalog:
        catalog.ingest(write_folder(folder, files))
        assert [token.id for token in catalog.tokens("model", unused=True)] == [11, 12]
        [found] = catalog.check("model", select="no-pad-token")
    assert found.fix.startswith('set "pad_token" to "<|reserved_3|>"')


def test_a_reserved_entry_of_the_base_vocabulary_comes_before_unk(findings):
    words = [token.replace("<pad>", "<unused0>") for token in BASE]
    files = decoder_model(
        {"model": bpe(numbered(words))}, {"pad_token": ABSENT}, {"pad_token_id": ABSENT}
    )
    [found] = findings(files)
    assert found.fix == 'set "pad_token" to "<unused0>" in tokenizer_config.json'


def test_a_pad_that_is_eos_is_changed_only_when_unsafe_fixes_are_asked_for(tmp_path):
    pad = {"pad_token": role_object("</s>", lstrip=True)}
    folder = write_folder(tmp_path, with_reserved(pad, {"pad_token_id": 2}, {ROLE_MAP: pad}))
    assert not Catalog().check(folder, fix=True).mends

    assert not Catalog().check(folder, select="pad-is-eos", fix=True, unsafe_fixes=True)
    wanted = role_object("<|reserved_0|>", lstrip=True)
    assert read(folder, SETTINGS)["pad_token"] == read(folder, ROLE_MAP)["pad_token"] == wanted
    assert read(folder, CONFIG)["pad_token_id"] == 8


PADS = list(
    product([ABSENT, "</s>", "<unk>"], [ABSENT, -1, 0, 2, 9, 99], [ABSENT, {"pad_token_id": 2}])
)


@pytest.mark.parametrize("has_reserved", [True, False])
def test_no_two_rules_send_the_pad_token_in_a_circle(has_reserved, tmp_path_factory):
    for token, in_config, in_generation in PADS:
        generation = {GENERATION: in_generation}
        make = with_reserved if has_reserved else lambda *parts: decoder_model(None, *parts)
        config = {"pad_token_id": in_config, "vocab_size": 14}
        files = make({"pad_token": token}, config, generation)
        folder = write_folder(tmp_path_factory.mktemp("model"), files)
        left = Catalog().check(folder, fix=True, unsafe_fixes=True)
        assert list(left) == [], (token, in_config, in_generation)


def test_a_nested_config_that_repeats_a_wrong_id_is_mended_too(tmp_path):
    text = {"vocab_size": 8, "eos_token_id": 4}
    files = decoder_model(config={"eos_token_id": 4, "text_config": text})
    assert not Catalog().check(write_folder(tmp_path, files), fix=True)
    config = read(tmp_path, CONFIG)
    assert config["eos_token_id"] == config["text_config"]["eos_token_id"] == 2


@pytest.mark.parametrize(
    ("config", "fixable"),
    [
        ({"pad_token_id": 4}, "safe"),
        ({"pad_token_id": 8}, "unsafe"),
        ({"pad_token_id": 4, "model_type": "roberta", "max_position_embeddings": 99}, None),
    ],
    ids=["a plain word", "another control token", "positions count from it"],
)
def test_a_wrong_pad_id_is_as_fixable_as_the_files_allow(findings, config, fixable):
    files = decoder_model({"added_tokens": added({"[PAD]": 8})}, None, {"vocab_size": 9, **config})
    [found] = findings(files, "config-id-mismatch")
    assert found.fixable == fixable


@pytest.mark.parametrize(
    "rule", ["id-out-of-range", "gguf-default-id"], ids=["gguf-set-metadata", "gguf-new-metadata"]
)
def test_the_command_for_a_gguf_file_ends_the_finding(tmp_path, rule):
    writer = pytest.importorskip("gguf").GGUFWriter(tmp_path / "a model.gguf", "llama")
    writer.add_tokenizer_model("llama")
    if rule == "id-out-of-range":
        writer.add_token_list(BASE)
        writer.add_eos_token_id(99)
    else:
        writer.add_token_list(["<unk>", "<s>", "a", "</s>"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    [found] = Catalog().check(tmp_path / "a model.gguf", select=rule)
    assert found.fixable is None

    tool, *words = shlex.split(found.fix.split("`")[1].replace(" ID", " 3"))
    command = [sys.executable, "-m", f"gguf.scripts.{tool.replace('-', '_')}", *words]
    subprocess.run(command, cwd=tmp_path, input=b"YES\n", check=True, capture_output=True)
    assert not Catalog().check(max(tmp_path.glob("*.gguf")), select=rule)
