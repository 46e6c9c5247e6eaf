"""Folders that are laid out for Mistral's code, Meta's or CTranslate2."""

import pytest

from tests.builders import rows, safetensors, sentencepiece
from tests.formats.samples import PIECES, tekken, tiktoken
from tests.loaders.files import saved

PARAMS = {"params.json": {"dim": 8, "vocab_size": 32}}
ROLES = {"bos_token": "<s>", "eos_token": "<end>", "unk_token": "<unk>"}
TOKENS = ["<unk>", "<s>", "<end>", "a\r", "b"]
PIECES_MODEL = sentencepiece(PIECES, "BPE")
IDS = "vocab_size, unk_id, bos_id, eos_id"


@pytest.mark.parametrize("name", ["tokenizer.model", "tokenizer.model.v3", "tokenizer.model.v7m1"])
def test_sentencepiece_gives_its_own_roles(ingest, name):
    model = ingest(PARAMS | {name: PIECES_MODEL})
    assert model.model(f"{IDS}, pad_status, embedding_rows") == (6, 0, 1, 2, "none", 32)


def test_the_latest_version_counts_and_may_have_a_pad(ingest):
    files = {
        "tokenizer.model": PIECES_MODEL,
        "tokenizer.model.v3": sentencepiece([*PIECES, "<pad>"], "BPE"),
    }
    assert ingest(PARAMS | files).model("vocab_size, pad_id") == (7, 6)


def test_tekken_with_consolidated_weights(ingest):
    weights = safetensors({"tok_embeddings.weight": (22, 8), "output.weight": (22, 8)})
    files = {"tekken.json": tekken([b"a", b"b"], 22, 20), "consolidated.safetensors": weights}
    model = ingest({"params.json": {"dim": 8}} | files)
    assert model.model(f"{IDS}, pad_id, embedding_rows") == (22, 0, 1, 2, 11, 22)


def test_metas_ranks_lack_the_special_tokens(ingest):
    model = ingest(PARAMS | {"tokenizer.model": tiktoken([b"!", b"a"])})
    assert model.model("vocab_size, bos_status, embedding_rows") == (None, "unknown", 32)
    assert model.token("a") == 1


@pytest.mark.parametrize("params", [{"epochs": 3, "vocab_size": 1}, "[1, 2]"])
def test_a_training_scripts_params_are_passed_over(ingest, catalog, params):
    model = ingest({"params.json": params} | saved(["a", "b"]))
    assert model.model("embedding_rows") is None
    assert rows(catalog, "select name from files") == [("tokenizer.json",)]


@pytest.mark.parametrize("stem", ["vocabulary", "shared_vocabulary", "source_1_vocabulary"])
@pytest.mark.parametrize(
    ("ending", "content"),
    [("json", TOKENS), ("txt", "\n".join(TOKENS)), ("txt", "\r\n".join([*TOKENS, ""]))],
)
def test_ctranslate2_lists(ingest, stem, ending, content):
    model = ingest({f"{stem}.{ending}": content, "config.json": ROLES})
    assert model.model(f"{IDS}, pad_status, embedding_rows") == (5, 0, 1, 2, "none", 5)
    assert model.token("a\r") == 3


def test_the_source_list_numbers_the_tokens(ingest):
    files = {"source_vocabulary.json": ["b", "</s>", "b"], "target_vocabulary.json": TOKENS}
    model = ingest(files | {"source.spm": PIECES_MODEL, "model.bin": b""})
    assert model.model("eos_id, bos_status, embedding_rows") == (1, "none", 3)
    assert model.token("b") == 0


def test_whispers_roles_are_fixed(ingest):
    tokens = ["a", "<|endoftext|>", "<|startoftranscript|>"]
    model = ingest({"vocabulary.json": tokens, "config.json": {"suppress_ids": [0]}})
    assert model.model(IDS) == (3, 1, 2, 1)


def test_a_tokenizer_json_comes_before_the_list(ingest):
    files = {"vocabulary.json": TOKENS, "config.json": ROLES, "model.bin": b""}
    model = ingest(files | saved(["b", "a"]))
    assert (model.model("vocab_size, bos_id"), model.token("b")) == ((2, None), 0)


def test_a_wrong_item_in_a_list_is_named(ingest, catalog):
    ingest({"shared_vocabulary.json": ["a", 7]})
    assert "[1]" in rows(catalog, "select problem from files")[0][0]


@pytest.mark.parametrize(
    "files",
    [
        {"vocabulary.txt": "[PAD]\n[UNK]\n[CLS]\n"},
        {"vocabulary.json": {"<pad>": 0, "Ġa": 1, "Ġb": 2}},
    ],
)
def test_another_programs_vocabulary_stays_a_loose_file(ingest, files):
    assert ingest(files | {"config.json": {"model_type": "bert"}}).model("name") == "vocabulary"


@pytest.mark.parametrize(
    ("config", "shapes", "expected"),
    [
        ({"model_type": "csm", "text_vocab_size": 9}, {"embed_text_tokens": 9, "lm_head": 4}, 9),
        ({"model_type": "csm", "text_vocab_size": 9}, {}, 9),
        ({"model_type": "csm"}, {"lm_head": 4}, None),
        ({"model_type": "musicgen_decoder"}, {}, None),
        ({"model_type": "fsmt", "src_vocab_size": 6}, {}, 6),
        ({"model_type": "llama", "draft_vocab_size": 2}, {"lm_head": 2}, 4),
        ({"model_type": "mllama"}, {}, 12),
        ({"model_type": "mllama"}, {"embed_tokens": 12, "lm_head": 4}, 12),
        ({"model_type": "idefics", "additional_vocab_size": 2}, {"embed_tokens": 4}, 6),
        ({"model_type": "rwkv"}, {"rwkv.embeddings": 8}, 8),
    ],
)
def test_rows_count_text_tokens(ingest, config, shapes, expected):
    weights = safetensors({f"{name}.weight": (size, 2) for name, size in shapes.items()})
    files = {"config.json": {"vocab_size": 4} | config, "model.safetensors": weights}
    assert ingest(files | saved(["a"])).model("embedding_rows") == expected
