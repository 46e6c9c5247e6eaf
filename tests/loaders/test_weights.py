"""What weight files and adapters add: GGUF tokenizers, embedding rows and the base model."""

import pytest

from tests.builders import safetensors
from tests.formats.samples import gguf
from tests.loaders.files import saved

TOKENIZER = saved(["a", "b"])


def gguf_file(kind, tokens, **keys):
    values = {"model": kind, "tokens": tokens, **keys}
    values = {f"tokenizer.ggml.{key}": value for key, value in values.items()}
    shapes = {"token_embd.weight": (64, 8)}
    return {"model.gguf": gguf({"general.architecture": "llama", **values}, shapes)}


def test_gguf_roles_and_flags(ingest):
    keys = {"token_type": [1, 3, 4], "eos_token_id": 1, "seperator_token_id": 0}
    model = ingest(gguf_file("gpt2", ["a", "<end>", "<tag>"], **keys))
    assert (model.role("eos"), model.role("sep")) == (("<end>", 1), ("a", 0))
    assert model.token("<tag>", "added, special, lstrip") == (1, 0, None)
    assert model.model("pad_status, vocab_size, embedding_rows") == ("none", 3, 64)


def test_a_gguf_default_holds_whatever_token_is_there(ingest):
    model = ingest(gguf_file("llama", ["<unk>", "<s>", "a"]))
    assert model.model("unk_id, bos_id, eos_id, eos_status") == (0, 1, 2, "known")


@pytest.mark.parametrize(("number", "status"), [(-1, "none"), (99, "none")])
def test_a_gguf_role_id_with_no_token(ingest, number, status):
    model = ingest(gguf_file("gpt2", ["a", "b"], padding_token_id=number))
    assert model.model("pad_id, pad_status") == (None, status)


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        ({"model.embed_tokens": 64, "lm_head": 60}, (64, "model.safetensors")),
        ({"lm_head": 60}, (60, "model.safetensors")),
        ({"audio.embed_tokens": 9, "model.embed_tokens": 64}, (64, "model.safetensors")),
        ({"encoder.embed_tokens": 64, "decoder.embed_tokens": 50}, (50, "model.safetensors")),
        ({"position_embeddings": 512}, (50, "config.json")),
    ],
)
def test_embedding_rows(ingest, tables, expected):
    weights = safetensors({f"{name}.weight": (rows, 8) for name, rows in tables.items()})
    model = ingest(TOKENIZER | {"model.safetensors": weights, "config.json": {"vocab_size": 50}})
    assert model.model("embedding_rows, embedding_rows_source") == expected


def test_a_composite_model_has_the_rows_of_its_text_part(ingest):
    composite = {"vocab_size": 7, "text_config": {"vocab_size": 50}}
    assert ingest(TOKENIZER | {"config.json": composite}).model("embedding_rows") == 50


def test_an_adapter_names_its_base_and_has_no_rows_of_its_own(ingest):
    adapter = {
        "adapter_config.json": {"base_model_name_or_path": "org/base", "peft_type": "LORA"},
        "adapter_model.safetensors": safetensors({"model.embed_tokens.lora_A.weight": (4, 8)}),
    }
    assert ingest(TOKENIZER | adapter).model("base_model, embedding_rows") == ("org/base", None)
