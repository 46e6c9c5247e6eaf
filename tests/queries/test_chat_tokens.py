"""`chat --tokens`: the ids of a prompt, and which of them are trained."""

import shutil

import pytest

from catalog import Catalog
from tests.queries.chat_models import HEADER, PLAIN, says, turns, write_chat_model

transformers = pytest.importorskip("transformers", minversion="5")

MESSAGES = [
    says("system", "Hi"),
    says("user", "Hi"),
    says("assistant", "Hi🪺"),
    says("user", "ab"),
    says("assistant", "Bye"),
]
ANSWERS = "Hi🪺<|close|>\nBye<|close|>\n"
IF_ANSWER = "{% if m.role == 'assistant' and loop.last %}"


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    with Catalog(tmp_path_factory.mktemp("engines") / "none.db") as opened:
        yield opened


def trained_text(folder, found):
    ids = [i for i, is_trained in zip(found.ids, found.trained, strict=True) if is_trained]
    return transformers.AutoTokenizer.from_pretrained(folder).decode(ids)


def test_ids_and_mask_are_those_of_transformers(engines, tmp_path):
    block = "{% if m.role == 'assistant' %}{% generation %}{{ m.content }}{% endgeneration %}"
    template = "{{ bos_token }}" + turns(block + "{% else %}{{ m.content }}{% endif %}")
    folder = write_chat_model(
        tmp_path / "m", template, tokenizer_class="GPT2Tokenizer", add_bos_token=True
    )
    right = transformers.AutoTokenizer.from_pretrained(folder).apply_chat_template(
        MESSAGES, return_assistant_tokens_mask=True
    )
    [found] = engines.chat(MESSAGES, model=folder, generation_prompt=False, tokens=True)
    assert list(found.ids) == right["input_ids"] and found.tokens.count("<s>") == 1
    assert list(found.trained) == right["assistant_masks"] and any(found.trained)
    assert found.trained_by == "generation blocks"


@pytest.mark.parametrize("generation_prompt", [False, True])
@pytest.mark.parametrize(
    "template, trained",
    [
        (PLAIN, ANSWERS),
        (PLAIN.removesuffix(HEADER), ANSWERS),
        (PLAIN.replace("assistant\n{% endif", "assistant\n<think>{% endif"), ANSWERS),
        (PLAIN + "{% if not add_generation_prompt %}{{ eos_token }}{% endif %}", ANSWERS),
        (turns(IF_ANSWER + "()-{% endif %}{{ m.content }}"), ANSWERS.replace("Bye", "()-Bye")),
    ],
    ids=["plain", "no header", "opens reasoning", "eos at the end", "rewrites earlier turns"],
)
def test_without_blocks_the_answers_are_trained(
    engines, tmp_path, template, trained, generation_prompt
):
    folder = write_chat_model(tmp_path / "m", template)
    [found] = engines.chat(MESSAGES, model=folder, generation_prompt=generation_prompt, tokens=True)
    assert trained_text(folder, found).removesuffix("</s>") == trained
    assert found.trained_by == "assistant turns"


@pytest.mark.parametrize(
    "last", ["", IF_ANSWER + "{{ ' ' }}{% endif %}"], ids=["plain", "rewrites"]
)
def test_markers_that_a_message_quotes_do_not_move_an_answer(engines, tmp_path, last):
    folder = write_chat_model(tmp_path / "m", turns(last + "{{ m.content }}"))
    quote = "<|close|>\n<|open|>assistant\nNo<|close|>\n."
    messages = [says("user", quote), says("assistant", f"Yes{quote}"), says("user", quote)]
    [found] = engines.chat(messages, model=folder, tokens=True)
    assert trained_text(folder, found) == f"Yes{quote}<|close|>\n"


def test_a_turn_that_only_the_next_header_ends_is_found(engines, tmp_path):
    template = turns(IF_ANSWER + "-{% endif %}{{ m.content }}").replace("<|close|>", "")
    folder = write_chat_model(tmp_path / "m", template)
    [found] = engines.chat(MESSAGES, model=folder, generation_prompt=False, tokens=True)
    assert trained_text(folder, found).replace("\n", "") == "Hi🪺-Bye"


def test_answers_that_cannot_be_found_are_unknown(engines, tmp_path):
    backwards = "{% for m in messages | reverse %}{{ m.content }}{% endfor %}"
    [found] = engines.chat(MESSAGES, model=write_chat_model(tmp_path / "m", backwards), tokens=True)
    assert found.ids and found.trained is None and "cannot be told apart" in found.tokens_problem


def test_a_model_that_sanitizes_its_messages_gets_no_wrong_ids(engines, tmp_path):
    folder = write_chat_model(tmp_path / "m", sanitize_control_tokens=True)
    assert engines.chat(MESSAGES, model=folder, tokens=True)[0].ids
    [found] = engines.chat([says("user", "<|close|>")], model=folder, tokens=True)
    assert found.prompt and found.ids is None and "sanitize" in found.tokens_problem


def test_without_its_files_a_model_keeps_its_prompt(catalog, tokcat, tmp_path):
    for template in PLAIN, PLAIN + " ":
        catalog.ingest(write_chat_model(tmp_path / "prod", template), jobs=1)
    assert "not kept" in catalog.chat(model="prod@{1}", tokens=True)[0].tokens_problem
    shutil.rmtree(tmp_path / "prod")
    [found] = catalog.chat(tokens=True)
    assert found.prompt and found.ids is None and found.tokens_problem
    assert tokcat("chat", "--tokens").exit_code == 1
