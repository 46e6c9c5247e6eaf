"""What `compat` makes of the networks behind two models that have the same tokens."""

import gguf
import pytest

from tests.builders import WORDS, write_model

DRAFTING = ("llama.cpp", "vllm", "transformers")
LLAMA = {
    "model_type": "llama",
    "architectures": ["LlamaForCausalLM"],
    "hidden_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}
GPT2 = {"model_type": "gpt2", "n_embd": 768, "n_layer": 12, "n_positions": 1024}
T5 = {"model_type": "t5", "d_model": 64, "num_layers": 2, "num_decoder_layers": 2}
LLAVA = {"model_type": "llava", "text_config": LLAMA, "vision_config": {"hidden_size": 32}}
IN_GGUF = {"arch": "llama", "embedding_length": 64, "block_count": 2}
BERT = {"model_type": "bert", "architectures": ["BertForMaskedLM"]}


def saved_as(head):
    return LLAMA | {"architectures": [head]}


def write(place, network):
    """Write a GGUF file if `network` has an `arch`, or else a folder with it as its config."""
    if network is None or "arch" not in network:
        return write_model(place, config=network and {"vocab_size": len(WORDS)} | network)
    writer = gguf.GGUFWriter(place.with_suffix(".gguf"), network["arch"])
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(WORDS)
    writer.add_token_merges(["a b"])
    writer.add_vocab_size(len(WORDS))
    for key in network.keys() - {"arch"}:
        writer.add_uint32(f"{network['arch']}.{key}", network[key])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return place.with_suffix(".gguf")


@pytest.fixture
def judged(catalog, tmp_path):
    """A function that returns the verdict on a pair, and checks that each way of asking agrees."""

    def judge(a, b, use):
        paths = write(tmp_path / "a", a), write(tmp_path / "b", b)
        catalog.ingest(*paths, jobs=1)
        found = catalog.compat("a", "b", use=use)
        assert catalog.compat(*paths, use=use).reason.replace(".gguf", "") == found.reason
        assert catalog.compat("b", "a", use=use).verdict == found.verdict
        listed = catalog.compat("a", use=use)
        assert [fit.reason for fit in listed] == ([found.reason] if found else [])
        assert list(listed.unknown_models) == (["b"] if found.verdict == "unknown" else [])
        return found

    return judge


@pytest.mark.parametrize(
    ("a", "b", "verdict", "reason"),
    [
        (
            LLAMA,
            LLAMA | {"rope_theta": 5, "max_position_embeddings": 9},
            "yes",
            "same tokens, ids, architecture",
        ),
        (
            LLAMA,
            LLAMA | {"num_key_value_heads": 4, "head_dim": 16},
            "yes",
            "same tokens, ids, architecture",
        ),
        (LLAVA, LLAVA, "yes", "same tokens, ids, architecture"),
        (IN_GGUF, IN_GGUF, "yes", "same tokens, ids, architecture"),
        (LLAMA, IN_GGUF, "yes", "same tokens, ids, architecture"),
        (GPT2, GPT2 | {"n_embd": 1600}, "no", "hidden size is 768 in a and 1600 in b"),
        (GPT2, GPT2 | {"n_layer": 6}, "no", "layers is 12 in a and 6 in b"),
        (GPT2, GPT2 | {"n_positions": 2048}, "no", "positions is 1024 in a"),
        (T5, T5 | {"d_model": 32}, "no", "hidden size is 64 in a"),
        (T5, T5 | {"num_decoder_layers": 1}, "no", "decoder layers is 2 in a"),
        (LLAMA, LLAMA | {"model_type": "qwen2"}, "no", "llama in a and qwen2 in b"),
        (LLAMA | {"intermediate_size": 8}, LLAMA | {"intermediate_size": 9}, "no", "intermediate"),
        (LLAMA, saved_as("LlamaForSequenceClassification"), "no", "does not generate"),
        (
            LLAVA,
            LLAVA | {"text_config": LLAMA | {"hidden_size": 8}},
            "no",
            "hidden size is 64 in a",
        ),
        (
            LLAVA,
            LLAVA | {"vision_config": {"hidden_size": 8}},
            "no",
            "hidden size in vision_config",
        ),
        (IN_GGUF, IN_GGUF | {"block_count": 3}, "no", "layers is 2 in a and 3 in b"),
        (IN_GGUF, IN_GGUF | {"arch": "qwen2"}, "no", "llama in a and qwen2 in b"),
        (LLAMA, IN_GGUF | {"embedding_length": 32}, "no", "hidden size is 64 in a and 32 in b"),
        (LLAMA | {"model_type": "mistral"}, IN_GGUF, "unknown", "GGUF renames"),
        (LLAMA, LLAMA | {"num_key_value_heads": 2}, "unknown", "key-value heads of a"),
        (LLAMA, saved_as("LlamaModel"), "unknown", "output layers may differ"),
        (LLAMA, LLAMA | {"hidden_size": "wide"}, "unknown", "No file gives the hidden size of b"),
        ({"model_type": "llama"}, {"model_type": "llama"}, "unknown", "the hidden size of a"),
        (LLAMA, LLAMA | {"vocab_size": None}, "unknown", "embedding matrix of b"),
        (LLAMA, None, "unknown", "No file gives"),
    ],
)
def test_merging_needs_the_same_network(judged, a, b, verdict, reason):
    found = judged(a, b, "merge")
    assert found.verdict == verdict and reason in found.reason


@pytest.mark.parametrize("use", DRAFTING)
@pytest.mark.parametrize(
    ("draft", "verdict"),
    [
        (GPT2, "yes"),
        ({"model_type": "own", "auto_map": {"AutoModelForCausalLM": "own.Own"}}, "yes"),
        (BERT, "no"),
        ({"model_type": "roberta"}, "no"),
        (saved_as("LlamaForSequenceClassification"), "no"),
        (IN_GGUF | {"arch": "nomic-bert"}, "no"),
        (IN_GGUF | {"pooling_type": 3}, "no"),
        (saved_as("LlamaModel"), "unknown"),
        ({"model_type": "own"}, "unknown"),
        (T5, "unknown"),
    ],
)
def test_only_a_model_that_generates_text_can_draft(judged, use, draft, verdict):
    assert judged(LLAMA, draft, use).verdict == verdict


def test_two_encoders_cannot_draft_although_the_tool_would_accept_their_sizes(judged):
    found = judged(BERT, BERT, "vllm")
    assert (found.verdict, found.verdicts[4].tool_accepts) == ("no", True)
    assert "a (BertForMaskedLM) does not generate text" in found.reason


@pytest.mark.parametrize(("use", "verdict"), [("transformers", "yes"), ("vllm", "unknown")])
def test_encoder_decoder_models_draft_for_each_other_in_transformers(judged, use, verdict):
    assert judged(T5, T5 | {"d_model": 8}, use).verdict == verdict


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        (LLAMA, GPT2, "yes"),
        (BERT, BERT | {"model_type": "distilbert"}, "yes"),
        (LLAMA, BERT, "no"),
        (LLAMA, saved_as("LlamaForSequenceClassification"), "no"),
    ],
)
def test_an_encoder_has_no_logits_for_the_next_token(judged, a, b, verdict):
    assert judged(a, b, "distill").verdict == verdict


def test_a_reward_model_can_still_read_the_data(judged):
    assert judged(LLAMA, saved_as("LlamaForSequenceClassification"), "data").verdict == "yes"
