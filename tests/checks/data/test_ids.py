"""Rows that bring their own ids: their range, their labels and their tokenizer."""

import pytest

from tests.checks.data.models import CHAT, CLOSE, END, LETTERS, LLAMA
from tests.checks.data.rows import FAULTY, LONG, MASKED, PAIRS, conversation, five

EVERY_ROW = (1, 2, 3, 4, 5)
ROWS = LLAMA.tokenizer.get_vocab_size()
T5 = LLAMA.but({"model_type": "t5", "architectures": ["T5ForConditionalGeneration"]})


def made_by(model):
    return lambda q, a: {"input_ids": [*model.ids(f"{q} {a}"), model.id_of("eos")]}


own = made_by(LLAMA)


def with_id(token_id):
    return lambda *said: {"input_ids": [1, token_id, *own(*said)["input_ids"][1:]]}


def with_labels(change):
    return lambda *said: own(*said) | {"labels": change(own(*said)["input_ids"])}


@pytest.mark.parametrize("token_id", [ROWS, -1, MASKED, 2**32, 2**63 - 1])
def test_an_id_may_lie_outside_the_embedding(only, token_id):
    found = only(LLAMA, five(own, with_id(token_id)))
    assert (found.rule, found.severity) == ("data-id-out-of-range", "error")
    assert f"id {token_id}," in found.message


def test_the_last_row_of_the_embedding_is_in_range(faults):
    assert faults(LLAMA, five(own, with_id(ROWS - 1))) == []


def test_a_label_may_lie_outside_the_embedding(only):
    rows = five(with_labels(list), with_labels(lambda ids: [-1, *ids[1:]]))
    assert only(LLAMA, rows).rule == "data-id-out-of-range"


def test_a_token_that_was_added_without_a_resize_is_out_of_range(findings):
    [found] = findings(CHAT.but({"vocab_size": CHAT.id_of("eos")}), five(conversation))
    assert found.rule == "data-id-out-of-range" and "resize_token_embeddings" in found.fix


def test_a_token_that_only_the_class_adds_is_out_of_range(findings):
    pytest.importorskip("transformers", minversion="5")
    code_llama = LLAMA.but({"vocab_size": ROWS}, tokenizer_class="CodeLlamaTokenizer")
    found = findings(code_llama, [{"text": "the <FILL_ME> cat"}])
    assert any(f.rule == "data-id-out-of-range" and "<FILL_ME>" in f.message for f in found)


def test_an_id_that_fits_the_embedding_may_have_no_token(only):
    found = only(LLAMA.but({"vocab_size": 512}), five(own, with_id(ROWS)))
    assert found.rule == "data-other-tokenizer" and "no token" in found.message


@pytest.mark.parametrize(
    ("change", "severity", "said"),
    [
        (lambda ids: [*ids[1:], MASKED], "warning", "already shifted"),
        (lambda ids: [*ids[:2], 9, *ids[3:]], "warning", "has the label 9"),
        (lambda ids: ids[1:], "error", "labels."),
    ],
)
def test_labels_may_differ_from_the_ids(only, faults, change, severity, said):
    rows = five(with_labels(list), with_labels(change))
    found = only(LLAMA, rows)
    assert (found.rule, found.severity) == ("data-labels-differ", severity)
    assert said in found.message
    assert faults(T5, rows) == []


@pytest.mark.parametrize("other", [CHAT, LETTERS])
def test_a_foreign_file_is_one_finding_of_all_its_rows(faults, other):
    assert faults(LLAMA, five(made_by(other))) == [("data-other-tokenizer", EVERY_ROW)]


@pytest.mark.parametrize("other", [CHAT, LETTERS])
def test_foreign_rows_are_told_from_the_models_own(only, other):
    assert only(LLAMA, five(own, made_by(other))).rule == "data-other-tokenizer"


def test_a_row_too_short_to_tell_goes_with_its_file(faults):
    rows = five(made_by(CHAT), lambda *_: {"input_ids": [10]})
    assert faults(LLAMA, rows) == [("data-other-tokenizer", EVERY_ROW)]


def test_foreign_rows_past_the_embedding_are_in_both_findings(faults):
    rows = five(made_by(CHAT), lambda *said: {"input_ids": [*CHAT.ids(said[0]), 9999]})
    expected = [("data-id-out-of-range", FAULTY), ("data-other-tokenizer", EVERY_ROW)]
    assert faults(LLAMA, rows) == expected


def test_a_file_that_is_wholly_past_the_embedding_is_one_finding(faults):
    assert faults(CHAT, five(own)) == [("data-id-out-of-range", EVERY_ROW)]


def test_the_rows_of_a_foreign_file_are_counted_through_its_batches(findings):
    rows = five(made_by(CHAT), lambda *_: {"input_ids": [10]}) * 500
    [found] = findings(LLAMA, rows)
    assert (found.rows, found.row_count) == (tuple(range(1, 101)), 2500)


def test_own_ids_without_bos_and_eos_lack_only_the_stop_token(faults):
    rows = five(lambda q, a: {"input_ids": LLAMA.ids(f"{q} {a}", special=False)})
    assert faults(LLAMA, rows) == [("data-stop-token-missing", EVERY_ROW)]


@pytest.mark.parametrize(
    ("model", "end"), [(CHAT, CLOSE), (CHAT, END), (LLAMA, "</s>"), (LLAMA, "")]
)
@pytest.mark.parametrize("join", [(" ", ""), ("", " "), ("\n", "\n"), (":", "\n")])
@pytest.mark.parametrize("labels", [True, False])
def test_a_prompt_and_an_answer_may_be_tokenized_apart(findings, model, end, join, labels):
    def row(question, answer):
        prompt, said = model.ids(question + join[0]), model.ids(join[1] + answer + end, False)
        masks = {"labels": [MASKED] * len(prompt) + said} if labels else {}
        return {"input_ids": prompt + said, **masks}

    assert "data-other-tokenizer" not in {found.rule for found in findings(model, five(row))}


@pytest.mark.parametrize("model", [CHAT, LLAMA])
@pytest.mark.parametrize(
    "said", ["今天天气很好，我们去公园。😀" * 3, "if a:\n\t\tb  = [1]\r\n" * 4, LONG]
)
def test_own_ids_may_be_cut_anywhere(findings, model, said):
    ids = model.ids(f"{PAIRS[0][0]} {said}")
    rows = [{"input_ids": ids[at : at + 11]} for at in range(len(ids) - 11)]
    assert "data-other-tokenizer" not in {found.rule for found in findings(model, rows)}
