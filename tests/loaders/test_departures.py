"""Folders in which transformers 5 loses or invents a token or role, and so is not followed."""

import pytest

from tests.loaders.files import config, decoder, saved
from tests.loaders.referee import loaded_facts

WORDS = ["<unk>", "<s>", "</s>", "a"]
GEMMA_WORDS = ["<pad>", "<eos>", "<bos>", "<unk>"]
LATER_LIST = {"special_tokens_map.json": {"additional_special_tokens": ["<y>"]}}

# The folder, a token, its id in the catalog, and its id in version 5.
TOKENS = {
    "no vocabulary": (config("Bert"), "[PAD]", None, 0),
    "only in tokenizer.json": (
        saved(WORDS, {4: "<x>", 5: "<y>"})
        | config("Llama", added_tokens_decoder=decoder({5: "<y>"})),
        "<y>",
        5,
        4,
    ),
    "only in the second list": (
        saved(WORDS) | config("Llama", additional_special_tokens=["<x>"]) | LATER_LIST,
        "<y>",
        5,
        None,
    ),
    "a new default": (saved(GEMMA_WORDS) | config("Gemma"), "<mask>", None, 4),
    "a placeholder": (saved(WORDS) | config("CodeLlama"), "<FILL_ME>", None, 8),
}


@pytest.mark.parametrize("case", TOKENS)
def test_no_token_is_lost_or_invented(ingest, case):
    folder, text, ours, _ = TOKENS[case]
    assert ingest(folder).token(text) == ours


@pytest.mark.parametrize("case", TOKENS)
def test_the_referee_still_differs(ingest, tmp_path, case):
    pytest.importorskip("transformers", minversion="5")
    folder, text, _, theirs = TOKENS[case]
    ingest(folder)
    assert loaded_facts(tmp_path / "model").get(f"id of {text!r}") == theirs


def test_an_overruled_class_keeps_the_roles_whose_tokens_are_there(ingest):
    model = ingest(saved(WORDS[1:]) | config("Llama") | {"config.json": {"model_type": "phi3"}})
    assert model.model("bos_id, eos_id, unk_token, vocab_size") == (0, 1, None, 3)


def test_a_new_default_holds_if_its_token_is_there(ingest):
    assert ingest(saved([*GEMMA_WORDS, "<mask>"]) | config("Gemma")).role("mask") == ("<mask>", 4)


def test_an_overruled_class_lends_no_role_that_it_never_had(ingest):
    overruled = config("Gemma") | {"config.json": {"model_type": "granite"}}
    assert ingest(saved([*GEMMA_WORDS, "<mask>"]) | overruled).role("mask") is None
