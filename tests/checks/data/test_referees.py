"""Rows as transformers builds them, and the cases and datasets that may lie beside the checkout."""

import os
from pathlib import Path

import pytest

from tests.checks.data.models import CHAT, CLOSE, LETTERS, LLAMA, WRITES_ALL, with_blocks
from tests.checks.data.rows import conversation, says
from tests.checks.scorers import run_scorer

BLOCKS = CHAT.but(chat_template=with_blocks(CLOSE + "\n"))
CONVERSATIONS = [
    conversation("name the fish", "cod")["messages"],
    [says("system", "be brief"), *conversation(" 鱼\n", " café 😀")["messages"]],
    [*conversation("a", "b")["messages"] * 3, says("user", "and")],
]


@pytest.fixture
def built(engines, folder_of):
    def build(model, row, **options):
        [prompt] = engines.chat([row], row=1, model=folder_of(model), tokens=True, **options)
        return list(prompt.ids), list(map(int, prompt.trained))

    return build


@pytest.fixture
def referee(folder_of):
    transformers = pytest.importorskip("transformers")
    return lambda model: transformers.AutoTokenizer.from_pretrained(folder_of(model))


@pytest.mark.parametrize("messages", CONVERSATIONS)
@pytest.mark.parametrize("model", [CHAT, LETTERS, CHAT.but(chat_template=WRITES_ALL)])
def test_the_ids_are_those_of_apply_chat_template(built, referee, model, messages):
    expected = referee(model).apply_chat_template(messages, return_dict=True)["input_ids"]
    assert built(model, {"messages": messages})[0] == expected
    assert built(model, {"messages": messages}, max_length=9)[0] == expected[:9]


@pytest.mark.parametrize("messages", CONVERSATIONS)
@pytest.mark.parametrize("model", [BLOCKS, CHAT])
def test_the_trained_tokens_are_the_assistant_mask(built, referee, model, messages):
    expected = referee(BLOCKS).apply_chat_template(
        messages, return_dict=True, return_assistant_tokens_mask=True
    )
    assert built(model, {"messages": messages}) == (
        expected["input_ids"],
        expected["assistant_masks"],
    )


@pytest.mark.parametrize("written", ["the cod", "the cod</s>"])
def test_a_text_gets_one_bos_and_one_eos(built, referee, written):
    expected = referee(LLAMA)("the cod</s>")["input_ids"]
    assert built(LLAMA, {"text": written}) == (expected, [1] * len(expected))


def test_a_completion_starts_where_the_ids_leave_the_prompts(built, referee):
    start, whole = referee(LLAMA)(["the", "the cod</s>"])["input_ids"]
    mask = [0] * len(start) + [1] * (len(whole) - len(start))
    assert built(LLAMA, {"prompt": "the ", "completion": "cod"}) == (whole, mask)


@pytest.mark.usefixtures("engines")
def test_the_cases_about_datasets_pass(shared, tmp_path):
    cases = shared / "reports" / "data"
    run = run_scorer(shared / "tools" / "score_reports.py", tmp_path, "--cases", cases)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.fixture
def smollm2():
    """The real model, from the folder that TOKCAT_TEST_MODELS names or from the Hub's cache."""
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    if (known := os.environ.get("TOKCAT_TEST_MODELS")) and Path(known, name).is_dir():
        return Path(known, name)
    hub = pytest.importorskip("huggingface_hub")
    if not isinstance(cached := hub.try_to_load_from_cache(name, "tokenizer.json"), str):
        pytest.skip(f"{name} is not on this machine")
    return Path(cached).parent


def test_real_rows_are_sound_but_for_the_tools_that_smollm2_drops(engines, shared, smollm2):
    every = engines.check(smollm2, data=sorted(shared.glob("datasets/*.json")))
    found = [each for each in every if each.rows]
    assert {(Path(each.file).name, each.rule) for each in found} == {
        ("sharegpt-tools.json", "data-part-dropped")
    }
    assert any("tool calls" in each.message for each in found)
