"""Which file wins, and how ids are given."""

import pytest

from tests.builders import added_token
from tests.loaders.files import CONFIG, config, decoder, lines, padding, saved, tokenizer_json

WORDS = ["<unk>", "<s>", "</s>", "a"]
MAP = "special_tokens_map.json"


def generic(**settings):
    return config("PreTrained", **settings)


def test_the_special_tokens_map_overrides_an_old_config(ingest):
    model = ingest(saved(WORDS) | generic(eos_token="</s>") | {MAP: {"eos_token": "a"}})
    assert model.role("eos", "token, id, source") == ("a", 3, MAP)


def test_the_older_files_count_for_nothing_beside_a_decoder(ingest):
    older = {MAP: {"eos_token": "a"}, "added_tokens.json": {"<old>": 4}}
    model = ingest(saved(WORDS) | generic(eos_token="</s>", added_tokens_decoder={}) | older)
    assert model.role("eos", "token, source") == ("</s>", CONFIG)
    assert model.token("<old>") is None


def test_null_blocks_the_class_default_and_an_absent_key_does_not(ingest):
    model = ingest(saved(WORDS) | config("Llama", bos_token=None))
    assert model.role("bos", "status, source") == ("none", CONFIG)
    assert model.role("eos", "id, source") == (2, "class LlamaTokenizer")


@pytest.mark.parametrize(("stem", "pad"), [("PreTrained", "a"), ("GPT2", None)])
def test_saved_padding_names_the_pad_token_for_most_classes(ingest, stem, pad):
    model = ingest(saved(WORDS, padding=padding("a")) | config(stem))
    assert model.model("pad_token, padding_side") == (pad, "left")


def test_ids_in_a_model_config_fill_no_role(ingest, catalog):
    claims = {"text_config": {"pad_token_id": 3, "eos_token_id": [1, 2]}}
    model = ingest(saved(WORDS) | generic(pad_token_id=3) | {"config.json": claims})
    assert model.role("pad", "id, status") == (None, "none")
    declared = sorted(map(tuple, catalog.sql("select role, id from declared_ids")))
    assert declared == [("eos", 1), ("eos", 2), ("pad", 3)]


@pytest.mark.parametrize(
    ("declared", "model_config", "loaded"),
    [
        ("BertTokenizerFast", {"tokenizer_class": "GPT2Tokenizer"}, "BertTokenizer"),
        (None, {"tokenizer_class": "GPT2Tokenizer", "model_type": "bert"}, "GPT2Tokenizer"),
        (None, {"model_type": "electra"}, "BertTokenizer"),
        (None, {"model_type": "encoder-decoder", "encoder": {"model_type": "t5"}}, "T5Tokenizer"),
        ("LlamaTokenizer", {"model_type": "qwen2"}, "Qwen2Tokenizer"),
        ("LlamaTokenizer", {"model_type": "phi3"}, "TokenizersBackend"),
        ("UnheardOfTokenizer", {}, "TokenizersBackend"),
    ],
)
def test_the_class_that_loads(ingest, declared, model_config, loaded):
    configs = {CONFIG: {"tokenizer_class": declared}, "config.json": model_config}
    assert ingest(saved(WORDS) | configs).model("loaded_class") == loaded


@pytest.mark.parametrize(("stem", "number"), [("Bert", 3), ("Esm", 0)])
def test_tokenizer_json_wins_unless_the_class_is_written_in_python(ingest, stem, number):
    assert ingest(saved(WORDS) | config(stem) | {"vocab.txt": lines("ab")}).token("a") == number


@pytest.mark.parametrize(
    ("listed", "number"),
    [([], 3), (["tokenizer.4.0.0.json"], 0), (["tokenizer.4.0.0.json", "tokenizer.9.0.json"], 0)],
)
def test_a_versioned_tokenizer_json_counts_only_if_listed(ingest, listed, number):
    versioned = {
        "tokenizer.4.0.0.json": tokenizer_json(["a", "b"]),
        "tokenizer.9.0.json": tokenizer_json(["b", "a"]),
    }
    model = ingest(saved(WORDS) | versioned | generic(fast_tokenizer_files=listed))
    assert model.token("a") == number


def test_gaps_close_and_the_written_ids_are_kept(ingest):
    model = ingest(saved(WORDS) | generic(added_tokens_decoder=decoder({20: "<y>", 4: "<x>"})))
    assert model.token("<x>", "id, written_id") == (4, None)
    assert model.token("<y>", "id, written_id") == (5, 20)


def test_a_decoder_cannot_rename_an_entry(ingest):
    model = ingest(saved(WORDS) | generic(added_tokens_decoder=decoder({3: "<x>"})))
    assert model.token("a") == 3
    assert model.token("<x>", "id, written_id") == (4, 3)


def test_missing_tokens_are_appended_in_the_order_of_their_roles(ingest):
    roles = {"pad_token": "<p>", "image_token": "<i>", "eos_token": "<e>"}
    model = ingest(saved(WORDS) | generic(additional_special_tokens=["<x>"], **roles))
    assert model.ids("<e>", "<p>", "<i>", "<x>") == [4, 5, 6, 7]
    assert model.role("pad", "id, id_source") == (5, "appended")
    assert model.model("vocab_size") == 8


def test_a_python_class_keeps_gaps_and_appends_at_the_count(ingest):
    settings = {"added_tokens_decoder": decoder({10: "<x>"}), "bos_token": "<b>"}
    words = lines(["<cls>", "<pad>", "<eos>", "<unk>", "<mask>"])
    model = ingest(config("Esm", **settings) | {"vocab.txt": words})
    assert model.ids("<x>", "<b>") == [10, 6]


def test_a_role_keeps_an_id_that_an_appended_token_takes_too(ingest):
    settings = {"added_tokens_decoder": decoder({4: "[PAD]"}), "pad_token": "[PAD]"}
    letters = {"a": 1, "</s>": 2, "<unk>": 3}
    model = ingest(config("Wav2Vec2CTC", **settings) | {"vocab.json": letters})
    assert model.model("pad_id, bos_id") == (4, 4)


def test_the_decoder_sets_flags_but_a_role_stays_special(ingest):
    plain = {n: added_token(t, special=False, lstrip=True) for n, t in [(4, "<x>"), (5, "<y>")]}
    settings = {"added_tokens_decoder": decoder(plain), "eos_token": "<y>"}
    model = ingest(saved(WORDS, {4: "<x>", 5: "<y>"}) | generic(**settings))
    assert model.token("<x>", "special, lstrip") == (0, 1)
    assert model.token("<y>", "special, lstrip") == (1, 1)
    assert model.token("a", "added, special, lstrip") == (0, 0, None)


def test_an_empty_role_reads_as_unk(ingest):
    model = ingest(saved(WORDS) | generic(pad_token="", unk_token="a"))
    assert model.role("pad") == ("", 3)
    assert model.model("vocab_size") == 4


@pytest.mark.parametrize(
    ("stem", "settings", "limit"),
    [
        ("Bert", {"max_len": 128}, 128),
        ("Bert", {"max_len": 128, "model_max_length": None}, None),
        ("Bert", {"model_max_length": int(1e30)}, None),
        ("Marian", {}, 512),
    ],
)
def test_length_limit(ingest, stem, settings, limit):
    assert ingest(config(stem, **settings)).model("model_max_length") == limit
